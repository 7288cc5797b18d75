// Package tfstack reads what the component configuration of a Terraform Stack says about dependencies.
package tfstack

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Config is the component configuration in one folder.
type Config struct {
	Dir    string
	Needs  []tfdir.Requirement // the entries of required_providers
	Calls  []Call
	Faults []diag.Diagnostic
	Gaps   []diag.Gap
}

// Call is a component, a removed component, or an embedded stack.
type Call struct {
	tffile.Call
	Embedded bool // it leads to another component configuration, and not to a module
}

// IsRemoteStack reports whether the call embeds a stack from a registry or another repository.
func (c Call) IsRemoteStack() bool {
	if !c.Embedded || c.Source == nil {
		return false
	}
	written, literal := c.Source.Literal()
	_, local := source.ParseLocal(written)
	return literal && !local
}

// Read returns the configuration in dir, or nil if there is none.
// Where a folder has files of both generations, it reads the newer, as the releases do that know those.
func Read(t *workspace.Tree, dir string) *Config {
	files := filesIn(t, dir, filename.IsComponents)
	if len(files) == 0 {
		files = filesIn(t, dir, filename.IsBetaComponents)
	}
	if len(files) == 0 {
		return nil
	}
	d := decoder{Config: &Config{Dir: dir}}
	for _, entry := range files {
		d.readFile(t, t.RealEntry(entry), path.Ext(entry.Name) == ".json")
	}
	return d.Config
}

func filesIn(t *workspace.Tree, dir string, wanted func(name string) bool) (files []workspace.Entry) {
	listing, _ := t.List(dir) // a folder that cannot be listed is reported where it is searched or called
	for _, entry := range listing {
		if wanted(entry.Name) && !entry.Type.IsDir() {
			files = append(files, entry)
		}
	}
	return files
}

// Folders returns the folders that the local sources lead to.
func (c *Config) Folders(t *workspace.Tree) (dirs []string) {
	for _, call := range c.Calls {
		if call.Source == nil {
			continue
		}
		written, _ := call.Source.Literal()
		if parsed, local := source.ParseLocal(written); local {
			if target, err := t.Real(path.Join(c.Dir, parsed.Address)); err == nil {
				dirs = append(dirs, target)
			}
		}
	}
	return dirs
}

type decoder struct {
	*Config
	src    []byte // of the file that is being read
	isJSON bool
}

var (
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "required_providers"},
		{Type: "component", LabelNames: []string{"name"}}, {Type: "stack", LabelNames: []string{"name"}},
		{Type: "removed"},
	}}
	callSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}, {Name: "version"}, {Name: "from"}}}
)

func (d *decoder) readFile(t *workspace.Tree, name string, isJSON bool) {
	src, err := t.Read(name)
	switch {
	case err != nil:
		d.Gaps = append(d.Gaps, diag.Gap{
			Kind:   diag.NotRead,
			Pos:    diag.Start(name),
			Reason: "the file cannot be read: " + err.Error(),
			Hint:   "make it readable",
		})
		return
	case syntax.Encrypted(src):
		d.Gaps = append(d.Gaps, diag.Gap{
			Kind: diag.NotRead, Pos: diag.Start(name), Reason: "the file is encrypted", Hint: "git-crypt unlock",
		})
		return
	}
	body, fault := syntax.Parse(name, src, isJSON)
	if fault != nil {
		d.Faults = append(d.Faults, *fault)
		return
	}
	d.src, d.isJSON = src, isJSON
	content, _, diags := body.PartialContent(fileSchema)
	for _, fault := range syntax.Diagnostics(name, diags) {
		d.Faults = append(d.Faults, fault)
	}
	for _, block := range content.Blocks {
		if block.Type != "required_providers" {
			d.call(block)
			continue
		}
		entries, _ := block.Body.JustAttributes() // whether blocks may stand here is left to Terraform
		for _, entry := range syntax.InOrder(entries) {
			d.requirement(entry)
		}
	}
}

func (d *decoder) call(block *hcl.Block) {
	content, _, _ := block.Body.PartialContent(callSchema) // the other arguments do not bear on dependencies
	call := Call{Embedded: block.Type == "stack"}
	call.Address, call.Pos = block.Type, diag.SpanOf(block.DefRange)
	if len(block.Labels) > 0 {
		call.Address += "." + block.Labels[0]
	} else if from := content.Attributes["from"]; from != nil && len(from.Expr.Variables()) > 0 {
		inStack := from.Expr.Variables()[0].RootName() == "stack"
		call.Embedded = inStack && !strings.Contains(d.expression(from).Text, ".component.")
	}
	call.Source, call.Version = d.expression(content.Attributes["source"]), d.expression(content.Attributes["version"])
	d.Calls = append(d.Calls, call)
}

func (d *decoder) expression(attr *hcl.Attribute) *tffile.Expression {
	if attr == nil {
		return nil
	}
	at := attr.Expr.Range()
	return &tffile.Expression{Text: string(at.SliceBytes(d.src)), Pos: diag.SpanOf(at), JSON: d.isJSON}
}

// requirement reads an entry of required_providers. Unlike a module's, it must have both a source and a version.
func (d *decoder) requirement(entry *hcl.Attribute) {
	fields := map[string]tffile.Constraint{}
	pairs, _ := hcl.ExprMap(entry.Expr) // what is no object has no source either
	for _, pair := range pairs {
		value, _ := eval.Evaluate(pair.Value, nil)
		written, _ := syntax.AsString(value)
		fields[hcl.ExprAsKeyword(pair.Key)] = tffile.Constraint{Text: written, Pos: diag.SpanOf(pair.Value.Range())}
	}
	refuse := func(lack string) {
		d.Faults = append(d.Faults, diag.Diagnostic{
			Pos:     diag.SpanOf(entry.NameRange),
			Message: fmt.Sprintf("the requirement for %s has no %s, which a Stack must give", entry.Name, lack),
			Hint:    `write it as { source = "hashicorp/aws", version = "~> 6.0" }`,
		})
	}
	version := fields["version"]
	provider, err := lockfile.ParseAddress(fields["source"].Text, lockfile.Terraform)
	switch _, invalid := constraint.Parse(constraint.Provider, version.Text); {
	case err != nil:
		refuse("valid source")
	case provider.BuiltIn():
	case version.Text == "":
		refuse("version")
	case invalid != nil: // Stacks have a more lenient parser than modules, so Terraform may well take it
		fault := tffile.ConstraintFault(version, constraint.Provider, invalid)
		d.Gaps = append(d.Gaps, diag.Gap{
			Kind:   diag.NotRead,
			Pos:    version.Pos,
			Reason: fault.Message,
			Hint:   cmp.Or(fault.Hint, `write it as in a module, such as "~> 6.0"`),
		})
	default:
		d.Needs = append(d.Needs, tfdir.Requirement{Provider: provider, Version: version})
	}
}
