package tffile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// decoder fills in a File from its syntax tree. Its methods read single values, and a function for each kind of block
// calls them.
type decoder struct {
	*File
	reading
	src []byte
	*parts
}

// parts is the memory for the blocks, arguments and resources that a decoder picks out. No [File] points into it.
type parts struct {
	blocks    once.Pool[hcl.Block]
	arguments once.Pool[hcl.Attribute]
	resources []Resource
}

func (p *parts) reset() {
	p.blocks.Reset()
	p.arguments.Reset()
	p.resources = p.resources[:0]
}

func (d *decoder) fault(kind diag.Kind, at hcl.Range, message, hint string) {
	d.Faults = append(d.Faults, diag.Diagnostic{Kind: kind, Pos: diag.SpanOf(at), Message: message, Hint: hint})
}

func (d *decoder) report(diags hcl.Diagnostics) {
	for _, problem := range syntax.Diagnostics(d.target, diags) {
		d.Faults = append(d.Faults, problem)
	}
}

func (d *decoder) use(f feature.Since, what string, at hcl.Range) {
	d.Uses = append(d.Uses, Use{Feature: f, What: what, Pos: diag.SpanOf(at)})
}

// content returns the parts of body that the schema names. Package shape reports what is wrong with them, and with the
// rest.
func (d *decoder) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	if native, ok := body.(*hclsyntax.Body); ok {
		return d.nativeContent(native, schema)
	}
	content, _, _ := body.PartialContent(schema)
	return content
}

var noContent = new(hcl.BodyContent)

// nativeContent is PartialContent without the remainder, which costs four maps for each block.
func (p *parts) nativeContent(body *hclsyntax.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	var attrs hcl.Attributes
	for _, wanted := range schema.Attributes {
		if attr := body.Attributes[wanted.Name]; attr != nil {
			if attrs == nil {
				attrs = hcl.Attributes{}
			}
			attrs[attr.Name] = p.arguments.Put(*attr.AsHCLAttribute())
		}
	}
	var blocks hcl.Blocks
	for _, b := range body.Blocks {
		if slices.ContainsFunc(schema.Blocks, func(s hcl.BlockHeaderSchema) bool {
			return s.Type == b.Type && len(s.LabelNames) == len(b.Labels)
		}) {
			blocks = append(blocks, p.blocks.Put(*b.AsHCLBlock()))
		}
	}
	if attrs == nil && blocks == nil {
		return noContent
	}
	return &hcl.BodyContent{Attributes: attrs, Blocks: blocks}
}

// check holds the file against the table of shapes.
func (d *decoder) check(row *shape.Block, body hcl.Body) {
	found := row.Check(body, d.override)
	d.Uses, d.Refusals = append(d.Uses, found.Uses...), append(d.Refusals, found.Refusals...)
}

// keep returns an argument's expression, to be evaluated later if it is needed. It returns nil if there is no such
// argument.
func (d *decoder) keep(attr *hcl.Attribute) *Expression {
	if attr == nil {
		return nil
	}
	r := attr.Expr.Range()
	r.End = attr.Range.End
	return &Expression{string(r.SliceBytes(d.src)), diag.SpanOf(r), d.isJSON}
}

// text reads a string that must be a constant in every engine. It reports false for null, and after it has added a
// fault.
func (d *decoder) text(expr hcl.Expression, what string) (string, bool) {
	value, diags := eval.Evaluate(expr, nil)
	text, ok := syntax.AsString(value)
	if diags.HasErrors() || !ok && !value.IsNull() || d.isJSON && len(expr.Variables()) > 0 {
		d.wrongValue(expr, what, "a string")
		return "", false
	}
	return text, ok
}

func (d *decoder) wrongValue(expr hcl.Expression, what, wanted string) {
	if name := shape.Dependency(expr); name != "" {
		d.fault(diag.NonConstant, expr.Range(), fmt.Sprintf("%s must be a constant, and uses %s", what, name),
			"write the value itself, in quotes")
	} else {
		d.fault(diag.InvalidConfig, expr.Range(), what+" must be "+wanted, "")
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

func declare(address string, b *hcl.Block) Declaration {
	return Declaration{address, diag.SpanOf(b.DefRange)}
}

func justAttributes(body hcl.Body) []*hcl.Attribute {
	attrs, _ := body.JustAttributes() // package shape reports any block
	return syntax.InOrder(attrs)
}

// strictText is [decoder.text] for the places that take neither a number nor null.
func (d *decoder) strictText(expr hcl.Expression, what string) (string, bool) {
	if value, _ := eval.Evaluate(expr, nil); value.Type() != cty.String || value.IsNull() {
		d.wrongValue(expr, what, "a string")
		return "", false
	}
	return d.text(expr, what)
}

// constraint reads a version constraint, and checks only what the engines check in every file.
// They apply the rules of its dialect later, to what is left after the override files.
func (d *decoder) constraint(expr hcl.Expression, what string, dialect constraint.Dialect) (Constraint, bool) {
	if value, diags := eval.Evaluate(expr, nil); !diags.HasErrors() && value.IsNull() {
		d.use(feature.NullConstraints, "null for "+what, expr.Range())
	}
	written, ok := d.text(expr, what)
	if !ok {
		return Constraint{}, false
	}
	c := Constraint{withoutLogin(written), diag.SpanOf(expr.Range())}
	if err := constraint.Readable(written); err != nil {
		d.Faults = append(d.Faults, ConstraintFault(c, dialect, err))
		return Constraint{}, false
	}
	return c, true
}

// localName checks the name by which a module refers to a provider.
func (d *decoder) localName(name string, at hcl.Range) bool {
	if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		return true // without the cost of Unicode's rules
	}
	normal, err := tfaddr.ParseProviderPart(name)
	switch {
	case err != nil:
		d.fault(diag.InvalidConfig, at, fmt.Sprintf("%q is not a valid provider name: %v", name, err), "")
	case normal != name:
		d.fault(diag.InvalidConfig, at, fmt.Sprintf("the provider name %q is not in normal form", name),
			"write "+normal)
	default:
		return true
	}
	return false
}
