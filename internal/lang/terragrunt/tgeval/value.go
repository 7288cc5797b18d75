package tgeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Unknown returns a value of which nothing is known but the reason.
func Unknown(reason *Reason) cty.Value { return Text{{Reason: reason, Pos: reason.Pos}}.Value() }

// UnknownAt returns a value that is unknown because of what is written at pos.
func UnknownAt(pos diag.Span, what string) cty.Value { return Unknown(&Reason{What: what, Pos: pos}) }

// AtLeast returns an unknown collection that has the given elements, and may have more.
func AtLeast(elements cty.Value, reason *Reason) cty.Value {
	return Text{{Reason: reason, Pos: reason.Pos, elements: new(withReason(elements, reason))}}.Value()
}

// knownElements returns the elements that were given to [AtLeast]. Any other value is returned as it is.
func knownElements(v cty.Value) (_ cty.Value, isPartial bool) {
	if t := MarkedText(v); len(t) == 1 && t[0].elements != nil {
		return *t[0].elements, true
	}
	return v, false
}

// MarkedText returns the [Text] that marks a value itself, or nil. It does not look at the value's elements.
func MarkedText(v cty.Value) Text {
	if t := markOf[Text](v); t != nil {
		return *t
	}
	return nil
}

// markOf returns the mark of a value itself if that is of one type, and otherwise nil.
func markOf[T Text | summary](v cty.Value) *T {
	for mark := range v.Marks() {
		if m, ok := mark.(*T); ok {
			return m
		}
	}
	return nil
}

// ToText converts a value to a [Text]. A value without a mark is taken to have been written at pos. It reports false
// for a value that cannot be converted to a string.
func ToText(v cty.Value, pos diag.Span) (Text, bool) {
	if t := MarkedText(v); t != nil {
		return t, true
	}
	text, ok := syntax.AsString(Unmark(v))
	return Text{{Text: text, Pos: pos}}, ok
}

// Unmark removes the mark of a value itself, and keeps the marks of its elements.
func Unmark(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

// UnmarkDeep removes the marks of a value and of all its elements.
func UnmarkDeep(v cty.Value) cty.Value {
	v, _ = v.UnmarkDeep()
	return v
}

// ReasonIn returns the reason for the first unknown part of a value, or nil.
func ReasonIn(v cty.Value) *Reason {
	for part := range unknownParts(v) {
		if reason := MarkedText(part).Reason(); reason != nil {
			return reason
		}
	}
	return nil
}

// FailuresIn returns the reasons for those unknown parts of a value on which Terragrunt fails, or for which a
// file or a variable is missing.
func FailuresIn(v cty.Value) (found []*Reason) {
	for part := range unknownParts(v) {
		for _, p := range MarkedText(part) {
			if p.IsHole() && p.Reason.mayFail() {
				found = append(found, p.Reason)
			}
		}
	}
	return found
}

// withReason gives a reason to each unknown part of a value that has none yet.
func withReason(v cty.Value, reason *Reason) cty.Value {
	if yieldUnknownParts(v, cty.Value.IsMarked) { // every unknown part has its reason, which is a mark
		return v
	}
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		// A set cannot keep a mark on a single element, and if an element is unknown, so is the size of the set.
		if !part.IsKnown() && !part.IsMarked() || part.Type().IsSetType() && !part.IsWhollyKnown() {
			return Unknown(reason), nil
		}
		return part, nil
	})
	return v
}

// catchFailures leaves the unknown parts of a value unknown, but no longer says that Terragrunt fails on them. It is
// for the arguments of try and can, which catch errors.
func catchFailures(v cty.Value) cty.Value {
	if FailuresIn(v) == nil {
		return v
	}
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if part.IsKnown() || MarkedText(part) == nil {
			return withoutSummary(part), nil // it would still list the failures
		}
		text := slices.Clone(MarkedText(part))
		for i, p := range text {
			if p.IsHole() && p.Reason.mayFail() {
				text[i].Reason = &Reason{What: p.Reason.What, Pos: p.Reason.Pos}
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
			return Unknown(ReasonIn(v)), nil
		}
		var diags hcl.Diagnostics
		v, diags = step.TraversalStep(Unmark(v))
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
