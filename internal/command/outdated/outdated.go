// Package outdated lists the dependencies that are behind. It downloads no provider package.
package outdated

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

// Result is the result of lockaudit outdated. Its exported fields are its JSON.
type Result struct {
	Dependencies []Dependency `json:"dependencies"`
	UpToDate     int          `json:"up_to_date"` // how many dependencies are not behind
	PassedOver   []string     `json:"passed_over"`
	Deprecated   []Deprecated `json:"deprecated"`
	Unchecked    []Unchecked  `json:"unchecked"`

	showAll   bool
	updateAll string // the command that moves everything within its major

	placeOfReason map[string]int      // in Unchecked
	isListed      map[rootReason]bool // each reason there, with each of its roots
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
	Series  []Series `json:"series"` // each major in use, the oldest first

	name string
}

// Deprecated is a registry's notice about a provider or a module's release that is in use, whether or not it is behind.
type Deprecated struct {
	Kind    dependency.Kind `json:"kind"`
	Address string          `json:"address"`
	Notice  string          `json:"notice"`
	Roots   []string        `json:"roots"`
}

// Unchecked is a reason why it is not known whether something is behind.
type Unchecked struct {
	Reason string   `json:"reason"`
	Remedy string   `json:"remedy"`
	Failed bool     `json:"failed"` // a look-up has failed, so another run may tell
	Roots  []string `json:"roots"`
}

// Series is the uses of a dependency that are in one major.
type Series struct {
	Current []string `json:"current"` // the oldest first
	Newest  string   `json:"newest"`  // in that major
	Roots   []string `json:"roots"`

	shown   []string // Current, with the commit of each call that is on one
	allowed string   // as in [Dependency], for these roots
	behind  bool     // some root lacks the newest of this major
}

// Find returns the dependencies that have newer releases, in the roots of some gatherers that are online.
func Find(ctx context.Context, gs gather.Gatherers) (*Result, error) {
	roots, readBy, err := gs.Roots(ctx)
	if err != nil {
		return nil, err
	}
	var uses []dependency.Use
	for _, r := range roots {
		uses = append(uses, slices.DeleteFunc(dependency.UsesIn(r), isLeftToMachine)...)
	}
	catalogs := map[*gather.Gatherer]*dependency.Catalog{} // each has the policy of its own repository
	for _, g := range gs {
		catalogs[g] = dependency.NewCatalog(g)
	}
	statuses, err := gather.Map(ctx, gs[0].Run, "releases", uses, func(u dependency.Use) useStatus {
		return statusOf(ctx, catalogs[readBy[u.Root]], u)
	})
	if err != nil {
		return nil, err
	}
	result := &Result{
		updateAll:     upgradeCommand("--all", roots, readBy),
		placeOfReason: map[string]int{},
		isListed:      map[rootReason]bool{},
	}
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
		if s.Mirrored && s.Err == nil {
			result.addUnchecked(s.Root, Unchecked{
				Reason: "only " + s.Where + " was seen, and the registry may have newer providers than a mirror",
				Remedy: "run it with a CLI config file that reaches the registry",
			})
		}
	}
	result.Deprecated = noticesIn(statuses)
	for _, row := range text.GroupBy(slices.DeleteFunc(statuses, useStatus.isUnknown), useStatus.dependency) {
		result.addDependency(row, upgradeCommand(row[0].TargetAmong(uses), rootsBehind(row), readBy))
	}
	slices.SortStableFunc(result.Dependencies, func(a, b Dependency) int {
		return cmp.Or(cmp.Compare(len(b.Roots), len(a.Roots)), cmp.Compare(a.name, b.name))
	})
	return result, nil
}

// noticesIn returns each registry's notice once, with the roots that it concerns.
func noticesIn(statuses []useStatus) (notices []Deprecated) {
	for _, alike := range text.GroupBy(statuses, func(s useStatus) string { return s.Notice }) {
		d := Deprecated{Kind: alike[0].Kind, Address: alike[0].Address, Notice: alike[0].Notice}
		for _, s := range alike {
			d.Roots = append(d.Roots, s.Root.Path())
		}
		if d.Notice != "" {
			d.Roots = text.Distinct(d.Roots)
			notices = append(notices, d)
		}
	}
	return notices
}

// isLeftToMachine reports whether a use is of an engine about whose version the repository says nothing.
func isLeftToMachine(u dependency.Use) bool {
	return u.Kind == dependency.Engine && len(u.Constraints()) == 0 && dependency.EngineDependsOnMachine(u.Root)
}

type rootReason struct{ root, reason string }

// addUnchecked records why something in a root was not checked. Roots with the same reason share one item.
func (r *Result) addUnchecked(root *facts.Root, u Unchecked) {
	i, known := r.placeOfReason[u.Reason]
	if !known {
		i = len(r.Unchecked)
		r.placeOfReason[u.Reason], r.Unchecked = i, append(r.Unchecked, u)
	}
	if key := (rootReason{root.Path(), u.Reason}); !r.isListed[key] {
		r.isListed[key] = true
		r.Unchecked[i].Roots = append(r.Unchecked[i].Roots, root.Path())
	}
}

// addDependency adds the row for the uses of one dependency, or counts it as up to date if none is behind. command
// is the one that moves it.
func (r *Result) addDependency(statuses []useStatus, command string) {
	var current []dependency.Release
	for _, s := range statuses {
		if s.Current != nil {
			current = append(current, *s.Current)
		}
		for _, line := range dependency.PassedOver(s.passedOver) {
			if !slices.Contains(r.PassedOver, line) {
				r.PassedOver = append(r.PassedOver, line)
			}
		}
	}
	behind := slices.DeleteFunc(slices.Clone(statuses), func(s useStatus) bool { return !s.isBehind() })
	if len(behind) == 0 {
		r.UpToDate++
		return
	}
	first, newest := behind[0], behind[0].newest
	d := Dependency{Kind: first.Kind, Address: first.Address, name: first.Name, Allowed: leastAllowed(behind)}
	for _, s := range behind {
		if newest.Version.LessThan(s.newest.Version) {
			newest = s.newest
		}
		d.Roots = append(d.Roots, s.Root.Path())
		d.Major = d.Major || !constraint.SameMajor(s.at().Version, s.newest.Version)
	}
	d.Newest, d.Roots, d.Current = newest.Name, text.Distinct(d.Roots), dependency.SortedNames(current)
	d.Command = command
	d.Series = seriesOf(statuses)
	r.Dependencies = append(r.Dependencies, d)
}

// leastAllowed returns the newest release that needs no edit, for the use that allows the least. It is "" if one of the
// uses allows none.
func leastAllowed(statuses []useStatus) string {
	var allowed []dependency.Release
	for _, s := range statuses {
		if s.allowed == nil {
			return ""
		}
		allowed = append(allowed, *s.allowed)
	}
	return slices.MinFunc(allowed, dependency.Compare).Name
}

// seriesOf divides the uses of a dependency by their major.
func seriesOf(statuses []useStatus) (all []Series) {
	statuses = slices.DeleteFunc(statuses, func(s useStatus) bool { return s.newest == nil })
	slices.SortStableFunc(statuses, func(a, b useStatus) int { return dependency.Compare(*a.at(), *b.at()) })
	majorOf := func(s useStatus) string { return dependency.SeriesOf(s.at().Version) }
	for _, alike := range text.GroupBy(statuses, majorOf) {
		series := Series{allowed: leastAllowed(alike)}
		var current, newest []dependency.Release
		for _, s := range alike {
			if s.Current != nil {
				current, series.shown = append(current, *s.Current), append(series.shown, s.Shown(s.Current.Name))
			}
			newest, series.Roots = append(newest, *s.inMajor), append(series.Roots, s.Root.Path())
			series.behind = series.behind || !s.IsOnDate() && s.at().Version != s.inMajor.Version
		}
		series.Current, series.Roots = dependency.SortedNames(current), text.Distinct(series.Roots)
		series.shown = firstOfEach(series.shown)
		series.Newest = slices.MaxFunc(newest, dependency.Compare).Name
		all = append(all, series)
	}
	return all
}

// firstOfEach leaves out the repeats of a list, and keeps its order.
func firstOfEach(versions []string) (distinct []string) {
	for _, same := range text.GroupBy(versions, func(v string) string { return v }) {
		distinct = append(distinct, same[0])
	}
	return distinct
}

// rootsBehind returns the root of each use that is behind.
func rootsBehind(statuses []useStatus) (roots []*facts.Root) {
	for _, s := range statuses {
		if s.isBehind() {
			roots = append(roots, s.Root)
		}
	}
	return roots
}

// upgradeCommand returns the command line that upgrades a target in some roots, with the same paths and flags as this
// run. It has a command for each of their config files, since upgrade reads only one.
func upgradeCommand(target string, roots []*facts.Root, readBy map[*facts.Root]*gather.Gatherer) string {
	var commands []string
	for _, alike := range text.GroupBy(roots, func(r *facts.Root) *gather.Gatherer { return readBy[r] }) {
		rerun, paths := alike[0].Rerun, readBy[alike[0]].Request.Given()
		words := append([]string{"upgrade", target}, rerun.Flags...)
		commands = append(commands, render.CommandForPaths(render.Command(words...), paths, rerun.AsRoots))
	}
	return strings.Join(commands, " && ")
}
