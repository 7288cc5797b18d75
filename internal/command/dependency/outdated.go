// Package outdated lists the dependencies that are behind their newest release. It downloads no provider package.
package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Outdated is what is behind. Its exported fields are its JSON.
type Outdated struct {
	Dependencies []OutdatedDependency `json:"dependencies"`
	UpToDate     int                  `json:"up_to_date"` // how many dependencies are not behind
	PassedOver   []string             `json:"passed_over"`
	Unchecked    []Unchecked          `json:"unchecked"`

	showAll bool
}

// OutdatedDependency is one that some roots are behind on.
type OutdatedDependency struct {
	Kind    Kind     `json:"kind"`
	Address string   `json:"address"`
	Current []string `json:"current"` // every version in use, the oldest first; none where nothing is locked
	// The newest release that needs no edit, in the root that allows the least; empty if there is none.
	Allowed string   `json:"allowed"`
	Newest  string   `json:"newest"`
	Major   bool     `json:"major"` // some root is a major version behind
	Roots   []string `json:"roots"` // those that are behind
	Command string   `json:"command"`

	name string
}

// Unchecked is a reason why it is not known whether something is behind.
type Unchecked struct {
	Reason string   `json:"reason"`
	Remedy string   `json:"remedy"`
	Failed bool     `json:"failed"` // a look-up has failed, so another run may tell
	Roots  []string `json:"roots"`
}

// useStatus is where one use stands among the releases of its dependency.
type useStatus struct {
	*Available
	allowed, newest *Release
	violations      []*policy.Violation // to the releases after newest
	policyGap       *policy.Violation   // what the policy could not learn of a release that is offered
}

// FindOutdated looks up the releases of all that some roots use. The gatherer must be online. It fails only if ctx
// ends.
func FindOutdated(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) (*Outdated, error) {
	var uses []Use
	for _, r := range roots {
		uses = append(uses, slices.DeleteFunc(UsesIn(r), isLeftToMachine)...)
	}
	standings := make([]useStatus, len(uses))
	err := g.Each(ctx, "releases", len(uses), func(i int) {
		standings[i] = statusOf(ctx, AvailableFor(ctx, g, uses[i]))
	})
	if err != nil {
		return nil, err
	}
	result := new(Outdated)
	for _, r := range roots {
		for _, gap := range r.Gaps() {
			if !r.Whole() && (!r.Library || facts.Unfinished(gap)) {
				result.addUnchecked(r, Unchecked{Reason: gap.Reason, Remedy: gap.Remedy, Failed: facts.Unfinished(gap)})
			}
		}
	}
	for _, alike := range screen.GroupBy(result.answered(standings), useStatus.rowKey) {
		result.addDependency(alike, g.Request.Given())
	}
	slices.SortStableFunc(result.Dependencies, func(a, b OutdatedDependency) int {
		return cmp.Or(cmp.Compare(len(b.Roots), len(a.Roots)), cmp.Compare(a.name, b.name))
	})
	return result, nil
}

// isLeftToMachine reports whether a use is of an engine about whose version the repository says nothing.
func isLeftToMachine(u Use) bool {
	source := u.Root.Engine.Source
	return u.Kind == Engine && len(u.Constraints()) == 0 && (source == facts.NotKnown || source == facts.FromBinary)
}

func statusOf(ctx context.Context, o *Available) useStatus {
	s, demands := useStatus{Available: o}, o.Constraints().Set()
	for _, release := range slices.Backward(o.Releases) {
		admitted := demands.Admits(release.Version) && (release.Commit == "" || o.IsAt(release))
		if release.Version.Prerelease != "" && !o.IsAt(release) || s.newest != nil && !admitted {
			continue
		}
		if !o.IsAt(release) && !o.IsAhead(release) {
			objection, err := o.Violation(ctx, release)
			o.Err = err
			if err != nil {
				break
			} else if objection != nil && !objection.Kind.IsGap() {
				s.violations = append(s.violations, objection)
				continue
			}
			s.policyGap = cmp.Or(s.policyGap, objection) // a release whose age is not known is still worth hearing of
		}
		s.newest = cmp.Or(s.newest, &release)
		if admitted {
			s.allowed = &release
			break
		}
	}
	return s
}

// rowKey tells the lines of the table apart. A git repository has one for each series of tags, which the newest tag stands
// for.
func (s useStatus) rowKey() [3]string {
	if s.Call != nil && s.newest != nil && s.newest.Commit != "" {
		return [3]string{string(s.Kind), s.Name, s.Releases[len(s.Releases)-1].Name}
	}
	return [3]string{string(s.Kind), s.Name}
}

// isBehind takes a root with nothing locked to be at what its constraints allow.
func (s useStatus) isBehind() bool {
	switch at := cmp.Or(s.Current, s.allowed); {
	case s.newest == nil:
		return false
	case at == nil:
		return true
	default:
		return at.Version.LessThan(s.newest.Version)
	}
}

func (r *Outdated) answered(standings []useStatus) []useStatus {
	return slices.DeleteFunc(standings, func(s useStatus) bool {
		untagged := s.Current == nil && len(s.Releases) > 0 && s.Releases[0].Commit != ""
		switch {
		case s.Err != nil:
			failure := diag.Of(s.Err)
			r.addUnchecked(s.Root, Unchecked{Reason: failure.Message, Remedy: failure.Hint, Failed: !failure.Definite()})
		case len(s.Releases) == 0 && (s.Call == nil || s.Current != nil):
			r.addUnchecked(s.Root, Unchecked{
				Reason: "no release of " + s.Name + " is listed",
				Remedy: "correct its source, or supply a token that can see it",
			})
		case untagged:
			r.addUnchecked(s.Root, Unchecked{
				Reason: "a call to " + s.Name + " is on a branch, or on a commit that no tag names",
				Remedy: "lockaudit upgrade " + s.Name + "@TAG",
			})
		case s.policyGap != nil:
			r.addUnchecked(s.Root, Unchecked{Reason: s.policyGap.String(), Remedy: s.policyGap.Remedy(), Failed: s.policyGap.Unanswered})
		}
		return s.Err != nil || len(s.Releases) == 0 || untagged
	})
}

func (r *Outdated) addUnchecked(root *facts.Root, u Unchecked) {
	i := slices.IndexFunc(r.Unchecked, func(known Unchecked) bool { return known.Reason == u.Reason })
	if i < 0 {
		i, r.Unchecked = len(r.Unchecked), append(r.Unchecked, u)
	}
	if !slices.Contains(r.Unchecked[i].Roots, root.Path()) {
		r.Unchecked[i].Roots = append(r.Unchecked[i].Roots, root.Path())
	}
}

func (r *Outdated) addDependency(standings []useStatus, paths []string) {
	var current []Release
	for _, s := range standings {
		if s.Current != nil {
			current = append(current, *s.Current)
		}
		for _, line := range policy.PassedOver(s.violations) {
			if !slices.Contains(r.PassedOver, line) {
				r.PassedOver = append(r.PassedOver, line)
			}
		}
	}
	behind := slices.DeleteFunc(standings, func(s useStatus) bool { return !s.isBehind() })
	if len(behind) == 0 {
		r.UpToDate++
		return
	}
	first := behind[0]
	newest, allowed := first.newest, first.allowed
	d := OutdatedDependency{Kind: first.Kind, Address: first.Address, name: first.Name}
	for _, s := range behind {
		if newest.Version.LessThan(s.newest.Version) {
			newest = s.newest
		}
		if s.allowed == nil || allowed != nil && s.allowed.Version.LessThan(allowed.Version) {
			allowed = s.allowed
		}
		at := cmp.Or(s.Current, s.allowed, s.newest)
		d.Roots, d.Major = append(d.Roots, s.Root.Path()), d.Major || at.Version.Major < s.newest.Version.Major
	}
	d.Newest, d.Roots, d.Current = newest.Name, text.Distinct(d.Roots), sortedNames(current)
	if allowed != nil {
		d.Allowed = allowed.Name
	}
	d.Command = upgradeCommand(first.Use, paths)
	r.Dependencies = append(r.Dependencies, d)
}

func sortedNames(releases []Release) (names []string) {
	slices.SortFunc(releases, Compare)
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return slices.Compact(names)
}

// upgradeCommand returns the upgrade of a dependency, for the same paths and with the same flags as this run.
func upgradeCommand(u Use, paths []string) string {
	rerun := u.Root.Rerun
	return render.CommandForPaths(render.Command(append([]string{"upgrade", u.Name}, rerun.Flags...)...), paths,
		rerun.AsRoots)
}
