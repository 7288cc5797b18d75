package trace

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Unknown returns a value of which nothing is known but the reason.
func Unknown(d *Doubt) cty.Value { return Text{{Doubt: d, Pos: d.Pos}}.Value() }

// UnknownAt is [Unknown] for a new doubt.
func UnknownAt(pos diag.Span, what string) cty.Value { return Unknown(&Doubt{What: what, Pos: pos}) }

// AtLeast returns an unknown collection that has the given elements, and may have more for the reason d.
func AtLeast(elements cty.Value, d *Doubt) cty.Value {
	return Text{{Doubt: d, Pos: d.Pos, elements: new(Blame(elements, d))}}.Value()
}

// KnownElements returns the known elements of a value from [AtLeast]. For any other, it returns the value itself and
// false.
func KnownElements(v cty.Value) (_ cty.Value, isPartial bool) {
	if t := On(v); len(t) == 1 && t[0].elements != nil {
		return *t[0].elements, true
	}
	return v, false
}

// On returns the text that is marked on a value itself, and not on its elements. It returns nil if there is no mark.
func On(v cty.Value) Text {
	for mark := range v.Marks() {
		return *mark.(*Text)
	}
	return nil
}

// Of returns a value as text. A value without a mark is taken to have been written at pos.
// Of reports false for a value that cannot be converted to a string.
func Of(v cty.Value, pos diag.Span) (Text, bool) {
	if t := On(v); t != nil {
		return t, true
	}
	text, ok := syntax.AsString(Bare(v))
	return Text{{Text: text, Pos: pos}}, ok
}

// Bare removes the mark of a value itself, and keeps the marks of its elements.
func Bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// Plain removes the marks of a value and of all its elements.
func Plain(v cty.Value) cty.Value {
	v, _ = v.UnmarkDeep()
	return v
}

// DoubtIn returns the reason for the first unknown part of a value, or nil.
func DoubtIn(v cty.Value) *Doubt {
	for _, part := range cty.DeepValues(v) {
		if d := On(part).Doubt(); d != nil {
			return d
		}
	}
	return nil
}

// Failures returns the reasons for the unknown parts of a value that stand for a failure, or for something lacking.
func Failures(v cty.Value) (found []*Doubt) {
	for _, part := range cty.DeepValues(v) {
		if part.IsKnown() {
			continue
		}
		for _, p := range On(part) {
			if d := p.Doubt; d != nil && (d.Failure != "" || d.Lacks()) {
				found = append(found, d)
			}
		}
	}
	return found
}

// Blame gives the reason d to each unknown part of a value that has no reason yet.
func Blame(v cty.Value, d *Doubt) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		// A set cannot keep a mark on a single element, and if an element is unknown, so is the size of the set.
		if !part.IsKnown() && !part.IsMarked() || part.Type().IsSetType() && !part.IsWhollyKnown() {
			return Unknown(d), nil
		}
		return part, nil
	})
	return v
}

// Forgive takes the certainty from each failure in a value, for a place where Terragrunt would catch that failure.
func Forgive(v cty.Value) cty.Value {
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsKnown() || On(part) == nil {
			return part, nil
		}
		text := slices.Clone(On(part))
		for i, p := range text {
			if p.Doubt != nil && (p.Doubt.Failure != "" || p.Doubt.Lacks()) {
				text[i].Doubt = &Doubt{What: p.Doubt.What, Pos: p.Doubt.Pos}
			}
		}
		return text.Value(), nil
	})
	return v
}

// Traverse follows steps into a value. If it meets an unknown value on the way, the result keeps that value's reason.
func Traverse(v cty.Value, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for _, step := range steps {
		if !v.IsKnown() {
			return Unknown(DoubtIn(v)), nil
		}
		var diags hcl.Diagnostics
		v, diags = step.TraversalStep(Bare(v))
		if diags.HasErrors() {
			return v, diags
		}
	}
	return v, nil
}

// Attribute is [Traverse] for a single attribute. It reports false if the value has no such attribute.
func Attribute(v cty.Value, name string) (cty.Value, bool) {
	v, diags := Traverse(v, hcl.Traversal{hcl.TraverseAttr{Name: name}})
	return v, !diags.HasErrors()
}
