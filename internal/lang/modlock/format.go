package modlock

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

const (
	lockFormat = 1
	lockHeader = `# Written by "lockaudit lock-modules". Terraform and OpenTofu do not read this file:
# "lockaudit install-modules" installs what it records, and init then keeps that.

`
)

// Parse reads a module lock; name is used in its error.
func Parse(name string, src []byte) (*Lock, error) {
	body, err := parseBody(name, src)
	if err != nil {
		return nil, err
	}
	var content struct {
		Format  int       `hcl:"format_version"`
		Records []*Record `hcl:"module,block"`
	}
	if faults := syntax.Diagnostics(name, gohcl.DecodeBody(body, nil, &content)); len(faults) > 0 {
		return nil, damaged(name, faults[0].Pos, faults[0].Message)
	}
	lock := new(Lock)
	for i, r := range content.Records {
		if err := lock.addParsed(r); err != nil {
			return nil, damaged(name, diag.SpanOf(body.Blocks[i].DefRange()), err.Error())
		}
	}
	return lock, nil
}

// parseBody parses a module lock's syntax, and checks that this release reads its format.
func parseBody(name string, src []byte) (*hclsyntax.Body, error) {
	parsed, fault := syntax.Parse(name, syntax.Normalize(src), false)
	if fault != nil {
		if conflict := syntax.MergeConflict(name, src); conflict != nil {
			const advice = "Take one branch's whole file, as git checkout --ours does, then run lockaudit lock-modules"
			return nil, fmt.Errorf("%s:%d: %s. %s", name, conflict.Pos.Line, conflict.Message, advice)
		}
		return nil, damaged(name, fault.Pos, fault.Message)
	}
	body := parsed.(*hclsyntax.Body)
	var format int
	switch attr := body.Attributes["format_version"]; {
	case attr == nil || gohcl.DecodeExpression(attr.Expr, nil, &format).HasErrors() || format < 1:
		return nil, damaged(name, diag.Start(name), "it has no format_version")
	case format > lockFormat:
		const tooNew = "%s has format_version %d, and this release of lockaudit reads only %d: upgrade it"
		return nil, fmt.Errorf(tooNew, name, format, lockFormat)
	}
	return body, nil
}

// damaged returns the error for a module lock that lockaudit cannot have written.
func damaged(name string, pos diag.Span, cause string) error {
	const advice = "Restore it from version control, or delete it and run lockaudit lock-modules"
	return fmt.Errorf("%s:%d: the module lock is damaged: %s. %s", name, pos.Line, cause, advice)
}

// addParsed checks a record that was read, and adds it. The same record may come twice, as it does after a merge of two
// branches that each added it.
func (l *Lock) addParsed(r *Record) error {
	switch first := l.records[r.key()]; {
	case first != nil && !reflect.DeepEqual(first, r):
		return errors.New("this call has two records")
	case r.Folder(path.Join(".", r.Dir)) == nil:
		return errors.New("the record lacks the module's own folder")
	case slices.ContainsFunc(r.Folders, func(f *Folder) bool { return !fs.ValidPath(f.Path) }):
		return errors.New("a folder lies outside its module")
	}
	for _, f := range r.Folders {
		if slices.ContainsFunc(f.Files, func(file File) bool { return !fs.ValidPath(file.Name) }) {
			return errors.New("a file lies outside its module")
		}
		newest := feature.Release{Engine: r.Engine, Minor: feature.Newest}
		if faults := f.Expand(f.Path, newest).Faults; len(faults) > 0 {
			return errors.New(faults[0].Message)
		}
	}
	l.put(r)
	return nil
}

// Bytes returns the file's content.
func (l *Lock) Bytes() []byte {
	content := fmt.Appendf(nil, "%sformat_version = %d\n", lockHeader, lockFormat)
	for _, r := range l.sorted() {
		file := hclwrite.NewEmptyFile()
		file.Body().AppendBlock(withoutDefaults(gohcl.EncodeAsBlock(r, "module")))
		content = append(content, '\n')
		content = append(content, bytes.ReplaceAll(file.Bytes(), []byte("\n\n"), []byte("\n"))...)
	}
	return hclwrite.Format(bytes.ReplaceAll(content, []byte("{\n\n"), []byte("{\n")))
}

// withoutDefaults removes the arguments with a zero value from a block and from all the blocks in it.
func withoutDefaults(block *hclwrite.Block) *hclwrite.Block {
	body := block.Body()
	for name, attr := range body.Attributes() {
		switch value := bytes.TrimSpace(attr.Expr().BuildTokens(nil).Bytes()); string(value) {
		case `""`, "false", "0", "null", "[]":
			body.RemoveAttribute(name)
		}
	}
	for _, inner := range body.Blocks() {
		withoutDefaults(inner)
	}
	return block
}
