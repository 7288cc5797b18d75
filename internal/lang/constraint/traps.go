package constraint

import (
	"fmt"
	"slices"
)

// TrapKind names a way in which a valid constraint often means something other than was meant.
type TrapKind string

// The traps.
const (
	NoCeiling       TrapKind = "no-ceiling"
	PatchOnly       TrapKind = "patch-only"
	ExactPin        TrapKind = "exact-pin"
	TouchingBounds  TrapKind = "touching-bounds"
	PrereleaseRange TrapKind = "prerelease-range"
	PrereleasePin   TrapKind = "prerelease-pin"
)

// Trap is a likely misunderstanding.
type Trap struct {
	Kind    TrapKind
	Message string
	Instead string // a term that says what was probably meant, or empty
}

// Traps returns what the author of the constraint may not have intended.
func (c *Constraint) Traps() []Trap { return slices.Clip(c.traps()) }

func (c *Constraint) findTraps() []Trap {
	var traps []Trap
	for _, t := range c.terms {
		if trap, ok := c.termTrap(t); ok {
			traps = append(traps, trap)
		}
	}
	if trap, ok := c.rangeTrap(); ok {
		traps = append(traps, trap)
	}
	return traps
}

// termTrap returns the likely misunderstanding in one term, if any: a pre-release, a patch-only ~>, or an exact pin.
func (c *Constraint) termTrap(t term) (Trap, bool) {
	v := t.Version
	switch {
	case v.Prerelease != "" && t.operator == exactly:
		if c.dialect != Provider && !c.Admits(v) {
			const message = "a module's pre-release must be the whole text, with no space after ="
			return Trap{PrereleasePin, message, v.String()}, true
		}
	case v.Prerelease != "" && t.operator != not:
		return Trap{PrereleaseRange, fmt.Sprintf("%s names a pre-release, and a range never selects one", t), ""}, true
	case t.operator == pessimistic && t.numbers == 3:
		message := fmt.Sprintf("%s admits patches of %d.%d only, not %d.%d.0", t, v.Major, v.Minor, v.Major, v.Minor+1)
		return Trap{PatchOnly, message, WithinMajor(v)}, true
	case t.operator == exactly && t.numbers < 3:
		return Trap{ExactPin, fmt.Sprintf("%s is exactly %s, not a prefix", t, v), "~> " + t.prefixRange()}, true
	case t.operator == exactly && c.dialect == Provider:
		message := fmt.Sprintf("%s is an exact pin, which every other module must agree with", t)
		return Trap{ExactPin, message, WithinMajor(v)}, true
	}
	return Trap{}, false
}

// rangeTrap returns the likely misunderstanding in the terms together: no ceiling, or bounds that touch.
func (c *Constraint) rangeTrap() (Trap, bool) {
	r := c.span
	pinned := slices.ContainsFunc(c.terms, func(t term) bool { return t.operator == exactly })
	switch {
	case r.ceiling == nil:
		message := "it has no ceiling, so the next major version is admitted"
		if slices.ContainsFunc(c.terms, func(t term) bool { return t.operator == pessimistic }) {
			message = "~> with one number has no ceiling here, unlike for a provider"
		}
		if r.floor == nil {
			return Trap{NoCeiling, message, ""}, true
		}
		return Trap{NoCeiling, message, WithinMajor(r.floor.At)}, true
	case pinned || r.floor == nil || r.ceiling.At.LessThan(r.floor.At) || nextPatch(r.floor.At).LessThan(r.ceiling.At):
		return Trap{}, false
	}
	if _, single := r.Single(); !single && !r.Empty() {
		return Trap{}, false
	}
	message := fmt.Sprintf("the bounds %s and %s touch, which leaves %s", r.floor.term(">"), r.ceiling.term("<"), r)
	return Trap{TouchingBounds, message, ""}, true
}

// prefixRange returns the version with which ~> admits every version that starts with the term's numbers.
func (t term) prefixRange() string {
	if t.numbers == 1 {
		return fmt.Sprintf("%d.0", t.Version.Major)
	}
	return release(t.Version).String()
}

// WithinMajor returns the usual constraint for v: from its minor version up to the next major.
func WithinMajor(v Version) string { return fmt.Sprintf("~> %d.%d", v.Major, v.Minor) }
