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

// step is what has happened to one lock entry, or to one module.
type step struct {
	weight                   weight
	address, from, to, words string
}

// weight orders steps by how much they need a reviewer's eye.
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
	for _, s := range sumUp(roots, lockSteps) {
		list = append(list,
			report.Change{Provider: s.address, From: s.from, To: s.to, Summary: s.summary(), Roots: s.roots})
	}
	return list
}

// sharedStep is a step with all the roots that take it.
type sharedStep struct {
	step
	roots []string
}

func (s sharedStep) summary() string { return s.words + ", in " + text.Count(len(s.roots), "root") }

// sumUp returns each step once, the weightiest first.
func sumUp(roots []*facts.Root, stepsOf func(*facts.Root) []step) (list []sharedStep) {
	paths := map[step][]string{}
	for _, r := range roots {
		for _, s := range stepsOf(r) {
			paths[s] = append(paths[s], r.Path())
		}
	}
	for s, roots := range paths {
		list = append(list, sharedStep{s, roots})
	}
	slices.SortFunc(list, func(a, b sharedStep) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(len(b.roots), len(a.roots)),
			cmp.Compare(a.words, b.words), cmp.Compare(a.address, b.address))
	})
	return list
}

func lockSteps(r *facts.Root) []step {
	if len(r.Lock.Faults) > 0 {
		return nil
	}
	var found []step
	var gone []lockfile.Entry
	if r.Before != nil && r.Before.Lock.File != nil {
		gone = slices.Clone(r.Before.Lock.File.Entries)
	}
	for _, p := range r.Providers {
		var was *lockfile.Entry
		if p.Entry == nil {
			continue
		} else if r.Before != nil {
			was = entryBefore(r, p.Address)
		}
		if was == nil {
			found = append(found,
				step{addedOrRemoved, p.Address.String(), "", p.Entry.Version.String(), locked(r, p) + " added"})
			continue
		}
		gone = slices.DeleteFunc(gone, func(e lockfile.Entry) bool { return e.Provider == was.Provider })
		if weight, words := describeEdit(edit{p, was}); words != "" {
			found = append(found, step{
				weight, p.Address.String(), was.Version.String(), p.Entry.Version.String(), name(r, p) + " " + words,
			})
		}
	}
	for _, e := range gone {
		found = append(found, step{
			addedOrRemoved, e.Provider.String(), e.Version.String(), "",
			fmt.Sprintf("%s %s removed", e.Provider.Short(r.Engine.Name), e.Version),
		})
	}
	return found
}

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

func sizeOf(from, to constraint.Version) (weight, string) {
	switch {
	case to.LessThan(from):
		return downgrade, "a downgrade"
	case to.Major != from.Major:
		return major, "a major"
	case to.Minor != from.Minor:
		return minor, "a minor"
	}
	return patch, "a patch"
}
