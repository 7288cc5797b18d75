package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// change is what has happened to one lock entry, or to one module.
type change struct {
	weight                   weight
	address, from, to, words string
}

// weight orders changes by how much they need a reviewer's attention.
type weight int

const (
	rehashed weight = iota
	patch
	minor
	addedOrRemoved
	major
	downgrade
)

// Changes sums up what the change under review does to the lock files, whose diff may have hundreds of lines.
func Changes(roots []*facts.Root) []report.Change {
	var list []report.Change
	for _, s := range groupChanges(roots, lockChanges) {
		c := report.Change{Provider: s.address, From: s.from, To: s.to, Summary: s.summary(), Roots: s.roots}
		list = append(list, c)
	}
	return list
}

// sharedChange is a change with all the roots that have it.
type sharedChange struct {
	change
	roots []string
}

func (s sharedChange) summary() string { return s.words + ", in " + text.Count(len(s.roots), "root") }

// groupChanges returns each change once with its roots, the weightiest first.
func groupChanges(roots []*facts.Root, changesOf func(*facts.Root) []change) (list []sharedChange) {
	paths := map[change][]string{}
	for _, r := range roots {
		for _, s := range changesOf(r) {
			paths[s] = append(paths[s], r.Path())
		}
	}
	for s, roots := range paths {
		list = append(list, sharedChange{s, roots})
	}
	slices.SortFunc(list, func(a, b sharedChange) int {
		return cmp.Or(
			cmp.Compare(b.weight, a.weight),
			cmp.Compare(len(b.roots), len(a.roots)),
			cmp.Compare(a.words, b.words),
			cmp.Compare(a.address, b.address),
		)
	})
	return list
}

// lockChanges compares a root's lock entries with those at the base of the change.
func lockChanges(r *facts.Root) []change {
	if len(r.Lock.Faults) > 0 {
		return nil
	}
	var found []change
	var gone []lockfile.Entry
	if r.Before != nil && r.Before.Lock.File != nil {
		gone = slices.Clone(r.Before.Lock.File.Entries)
	}
	for _, p := range r.Providers {
		if p.Entry == nil {
			continue
		}
		address, to, was := p.Address.String(), p.Entry.Version.String(), entryBefore(r, p.Address)
		if was == nil {
			found = append(found, change{addedOrRemoved, address, "", to, nameAndVersion(r, p) + " added"})
			continue
		}
		gone = slices.DeleteFunc(gone, func(e lockfile.Entry) bool { return e.Provider == was.Provider })
		if weight, words := describeEdit(edit{p, was}); words != "" {
			found = append(found, change{weight, address, was.Version.String(), to, name(r, p) + " " + words})
		}
	}
	for _, e := range gone {
		words := fmt.Sprintf("%s %s removed", e.Provider.Short(r.Engine.Name), e.Version)
		found = append(found, change{addedOrRemoved, e.Provider.String(), e.Version.String(), "", words})
	}
	return found
}

// describeEdit says what has happened to an entry that is still locked. The words are "" if nothing has.
func describeEdit(e edit) (weight, string) {
	from, to := e.was.Version, e.Entry.Version
	if from != to {
		weight, size := sizeOf(from, to)
		return weight, fmt.Sprintf("%s to %s, %s", from, to, size)
	}
	if e.was.Provider != e.Address {
		return addedOrRemoved, fmt.Sprintf("%s moved to %s", to, e.Address.Host)
	}
	var parts []string
	for _, scheme := range []lockfile.Scheme{lockfile.H1, lockfile.ZH} {
		if n := len(e.gained(scheme)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s: added", n, scheme))
		}
		if n := len(e.lost(scheme)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s: removed", n, scheme))
		}
	}
	if len(parts) == 0 {
		return rehashed, ""
	}
	return rehashed, fmt.Sprintf("%s, hashes only (%s)", to, text.Join(parts))
}

// sizeOf says how large the step between two different versions is.
func sizeOf(from, to constraint.Version) (weight, string) {
	switch {
	case to.LessThan(from):
		return downgrade, "a downgrade"
	case to.Major != from.Major:
		return major, "a major"
	case !constraint.SameMajor(from, to):
		return major, "a minor of 0.x"
	case to.Minor != from.Minor:
		return minor, "a minor"
	}
	return patch, "a patch"
}
