package constraint

import (
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

// Set is a list of constraints of one dialect that must all hold. An empty Set admits every release.
type Set []*Constraint

// Admits reports whether the engine would take v.
func (s Set) Admits(v Version) bool {
	if len(s) == 0 || s[0].dialect == Provider && v.Prerelease != "" { // one member may name it for the whole set
		return versions.MeetingConstraints(s.spec()).Has(v)
	}
	for _, c := range s {
		if !c.Bounds(v) || v.Prerelease != "" && c.dialect != Engine && !c.requestsPrerelease(v) {
			return false
		}
	}
	return true
}

// Newest returns the newest published version that the engine would take. published must be sorted, the oldest first.
func (s Set) Newest(published []Version) (Version, bool) {
	for _, v := range slices.Backward(published) {
		if s.Admits(v) {
			return v, true
		}
	}
	return Version{}, false
}

// spec returns the terms of all the provider constraints, as go-versions has them.
func (s Set) spec() constraints.IntersectionSpec {
	var spec constraints.IntersectionSpec
	for _, c := range s {
		spec = append(spec, c.spec...)
	}
	return spec
}

// Range returns what the constraints admit together.
func (s Set) Range() Range {
	r := s.releases()
	for _, t := range s.specialPins() {
		switch {
		case t.numbers > 3 && !r.HasRelease():
			// Only a private module registry could publish 1.2.3.4, but then the engines would take it.
			if s[0].dialect != Engine && s[0].meetsTerms(t.written) {
				r.named = append(r.named, t.written.String())
			}
		case !r.HasRelease() && s.Admits(t.Version):
			r.named = append(r.named, t.Version.String())
		}
	}
	slices.Sort(r.named)
	r.named = slices.Compact(r.named)
	return r
}

// distinct drops constraints with the same text, since the modules of one root mostly repeat each other.
// Comparing pointers is enough for that, because [Parse] returns the same Constraint for a text that it remembers.
func (s Set) distinct() Set {
	s = slices.Compact(slices.Clone(s))
	slices.SortFunc(s, func(a, b *Constraint) int { return strings.Compare(a.text, b.text) })
	return slices.Compact(s)
}

// releases returns the range of releases that all the constraints admit, with no version admitted by name.
func (s Set) releases() Range {
	s = slices.Compact(slices.Clone(s))
	spans := make([]Range, len(s))
	for i, c := range s {
		spans[i] = c.span
	}
	return intersect(spans...)
}

// specialPins returns the exact terms that name a pre-release, build metadata or a fourth number.
func (s Set) specialPins() []term {
	var pins []term
	for _, c := range s {
		for _, t := range c.terms {
			if t.operator == exactly && (t.Version != release(t.Version) || t.numbers > 3) {
				pins = append(pins, t)
			}
		}
	}
	return pins
}

// Conflict returns the indexes of a minimal subset that admits nothing, or nil if some version fits.
// Among several such subsets it prefers early members.
func (s Set) Conflict() []int {
	if !s.Range().Empty() {
		return nil
	}
	// A pre-release that any member names stays a candidate for every subset.
	// Otherwise dropping that member could make the rest conflict, and the wrong members would be blamed.
	pins := s.specialPins()
	var chosen []int
	var members Set
	for limit := len(s); len(members) == 0 || !members.excludesAll(pins); {
		// Search for the shortest prefix that conflicts. Its last member is needed, and no member after that is.
		low, high := 0, limit-1
		for low < high {
			if middle := (low + high) / 2; slices.Concat(members, s[:middle+1]).excludesAll(pins) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		chosen = append(chosen, low)
		members = append(members, s[low])
		limit = low
		if limit == 0 {
			break
		}
	}
	slices.Reverse(chosen)
	return chosen
}

// excludesAll reports whether the constraints admit no release, and none of the versions that pins name.
func (s Set) excludesAll(pins []term) bool {
	return !s.releases().HasRelease() && !slices.ContainsFunc(pins, func(pin term) bool {
		return !slices.ContainsFunc(s, func(c *Constraint) bool { return !c.Bounds(pin.Version) })
	})
}
