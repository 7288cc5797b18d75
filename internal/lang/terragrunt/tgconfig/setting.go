package tgconfig

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// Setting is the value of an argument, with the place where it was written.
// The value is null if the argument is absent.
type Setting struct {
	Value cty.Value
	Pos   diag.Span

	expr  hclsyntax.Expression // nil for a part of a value
	scope *scope
}

var unset = Setting{Value: cty.NullVal(cty.DynamicPseudoType)}

// IsSet reports whether the argument is present and not null.
func (s Setting) IsSet() bool { return !s.Value.IsNull() }

// Reason returns the reason for the first unknown part of the value, or nil.
func (s Setting) Reason() *tgeval.Reason { return tgeval.ReasonIn(s.Value) }

// Text returns the value as a string. It reports false if the value is unknown, null or not convertible.
func (s Setting) Text() (string, bool) { return syntax.AsString(tgeval.Unmark(s.Value)) }

// PrivateText returns the text of an argument that is unknown only because it is made from a private value.
// The caller must show no part of it, apart from the name of a file or a folder that it has found in the repository.
func (s Setting) PrivateText() (string, bool) {
	if s.expr == nil || s.Value.IsKnown() {
		return "", false
	}
	return Setting{Value: s.scope.evaluator.Reveal(s.expr, s.Value)}.Text()
}

// Is reports whether the value is known, and equals text once it is converted to a string.
func (s Setting) Is(text string) bool {
	own, ok := s.Text()
	return ok && own == text
}

// Get returns an attribute of an object.
func (s Setting) Get(name string) Setting {
	if v, ok := tgeval.Attribute(s.Value, name); ok {
		return Setting{Value: v, Pos: s.Pos}
	}
	return unset
}

// Items returns the elements of a list or an object, or nothing if the collection itself is unknown.
func (s Setting) Items() (keys []string, values []Setting) {
	if v := tgeval.Unmark(s.Value); v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		for key, value := range v.Elements() {
			name, _ := syntax.AsString(key)
			keys = append(keys, name)
			values = append(values, Setting{Value: value, Pos: s.Pos})
		}
	}
	return keys, values
}

// Texts returns those elements of a list that are known strings.
func (s Setting) Texts() (texts []string) {
	_, items := s.Items()
	for _, item := range items {
		if text, ok := item.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
