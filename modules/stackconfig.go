package modules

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
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Stack is the component configuration of a Terraform Stack, as far as it decides dependencies.
// [Loader.Stack] reads one, and [Loader.StackGraph] follows its calls.
type Stack struct {
	tree         *workspace.Tree
	dir          string
	requirements []Requirement // the entries of required_providers
	calls        []stackCall
	faults       []diag.Diagnostic
	gaps         []diag.Gap
}

// stackCall is a component, a removed component, or an embedded stack.
type stackCall struct {
	tffile.Call
	embedded bool // it leads to another component configuration, and not to a module
}

// isRemoteStack reports whether the call embeds a stack from a registry or another repository.
func (c stackCall) isRemoteStack() bool {
	if !c.embedded || c.Source == nil {
		return false
	}
	written, literal := c.Source.Literal()
	_, local := source.ParseLocal(written)
	return literal && !local
}

// Stack reads the .tfcomponent.hcl and .tfcomponent.json files in dir. Without any, it reads the .tfstack files that
// Stacks had in their beta. It returns nil if there are neither.
func (l *Loader) Stack(dir string) *Stack {
	t := l.files.Tree()
	files := filesIn(t, dir, filename.IsComponents)
	if len(files) == 0 {
		files = filesIn(t, dir, filename.IsBetaComponents)
	}
	if len(files) == 0 {
		return nil
	}
	s := &Stack{tree: t, dir: dir}
	for _, entry := range files {
		d := stackDecoder{stack: s, isJSON: path.Ext(entry.Name) == ".json"}
		d.readFile(t.RealEntry(entry))
	}
	return s
}

// filesIn returns the files in dir whose names are wanted.
func filesIn(t *workspace.Tree, dir string, wanted func(name string) bool) (files []workspace.Entry) {
	listing, _ := t.List(dir) // a folder that cannot be listed is reported where it is searched or called
	for _, entry := range listing {
		if wanted(entry.Name) && !entry.Type.IsDir() {
			files = append(files, entry)
		}
	}
	return files
}

// Folders returns the folders that the Stack's own local sources lead to.
func (s *Stack) Folders() (dirs []string) {
	for _, call := range s.calls {
		if call.Source == nil {
			continue
		}
		written, _ := call.Source.Literal()
		if parsed, local := source.ParseLocal(written); local {
			if target, err := s.tree.Real(path.Join(s.dir, parsed.Address)); err == nil {
				dirs = append(dirs, target)
			}
		}
	}
	return dirs
}

// stackDecoder adds the blocks of one file to a Stack.
type stackDecoder struct {
	stack  *Stack
	src    []byte
	isJSON bool
}

var (
	stackSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "required_providers"},
		{Type: "component", LabelNames: []string{"name"}},
		{Type: "stack", LabelNames: []string{"name"}},
		{Type: "removed"},
	}}
	stackCallSchema = &hcl.BodySchema{Attributes: []hcl.AttributeSchema{
		{Name: "source"}, {Name: "version"}, {Name: "from"},
	}}
)

// readFile adds a file's requirements and calls, or else the fault or the gap that says why it cannot.
func (d *stackDecoder) readFile(name string) {
	src, err := d.stack.tree.Read(name)
	switch {
	case err != nil:
		d.stack.gaps = append(d.stack.gaps, diag.Gap{
			Kind:   diag.NotRead,
			Pos:    diag.Start(name),
			Reason: "the file cannot be read: " + err.Error(),
			Hint:   "make it readable",
		})
		return
	case syntax.Encrypted(src):
		d.stack.gaps = append(d.stack.gaps, tffile.EncryptedGap(name))
		return
	}
	body, fault := syntax.Parse(name, src, d.isJSON)
	if fault != nil {
		d.stack.faults = append(d.stack.faults, *fault)
		return
	}
	d.src = src
	content, _, diags := body.PartialContent(stackSchema)
	d.stack.faults = append(d.stack.faults, syntax.Diagnostics(name, diags)...)
	for _, block := range content.Blocks {
		if block.Type != "required_providers" {
			d.decodeCall(block)
			continue
		}
		entries, _ := block.Body.JustAttributes() // whether blocks may stand here is left to Terraform
		for _, entry := range syntax.InOrder(entries) {
			d.decodeRequirement(entry)
		}
	}
}

// decodeCall reads a component, stack or removed block. A removed block counts as an embedded
// stack if it removes a whole one.
func (d *stackDecoder) decodeCall(block *hcl.Block) {
	content, _, _ := block.Body.PartialContent(stackCallSchema) // the other arguments do not bear on dependencies
	call := stackCall{embedded: block.Type == "stack"}
	call.Address, call.Pos = block.Type, diag.SpanOf(block.DefRange)
	if len(block.Labels) > 0 {
		call.Address += "." + block.Labels[0]
	} else if from := content.Attributes["from"]; from != nil && len(from.Expr.Variables()) > 0 {
		inStack := from.Expr.Variables()[0].RootName() == "stack"
		call.embedded = inStack && !strings.Contains(d.expression(from).Text, ".component.")
	}
	call.Source = d.expression(content.Attributes["source"])
	call.Version = d.expression(content.Attributes["version"])
	d.stack.calls = append(d.stack.calls, call)
}

// expression keeps an argument's value as text. It returns nil for nil.
func (d *stackDecoder) expression(attr *hcl.Attribute) *tffile.Expression {
	if attr == nil {
		return nil
	}
	at := attr.Expr.Range()
	return &tffile.Expression{Text: string(at.SliceBytes(d.src)), Pos: diag.SpanOf(at), JSON: d.isJSON}
}

// decodeRequirement reads an entry of required_providers. Unlike a module's, it must have both a source and a version.
func (d *stackDecoder) decodeRequirement(entry *hcl.Attribute) {
	fields := map[string]tffile.Constraint{}
	pairs, _ := hcl.ExprMap(entry.Expr) // what is no object has no source either
	for _, pair := range pairs {
		value, _ := eval.Evaluate(pair.Value, nil)
		written, _ := syntax.AsString(value)
		fields[hcl.ExprAsKeyword(pair.Key)] = tffile.Constraint{Text: written, Pos: diag.SpanOf(pair.Value.Range())}
	}
	refuse := func(lack string) {
		d.stack.faults = append(d.stack.faults, diag.Diagnostic{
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
		d.stack.gaps = append(d.stack.gaps, diag.Gap{
			Kind:   diag.NotRead,
			Pos:    version.Pos,
			Reason: fault.Message,
			Hint:   cmp.Or(fault.Hint, `write it as in a module, such as "~> 6.0"`),
		})
	default:
		d.stack.requirements = append(d.stack.requirements, Requirement{Provider: provider, Version: version})
	}
}
