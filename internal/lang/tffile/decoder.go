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

// decoder fills in a File from its syntax tree.
// Its methods read single values, and a function for each kind of block calls them.
type decoder struct {
	*File
	parseKey
	src []byte
	*scratch
}

// scratch is the memory for the blocks, arguments and resources that a decoder picks out. No [File] points into it.
type scratch struct {
	blocks    once.Pool[hcl.Block]
	arguments once.Pool[hcl.Attribute]
	resources []Resource
}

func (p *scratch) reset() {
	p.blocks.Reset()
	p.arguments.Reset()
	p.resources = p.resources[:0]
}

func (d *decoder) addFault(kind diag.Kind, at hcl.Range, message, hint string) {
	d.Faults = append(d.Faults, diag.Diagnostic{Kind: kind, Pos: diag.SpanOf(at), Message: message, Hint: hint})
}

func (d *decoder) addParserErrors(diags hcl.Diagnostics) {
	d.Faults = append(d.Faults, syntax.Diagnostics(d.target, diags)...)
}

// addUse notes a construct that only the releases with a feature accept.
func (d *decoder) addUse(f feature.Since, what string, at hcl.Range) {
	d.Uses = append(d.Uses, Use{Feature: f, What: what, Pos: diag.SpanOf(at)})
}

// content returns the parts of body that the schema names.
// Package shape reports what is wrong with them, and with the rest.
func (d *decoder) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	if native, ok := body.(*hclsyntax.Body); ok {
		return d.nativeContent(native, schema)
	}
	content, _, _ := body.PartialContent(schema)
	return content
}

var noContent = new(hcl.BodyContent)

// nativeContent is PartialContent without the remainder, which costs four maps for each block.
func (p *scratch) nativeContent(body *hclsyntax.Body, schema *hcl.BodySchema) *hcl.BodyContent {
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
		fits := func(s hcl.BlockHeaderSchema) bool { return s.Type == b.Type && len(s.LabelNames) == len(b.Labels) }
		if slices.ContainsFunc(schema.Blocks, fits) {
			blocks = append(blocks, p.blocks.Put(*b.AsHCLBlock()))
		}
	}
	if attrs == nil && blocks == nil {
		return noContent
	}
	return &hcl.BodyContent{Attributes: attrs, Blocks: blocks}
}

// checkShape checks the file against the schema in package shape.
func (d *decoder) checkShape(row *shape.Block, body hcl.Body) {
	found := row.Check(body, d.override)
	d.Uses = append(d.Uses, found.Uses...)
	d.ReleaseFaults = append(d.ReleaseFaults, found.Faults...)
}

// expression keeps an argument's value as text, to be evaluated if it is needed. It returns nil for nil.
func (d *decoder) expression(attr *hcl.Attribute) *Expression {
	if attr == nil {
		return nil
	}
	r := attr.Expr.Range()
	r.End = attr.Range.End
	return &Expression{string(r.SliceBytes(d.src)), diag.SpanOf(r), d.isJSON}
}

// constantString reads a string that must be a constant in every engine.
// It reports false for null, and after it has added a fault.
func (d *decoder) constantString(expr hcl.Expression, what string) (string, bool) {
	value, diags := eval.Evaluate(expr, nil)
	text, ok := syntax.AsString(value)
	if diags.HasErrors() || !ok && !value.IsNull() || d.isJSON && len(expr.Variables()) > 0 {
		d.reportWrongValue(expr, what, "a string")
		return "", false
	}
	return text, ok
}

// reportWrongValue adds the fault of a value that is no constant, or is not of the wanted form.
func (d *decoder) reportWrongValue(expr hcl.Expression, what, wanted string) {
	if name := shape.Dependency(expr); name != "" {
		message := fmt.Sprintf("%s must be a constant, and uses %s", what, name)
		d.addFault(diag.NonConstant, expr.Range(), message, "write the value itself, in quotes")
	} else {
		d.addFault(diag.InvalidConfig, expr.Range(), what+" must be "+wanted, "")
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

func declarationOf(address string, b *hcl.Block) Declaration {
	return Declaration{address, diag.SpanOf(b.DefRange)}
}

// justAttributes returns the arguments of a body in the order written.
func justAttributes(body hcl.Body) []*hcl.Attribute {
	attrs, _ := body.JustAttributes() // package shape reports any block
	return syntax.InOrder(attrs)
}

// strictString is [decoder.constantString] for the places that take neither a number nor null.
func (d *decoder) strictString(expr hcl.Expression, what string) (string, bool) {
	if value, _ := eval.Evaluate(expr, nil); value.Type() != cty.String || value.IsNull() {
		d.reportWrongValue(expr, what, "a string")
		return "", false
	}
	return d.constantString(expr, what)
}

// constraint reads a version constraint, and checks only what the engines check in every file.
// They apply the rules of its dialect later, to what is left after the override files.
func (d *decoder) constraint(expr hcl.Expression, what string, dialect constraint.Dialect) (Constraint, bool) {
	if value, diags := eval.Evaluate(expr, nil); !diags.HasErrors() && value.IsNull() {
		d.addUse(feature.NullConstraints, "null for "+what, expr.Range())
	}
	written, ok := d.constantString(expr, what)
	if !ok {
		return Constraint{}, false
	}
	c := Constraint{redactAddress(written), diag.SpanOf(expr.Range())}
	if err := constraint.CheckSyntax(written); err != nil {
		d.Faults = append(d.Faults, ConstraintFault(c, dialect, err))
		return Constraint{}, false
	}
	return c, true
}

// checkLocalName reports whether a provider's local name is valid, and adds a fault if it is not.
func (d *decoder) checkLocalName(name string, at hcl.Range) bool {
	if name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		return true // without the cost of Unicode's rules
	}
	normal, err := tfaddr.ParseProviderPart(name)
	switch {
	case err != nil:
		d.addFault(diag.InvalidConfig, at, fmt.Sprintf("%q is not a valid provider name: %v", name, err), "")
	case normal != name:
		message := fmt.Sprintf("the provider name %q is not in normal form", name)
		d.addFault(diag.InvalidConfig, at, message, "write "+normal)
	default:
		return true
	}
	return false
}
