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
# it lets lockaudit detect that a module has changed, and does not prevent that.

`
)

// Parse reads a module lock; name is used in its error.
func Parse(name string, src []byte) (*Lock, error) {
	damaged := func(pos diag.Span, cause string) error {
		return fmt.Errorf("%s:%d: the module lock is damaged: %s. Restore it from version control, or delete it and "+
			"run lockaudit lock-modules", name, pos.Line, cause)
	}
	parsed, problem := syntax.Parse(name, syntax.Plain(src), false)
	if conflict := syntax.Conflict(name, src); problem != nil && conflict != nil {
		return nil,
			fmt.Errorf("%s:%d: %s. Take one branch's whole file, as git checkout --ours does, then run lockaudit "+
				"lock-modules", name, conflict.Pos.Line, conflict.Message)
	} else if problem != nil {
		return nil, damaged(problem.Pos, problem.Message)
	}
	body := parsed.(*hclsyntax.Body)
	var format int
	if attr := body.Attributes["format_version"]; attr == nil ||
		gohcl.DecodeExpression(attr.Expr, nil, &format).HasErrors() || format < 1 {
		return nil, damaged(diag.Start(name), "it has no format_version")
	} else if format > lockFormat {
		return nil, fmt.Errorf("%s has format_version %d, and this release of lockaudit reads only %d: upgrade it",
			name, format, lockFormat)
	}
	var content struct {
		Format  int       `hcl:"format_version"`
		Records []*Record `hcl:"module,block"`
	}
	if problems := syntax.Diagnostics(name, gohcl.DecodeBody(body, nil, &content)); len(problems) > 0 {
		return nil, damaged(problems[0].Pos, problems[0].Message)
	}
	lock := new(Lock)
	for i, r := range content.Records {
		if err := lock.addParsed(r); err != nil {
			return nil, damaged(diag.SpanOf(body.Blocks[i].DefRange()), err.Error())
		}
	}
	return lock, nil
}

// addParsed checks a record that was read, and adds it. The same record may come twice, as it does where two branches have
// each added it.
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
		if faults := f.Expand(f.Path,
			feature.Release{Engine: r.Engine, Minor: feature.Newest}).Faults; len(faults) > 0 {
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
		content = append(append(content, '\n'), bytes.ReplaceAll(file.Bytes(), []byte("\n\n"), []byte("\n"))...)
	}
	return hclwrite.Format(bytes.ReplaceAll(content, []byte("{\n\n"), []byte("{\n")))
}

func withoutDefaults(block *hclwrite.Block) *hclwrite.Block {
	body := block.Body()
	for name, attr := range body.Attributes() {
		if value := bytes.TrimSpace(attr.Expr().BuildTokens(nil).Bytes()); slices.Contains(
			[]string{`""`, "false", "0", "null", "[]"}, string(value)) {
			body.RemoveAttribute(name)
		}
	}
	for _, inner := range body.Blocks() {
		withoutDefaults(inner)
	}
	return block
}
