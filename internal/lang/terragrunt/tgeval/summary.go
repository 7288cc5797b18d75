package tgeval

import (
	"iter"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// minSummarized is the size from which a summary costs less than the walks that it saves.
const minSummarized = 32 * eval.ValueCost

// summary is a mark on a large object or tuple, with what a walk through it would find. Hundreds of units may share
// such a value and each use one row of it, so none of them should have to walk through the rest.
// Like a [Text], it has to be taken off before anything is computed from the value.
type summary struct {
	size    int
	unknown []cty.Value // as [unknownParts] yields them
}

// Size implements [eval.SizeMark].
func (s *summary) Size() int { return s.size }

// Summarize returns a value with a summary on each large object and tuple in it.
// The value must be within the limits, and its unknown parts must have their reasons.
func Summarize(v cty.Value) cty.Value {
	if v.IsMarked() || !v.IsKnown() || v.IsNull() {
		return v
	}
	switch {
	case v.Type().IsObjectType():
		attrs := v.AsValueMap()
		for name, attr := range attrs {
			attrs[name] = Summarize(attr)
		}
		v = cty.ObjectVal(attrs)
	case v.Type().IsTupleType():
		elements := v.AsValueSlice()
		for i, element := range elements {
			elements[i] = Summarize(element)
		}
		v = cty.TupleVal(elements)
	default:
		return v
	}
	if size := eval.SizeOf(v); size >= minSummarized {
		return v.Mark(&summary{size: size, unknown: slices.Collect(unknownParts(v))})
	}
	return v
}

// withoutSummary removes the summary of a value itself, and keeps any other mark.
func withoutSummary(v cty.Value) cty.Value {
	if markOf[summary](v) != nil {
		return Unmark(v)
	}
	return v
}

// unknownParts yields the parts of a value that are unknown, in order.
func unknownParts(v cty.Value) iter.Seq[cty.Value] {
	return func(yield func(cty.Value) bool) { yieldUnknownParts(v, yield) }
}

func yieldUnknownParts(v cty.Value, yield func(cty.Value) bool) (goOn bool) {
	switch {
	case !v.IsKnown():
		return yield(v)
	case v.IsNull() || v.Type().IsPrimitiveType():
		return true
	}
	if s := markOf[summary](v); s != nil {
		return !slices.ContainsFunc(s.unknown, func(part cty.Value) bool { return !yield(part) })
	}
	for _, element := range Unmark(v).Elements() {
		if !yieldUnknownParts(element, yield) {
			return false
		}
	}
	return true
}

// isWhollyKnown is [cty.Value.IsWhollyKnown] with the help of summaries.
func isWhollyKnown(v cty.Value) bool {
	return yieldUnknownParts(v, func(cty.Value) bool { return false })
}

// narrowed returns the arguments of lookup without the attributes that it has no use for, since it would walk through
// them all to see whether they are known.
func narrowed(args []cty.Value) []cty.Value {
	if len(args) < 2 || !args[0].Type().IsObjectType() || args[0].IsNull() || !isWhollyKnown(args[0]) {
		return args
	}
	name, isText := syntax.AsString(Unmark(args[1]))
	if !isText {
		return args
	}
	wanted := map[string]cty.Value{}
	if args[0].Type().HasAttribute(name) {
		wanted[name] = Unmark(args[0]).GetAttr(name)
	}
	return append([]cty.Value{cty.ObjectVal(wanted)}, args[1:]...)
}
