package drift

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Fleet collects the machines to compare. Its zero value is ready to use.
type Fleet struct {
	machines []*Machine
	hashes   map[string][]lockfile.Hash
}

// Add adds a snapshot that was read from file. The fleet changes the snapshot, so the caller must not use it again.
func (f *Fleet) Add(file string, s *snapshot.Snapshot) {
	if f.hashes == nil {
		f.hashes = map[string][]lockfile.Hash{}
	}
	// Lists of hashes are most of a snapshot, and nearly all are repeats, so each is kept once.
	for _, r := range s.Roots {
		for i, p := range r.Providers {
			key := text.Join(p.Hashes)
			if _, known := f.hashes[key]; !known {
				f.hashes[key] = p.Hashes
			}
			r.Providers[i].Hashes = f.hashes[key]
		}
	}
	f.machines = append(f.machines, &Machine{
		Label:    s.Label,
		Platform: s.Platform,
		File:     filepath.ToSlash(file),
		Time:     s.Time,
		Commit:   s.Commit,
		Dirty:    s.Dirty,
		snapshot: s,
	})
}

// Compare compares the machines, and can be called only once.
// It fails if there is nothing to compare, since an empty report would look like agreement.
func (f *Fleet) Compare() (*Report, error) {
	if len(f.machines) < 2 {
		return nil, errors.New("there is only one snapshot, and a comparison takes two or more")
	}
	makeLabelsUnique(f.machines)
	viewsByRoot := map[string]views{}
	shared := false
	for _, m := range f.machines {
		for i, r := range m.snapshot.Roots {
			viewsByRoot[r.Path] = append(viewsByRoot[r.Path], view{machine: m, root: &m.snapshot.Roots[i]})
			shared = shared || len(viewsByRoot[r.Path]) > 1
		}
	}
	if !shared {
		return nil, errors.New("the snapshots have no root in common: " +
			"take them of one repository, and outside git from its top folder")
	}
	c := newComparison(f.machines)
	for _, path := range slices.Sorted(maps.Keys(viewsByRoot)) {
		c.compareRoot(viewsByRoot[path])
	}
	return c.finish(), nil
}

// makeLabelsUnique adds a suffix in brackets to each label that several machines share, since a report names machines
// by their labels.
func makeLabelsUnique(machines []*Machine) {
	for {
		groups := text.GroupBy(machines, func(m *Machine) string { return m.Label })
		if len(groups) == len(machines) {
			return
		}
		for _, sameLabel := range groups {
			if len(sameLabel) > 1 {
				for i, suffix := range labelSuffixes(sameLabel) {
					sameLabel[i].Label += " (" + suffix + ")"
				}
			}
		}
	}
}

// labelSuffixes returns a different suffix for each machine. It uses the first of these that tells them all apart: the
// platform, the snapshot's file name, its path, or a number.
func labelSuffixes(sameLabel []*Machine) []string {
	var platforms, names, files, numbers []string
	for i, m := range sameLabel {
		platforms = append(platforms, m.Platform)
		names = append(names, filepath.Base(m.File))
		files = append(files, m.File)
		numbers = append(numbers, strconv.Itoa(i+1))
	}
	for _, candidates := range [][]string{platforms, names, files} {
		if len(text.Distinct(candidates)) == len(sameLabel) {
			return candidates
		}
	}
	return numbers
}

// warnings lists the reasons why the comparison may mislead, such as machines that have different code to begin with.
func warnings(machines []*Machine) []string {
	var sentences, dirty, unknown, commits []string
	for _, group := range text.GroupBy(machines, func(m *Machine) string { return m.Commit }) {
		if group[0].Commit == "" {
			unknown = labels(group)
		} else {
			commits = append(commits, fmt.Sprintf("%s (%s)", abridge(group[0].Commit), text.Some(labels(group), 2)))
		}
	}
	for _, m := range machines {
		if m.Dirty {
			dirty = append(dirty, m.Label)
		}
	}
	if len(commits) > 1 {
		const lead = "the snapshots are of different commits, which may be why they differ: "
		sentences = append(sentences, lead+text.Some(commits, fewNames))
	}
	if len(commits) > 0 && len(unknown) > 0 {
		names := text.Some(unknown, fewNames)
		sentences = append(sentences, "no commit is recorded for "+names+", which may have other code")
	}
	if len(dirty) > 0 {
		sentences = append(sentences, "there are uncommitted changes on "+text.Some(dirty, fewNames))
	}
	for _, group := range text.GroupBy(machines, func(m *Machine) string { return m.File }) {
		if len(group) > 1 {
			sentences = append(sentences, group[0].File+" is given more than once, and is compared with itself")
		}
	}
	return sentences
}

func labels(machines []*Machine) []string {
	names := make([]string, len(machines))
	for i, m := range machines {
		names[i] = m.Label
	}
	return names
}
