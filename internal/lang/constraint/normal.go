package constraint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Normal returns provider constraints in the one form that a lock file may record them: each term once, sorted by
// version, with no =, and with three numbers, or two for a ~> that was written with fewer.
func (s Set) Normal() string {
	var terms []term
	for _, c := range s.distinct() {
		terms = append(terms, c.terms...)
	}
	slices.SortFunc(terms, func(a, b term) int {
		return cmp.Or(
			Compare(a.Version.Comparable(), b.Version.Comparable()),
			cmp.Compare(a.rank(), b.rank()),
			Compare(a.Version, b.Version),
		)
	})
	words := make([]string, len(terms))
	for i, t := range terms {
		words[i] = t.normal()
	}
	return strings.Join(slices.Compact(words), ", ")
}

// rank orders terms that name the same version, from lower bounds to upper bounds.
func (t term) rank() int {
	rank := 2 * slices.Index([]operator{above, atLeast, exactly, pessimistic, atMost, below, not}, t.operator)
	if t.operator == pessimistic && t.numbers < 3 {
		rank++
	}
	return rank
}

// normal returns the term as a lock file spells it.
func (t term) normal() string {
	v := t.Version
	switch {
	case t.operator == exactly:
		return v.String()
	case t.operator == pessimistic && t.numbers < 3:
		suffix := strings.TrimPrefix(v.String(), release(v).String())
		return fmt.Sprintf("~> %d.%d%s", v.Major, v.Minor, suffix)
	}
	return string(t.operator) + " " + v.String()
}
