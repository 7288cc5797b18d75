package modules

import (
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/parsed"
)

// file is what one file says about dependencies, whichever engine reads it. No syntax tree is kept.
type file struct {
	broken bool // nothing else in it can be relied on
	absent bool
	faults []Fault
	gap    *Gap
	uses   []use

	requiredVersion []Constraint
	compatibleWith  []Constraint // OpenTofu's language block
	requirements    []requirementsBlock
	backends        []token.Position
	providers       []providerBlock
	resources       []resourceBlock
	imports         []importBlock
	calls           []callBlock
	variables       []variableBlock
	values          []namedValue // locals, or the content of a variables file
	runs            []declaration
}

// use is a construct that only some releases accept.
type use struct {
	feature feature
	what    string
	pos     token.Position
}

// declaration is what makes a block unique in its module.
type declaration struct {
	address string // as the language refers to it: module.net, var.region
	pos     token.Position
}

func (d declaration) declared() declaration { return d }

func readFile(t *workspace.Tree, ref fileRef) parsed.Facts {
	src, err := t.Read(ref.target)
	if err != nil {
		return parsed.Encode(unreadable(ref.target, err), codeFile)
	}
	kind := strconv.Itoa(int(ref.as)) + strconv.FormatBool(ref.asJSON)
	return t.Parsed.Get(kind, src, func() parsed.Facts { return parsed.Encode(parseFile(ref, src), codeFile) })
}

func unreadable(name string, err error) *file {
	if errors.Is(err, workspace.ErrTooLarge) {
		return tooLarge(name, err)
	}
	return &file{broken: true, absent: errors.Is(err, fs.ErrNotExist), faults: []Fault{faultOf(syntax.Unreadable(name, err))}}
}

// tooLarge is a gap and no fault, since the engine may well read the file.
func tooLarge(name string, why error) *file {
	return &file{broken: true, gap: &Gap{Kind: NotRead, Pos: syntax.Start(name), Reason: "the file is " + why.Error(), Hint: "split the file", BeyondLimit: true}}
}

func parseFile(ref fileRef, src []byte) *file {
	if syntax.Encrypted(src) {
		return &file{broken: true, gap: &Gap{Kind: NotRead, Pos: syntax.Start(ref.target), Reason: "the file is encrypted", Hint: "git-crypt unlock"}}
	}
	if err := syntax.CheckLength(src, ref.asJSON); err != nil {
		return tooLarge(ref.target, err)
	}
	body, problem := syntax.Parse(ref.target, src, ref.asJSON)
	d := decoder{file: new(file), ref: ref, src: src}
	switch ref.as {
	case configFile:
		d.config(body)
	case testFile:
		d.test(body)
	case valuesFile:
		d.namedValues("var.", body)
	}
	if problem != nil {
		d.broken, d.faults = true, []Fault{faultOf(*problem)}
		d.salvage(src)
	}
	return d.file
}

func faultOf(p syntax.Problem) Fault { return Fault{Pos: p.Pos, Message: p.Message, Hint: p.Hint} }

// decoder fills in a file from its syntax tree.
type decoder struct {
	*file
	ref fileRef
	src []byte
}

func (d *decoder) fault(kind FaultKind, at hcl.Range, message, hint string) {
	d.faults = append(d.faults, Fault{Kind: kind, Pos: syntax.Pos(at), Message: message, Hint: hint})
}

func (d *decoder) report(diags hcl.Diagnostics) {
	for _, problem := range syntax.Problems(d.ref.target, diags) {
		d.faults = append(d.faults, faultOf(problem))
	}
}

func (d *decoder) use(f feature, what string, at hcl.Range) {
	d.uses = append(d.uses, use{f, what, syntax.Pos(at)})
}

// content returns the parts of body that the schema names. The rest is for the engine to judge.
func (d *decoder) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, _, diags := body.PartialContent(schema)
	d.report(diags)
	return content
}

// keep returns an argument's value for later, or nil if there is no such argument.
func (d *decoder) keep(attr *hcl.Attribute) *expression {
	if attr == nil {
		return nil
	}
	r := attr.Expr.Range()
	r.End = attr.Range.End
	return &expression{string(r.SliceBytes(d.src)), syntax.Pos(r), r.Start.Byte, d.ref.asJSON}
}

// text reads a value that no engine computes. It reports false for null, and after a fault.
func (d *decoder) text(expr hcl.Expression, what string) (string, bool) {
	value, diags := eval.Evaluate(expr, nil)
	text, ok := syntax.AsString(value)
	if diags.HasErrors() || !ok && !value.IsNull() || d.ref.asJSON && len(expr.Variables()) > 0 {
		d.wrongValue(expr, what, "a string")
		return "", false
	}
	return text, ok
}

func (d *decoder) wrongValue(expr hcl.Expression, what, wanted string) {
	if name := dependency(expr); name != "" {
		d.fault(NonConstant, expr.Range(), fmt.Sprintf("%s must be a constant, and uses %s", what, name), "write the value itself, in quotes")
	} else {
		d.fault(InvalidConfig, expr.Range(), what+" must be "+wanted, "")
	}
}

func attributes(names ...string) []hcl.AttributeSchema {
	schema := make([]hcl.AttributeSchema, len(names))
	for i, name := range names {
		schema[i].Name = name
	}
	return schema
}

func block(kind string, labels ...string) hcl.BlockHeaderSchema {
	return hcl.BlockHeaderSchema{Type: kind, LabelNames: labels}
}

func declare(address string, b *hcl.Block) declaration {
	return declaration{address, syntax.Pos(b.DefRange)}
}
