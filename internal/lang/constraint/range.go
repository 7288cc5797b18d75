package constraint

import (
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
)

// Range is a set of versions: an interval of releases with holes in it,
// and any other versions, such as pre-releases, that are admitted by name.
// Its zero value holds every release.
type Range struct {
	floor, ceiling *Bound
	holes          []Version
	named          []string
}

// Bound is one end of a range.
type Bound struct {
	At       Version
	Included bool
}

var nothing = Range{ceiling: &Bound{}}

// Floor returns the lower end, or nil if there is none.
func (r Range) Floor() *Bound { return r.floor }

// Ceiling returns the upper end, or nil if there is none.
func (r Range) Ceiling() *Bound { return r.ceiling }

// Excluded returns the releases that are excluded from within the interval, in order.
func (r Range) Excluded() []Version {
	return slices.DeleteFunc(slices.Clone(r.holes), func(v Version) bool { return !r.inInterval(v) })
}

// Named returns the versions outside the interval that are admitted by name.
func (r Range) Named() []Version {
	var named []Version
	for _, text := range r.named {
		if v, err := ParseVersion(text); err == nil {
			named = append(named, v)
		}
	}
	return named
}

// Empty reports whether no version at all is in the range.
func (r Range) Empty() bool { return len(r.named) == 0 && !r.HasRelease() }

// Single returns the only version in the range, if it holds just one.
func (r Range) Single() (string, bool) {
	if !r.HasRelease() {
		return strings.Join(r.named, ""), len(r.named) == 1
	}
	first := r.firstFrom(r.start())
	return first.String(), len(r.named) == 0 && !r.inInterval(r.firstFrom(nextPatch(first)))
}

// String spells the range as a constraint with plain bounds.
func (r Range) String() string {
	if r.Empty() {
		return "nothing"
	}
	if only, ok := r.Single(); ok {
		return "only " + only
	}
	var terms []string
	if r.floor != nil {
		terms = append(terms, r.floor.term(">"))
	}
	if r.ceiling != nil {
		terms = append(terms, r.ceiling.term("<"))
	}
	for _, v := range r.Excluded() {
		terms = append(terms, "!= "+v.String())
	}
	if len(terms) == 0 {
		return "any release"
	}
	return Abbreviate(strings.Join(terms, ", "))
}

// term returns the bound as a term of a constraint, given > or <.
func (b Bound) term(operator string) string {
	if b.Included {
		operator += "="
	}
	return operator + " " + b.At.String()
}

// start and end return the range as a half-open interval.
// That is possible because no release lies between 5.0.0 and 5.0.1.
func (r Range) start() Version {
	switch {
	case r.floor == nil:
		return Version{}
	case r.floor.Included:
		return r.floor.At
	}
	return nextPatch(r.floor.At)
}

func (r Range) end() Version {
	if r.ceiling.Included {
		return nextPatch(r.ceiling.At)
	}
	return r.ceiling.At
}

// inInterval reports whether a release is between the floor and the ceiling, even if it is a hole.
func (r Range) inInterval(v Version) bool {
	return !v.LessThan(r.start()) && (r.ceiling == nil || v.LessThan(r.end()))
}

// HasRelease reports whether the interval holds a release, apart from what is admitted by name.
func (r Range) HasRelease() bool { return r.inInterval(r.firstFrom(r.start())) }

// firstFrom returns the first release at or after v that is not a hole.
func (r Range) firstFrom(v Version) Version {
	i, _ := slices.BinarySearchFunc(r.holes, v, Compare)
	for ; i < len(r.holes) && r.holes[i] == v; i++ {
		v = nextPatch(v)
	}
	return v
}

// intersect returns the releases that are in every range.
func intersect(ranges ...Range) Range {
	var all Range
	for _, r := range ranges {
		if r.floor != nil && (all.floor == nil || all.start().LessThan(r.start())) {
			all.floor = r.floor
		}
		if r.ceiling != nil && (all.ceiling == nil || r.end().LessThan(all.end())) {
			all.ceiling = r.ceiling
		}
		all.holes = append(all.holes, r.holes...)
	}
	slices.SortFunc(all.holes, Compare)
	all.holes = slices.Compact(all.holes)
	return all
}

// releases returns the range of releases that all the terms admit.
func (c *Constraint) releases() Range {
	ranges := make([]Range, len(c.terms))
	for i := range c.terms {
		ranges[i] = c.termRange(i)
	}
	return intersect(ranges...)
}

// termRange returns the releases that term i admits. It takes the shape of the range from the operator, and
// asks the library whether the term admits its own edge. That covers pre-releases, build metadata and fourth
// numbers without a rule for each.
func (c *Constraint) termRange(i int) Range {
	t := c.terms[i]
	at := release(t.Version)
	edge := &Bound{at, c.termAdmits(i, at)}
	switch {
	case t.operator == above || t.operator == atLeast:
		return Range{floor: edge}
	case t.operator == below || t.operator == atMost:
		return Range{ceiling: edge}
	case t.operator == not && edge.Included:
		return Range{}
	case t.operator == not:
		return Range{holes: []Version{at}}
	case !edge.Included:
		return nothing
	case t.operator == exactly:
		return Range{floor: edge, ceiling: edge}
	}
	for _, ceiling := range []Version{{Major: at.Major, Minor: at.Minor + 1}, {Major: at.Major + 1}} {
		if !c.termAdmits(i, ceiling) {
			return Range{floor: edge, ceiling: &Bound{At: ceiling}}
		}
	}
	return Range{floor: edge}
}

// termAdmits reports whether term i admits a release, according to the library that its dialect uses.
func (c *Constraint) termAdmits(i int, v Version) bool {
	switch {
	case c.dialect != Provider:
	case v != versions.Unspecified:
		return versions.MeetingConstraintsExact(c.spec[i]).Has(v)
	case c.terms[i].operator == pessimistic:
		// go-versions takes 0.0.0 for "no version". go-version answers for it below, but reads ~> differently.
		return release(c.terms[i].Version) == v
	}
	legacy := toGoVersion(v)
	return legacy != nil && c.terms[i].check.Check(legacy)
}

func nextPatch(v Version) Version { return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch + 1} }
