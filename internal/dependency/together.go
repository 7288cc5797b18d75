package dependency

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Together returns the groups of variables that belong on one release: a root's calls of one module at one version,
// and Google's provider with its beta.
func (p *Problem) Together() (groups [][]*Variable) {
	for _, r := range p.roots {
		var members []*Variable
		for _, u := range UsesIn(r) {
			v := p.Of(u)
			isOnRelease := v.Current != nil && v.Current.Version != constraint.Version{}
			if isOnRelease && u.Kind != Engine && !slices.Contains(members, v) {
				members = append(members, v)
			}
		}
		for _, group := range text.GroupBy(members, familyOf) {
			if len(group) > 1 {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// familyOf returns a key that is equal for the variables of a root which belong together.
func familyOf(v *Variable) [2]string {
	switch u := v.Use(); {
	case u.Kind == Module:
		return [2]string{u.Name, v.Current.Name}
	case u.Provider.Address.Type == "google-beta":
		return [2]string{strings.TrimSuffix(u.Name, "-beta"), SeriesOf(v.Current.Version)}
	default:
		return [2]string{u.Name, SeriesOf(v.Current.Version)}
	}
}
