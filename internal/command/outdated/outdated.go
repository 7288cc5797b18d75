// Package outdated lists the dependencies that are behind. It downloads no provider package.
package outdated

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/render"
)

// Result is the result of lockaudit outdated. Its exported fields are its JSON.
type Result struct {
	Dependencies []Dependency `json:"dependencies"`
	UpToDate     int          `json:"up_to_date"` // how many dependencies are not behind
	PassedOver   []string     `json:"passed_over"`
	Unchecked    []Unchecked  `json:"unchecked"`

	showAll bool
}

// Dependency is a dependency that has a newer release than some roots use.
type Dependency struct {
	Kind    dependency.Kind `json:"kind"`
	Address string          `json:"address"`
	Current []string        `json:"current"` // every version in use, the oldest first; none where nothing is locked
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

// useStatus says how far behind one use of a dependency is. It counts only the releases that the policy permits.
type useStatus struct {
	*dependency.Available
	newest     *dependency.Release // nil if there is none
	allowed    *dependency.Release // the newest that the constraints admit too, or nil
	violations []*policy.Violation // of the newer releases that were passed over
	policyGap  *policy.Violation   // what the policy could not learn of a release that was counted, or nil
}

// Find returns the dependencies of some roots that have newer releases. The gatherer must be online.
// It fails only if ctx ends.
func Find(ctx context.Context, g *gather.Gatherer, roots []*facts.Root) (*Result, error) {
	var uses []dependency.Use
	for _, r := range roots {
		uses = append(uses, slices.DeleteFunc(dependency.UsesIn(r), isLeftToMachine)...)
	}
	statuses := make([]useStatus, len(uses))
	err := g.Each(ctx, "releases", len(uses), func(i int) {
		statuses[i] = statusOf(ctx, dependency.AvailableFor(ctx, g, uses[i]))
	})
	if err != nil {
		return nil, err
	}
	result := new(Result)
	for _, r := range roots {
		for _, gap := range r.Gaps() {
			if !r.Whole() && (!r.Library || facts.Unfinished(gap)) {
				result.addUnchecked(r, Unchecked{Reason: gap.Reason, Remedy: gap.Remedy, Failed: facts.Unfinished(gap)})
			}
		}
	}
	for _, s := range statuses {
		if u := s.unchecked(); u != nil {
			result.addUnchecked(s.Root, *u)
		}
	}
	for _, row := range text.GroupBy(slices.DeleteFunc(statuses, useStatus.isUnknown), useStatus.rowKey) {
		result.addDependency(row, g.Request.Given())
	}
	slices.SortStableFunc(result.Dependencies, func(a, b Dependency) int {
		return cmp.Or(cmp.Compare(len(b.Roots), len(a.Roots)), cmp.Compare(a.name, b.name))
	})
	return result, nil
}

// isLeftToMachine reports whether a use is of an engine about whose version the repository says nothing.
func isLeftToMachine(u dependency.Use) bool {
	return u.Kind == dependency.Engine && len(u.Constraints()) == 0 && dependency.EngineDependsOnMachine(u.Root)
}

// statusOf searches a use's releases from the newest down, for the newest one and for the newest that needs no edit. It
// passes over pre-releases, unless the use is on one, and over releases that the policy forbids.
func statusOf(ctx context.Context, a *dependency.Available) useStatus {
	s := useStatus{Available: a}
	constraints := a.Constraints().Set()
	for _, release := range slices.Backward(a.Releases) {
		admitted := constraints.Admits(release.Version) && (release.Commit == "" || a.IsAt(release))
		if release.Version.Prerelease != "" && !a.IsAt(release) || s.newest != nil && !admitted {
			continue
		}
		if !a.IsAt(release) && !a.IsAhead(release) {
			violation, err := a.Violation(ctx, release)
			a.Err = err
			if err != nil {
				break
			}
			if violation != nil && !violation.Kind.IsGap() {
				s.violations = append(s.violations, violation)
				continue
			}
			s.policyGap = cmp.Or(s.policyGap, violation) // a release whose age is not known is still worth hearing of
		}
		s.newest = cmp.Or(s.newest, &release)
		if admitted {
			s.allowed = &release
			break
		}
	}
	return s
}

// rowKey returns a key that is equal for the uses that share a row of the table. A git repository has a row for each
// series of tags, which its newest tag identifies.
func (s useStatus) rowKey() [3]string {
	if s.Call != nil && s.newest != nil && s.newest.Commit != "" {
		return [3]string{string(s.Kind), s.Name, s.Releases[len(s.Releases)-1].Name}
	}
	return [3]string{string(s.Kind), s.Name}
}

// isBehind reports whether the use has an older release than the newest. With nothing locked, it counts as having the
// newest that its constraints admit.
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

// isUntagged reports whether a git call is on a branch, or on a commit that no tag names.
func (s useStatus) isUntagged() bool {
	return s.Current == nil && len(s.Releases) > 0 && s.Releases[0].Commit != ""
}

// isUnknown reports whether the use cannot be compared with any release, and so belongs in no row.
func (s useStatus) isUnknown() bool { return s.Err != nil || len(s.Releases) == 0 || s.isUntagged() }

// unchecked returns the reason why the use could not be checked in full, or nil if there is none to report.
func (s useStatus) unchecked() *Unchecked {
	switch {
	case s.Err != nil:
		d := diag.Of(s.Err)
		return &Unchecked{Reason: d.Message, Remedy: d.Hint, Failed: !d.Definite()}
	case len(s.Releases) == 0 && (s.Call == nil || s.Current != nil):
		return &Unchecked{
			Reason: "no release of " + s.Name + " is listed",
			Remedy: "correct its source, or supply a token that can see it",
		}
	case s.isUntagged():
		return &Unchecked{
			Reason: "a call to " + s.Name + " is on a branch, or on a commit that no tag names",
			Remedy: "lockaudit upgrade " + s.Name + "@TAG",
		}
	case s.policyGap != nil:
		return &Unchecked{Reason: s.policyGap.String(), Remedy: s.policyGap.Remedy(), Failed: s.policyGap.Unanswered}
	}
	return nil
}

// addUnchecked records why something in a root was not checked. Roots with the same reason share one item.
func (r *Result) addUnchecked(root *facts.Root, u Unchecked) {
	i := slices.IndexFunc(r.Unchecked, func(known Unchecked) bool { return known.Reason == u.Reason })
	if i < 0 {
		i = len(r.Unchecked)
		r.Unchecked = append(r.Unchecked, u)
	}
	if !slices.Contains(r.Unchecked[i].Roots, root.Path()) {
		r.Unchecked[i].Roots = append(r.Unchecked[i].Roots, root.Path())
	}
}

// addDependency adds the row for the uses of one dependency, or counts it as up to date if none is behind. paths are
// those on this run's command line.
func (r *Result) addDependency(statuses []useStatus, paths []string) {
	var current []dependency.Release
	for _, s := range statuses {
		if s.Current != nil {
			current = append(current, *s.Current)
		}
		for _, line := range policy.PassedOver(s.violations) {
			if !slices.Contains(r.PassedOver, line) {
				r.PassedOver = append(r.PassedOver, line)
			}
		}
	}
	behind := slices.DeleteFunc(statuses, func(s useStatus) bool { return !s.isBehind() })
	if len(behind) == 0 {
		r.UpToDate++
		return
	}
	first := behind[0]
	newest, allowed := first.newest, first.allowed
	d := Dependency{Kind: first.Kind, Address: first.Address, name: first.Name}
	for _, s := range behind {
		if newest.Version.LessThan(s.newest.Version) {
			newest = s.newest
		}
		if s.allowed == nil || allowed != nil && s.allowed.Version.LessThan(allowed.Version) {
			allowed = s.allowed
		}
		at := cmp.Or(s.Current, s.allowed, s.newest)
		d.Roots = append(d.Roots, s.Root.Path())
		d.Major = d.Major || at.Version.Major < s.newest.Version.Major
	}
	d.Newest = newest.Name
	d.Roots = text.Distinct(d.Roots)
	d.Current = sortedNames(current)
	if allowed != nil {
		d.Allowed = allowed.Name
	}
	d.Command = upgradeCommand(first.Use, paths)
	r.Dependencies = append(r.Dependencies, d)
}

// sortedNames sorts releases in place, and returns their names, the oldest first and each once.
func sortedNames(releases []dependency.Release) (names []string) {
	slices.SortFunc(releases, dependency.Compare)
	for _, r := range releases {
		names = append(names, r.Name)
	}
	return slices.Compact(names)
}

// upgradeCommand returns the command line that upgrades a dependency, with the same paths and flags as this run.
func upgradeCommand(u dependency.Use, paths []string) string {
	rerun := u.Root.Rerun
	words := append([]string{"upgrade", u.Name}, rerun.Flags...)
	return render.CommandForPaths(render.Command(words...), paths, rerun.AsRoots)
}
