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
	"github.com/lockaudit/lockaudit/internal/render/screen"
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
	tellApart(f.machines)
	sightings, shared := map[string]views{}, false
	for _, m := range f.machines {
		for i, r := range m.snapshot.Roots {
			sightings[r.Path] = append(sightings[r.Path], view{machine: m, root: &m.snapshot.Roots[i]})
			shared = shared || len(sightings[r.Path]) > 1
		}
	}
	if !shared {
		return nil, errors.New(
			"the snapshots have no root in common: take them of one repository, and outside git from its top folder")
	}
	c := newComparison(f.machines)
	for _, path := range slices.Sorted(maps.Keys(sightings)) {
		c.compareRoot(sightings[path])
	}
	return c.finish(), nil
}

// tellApart makes the labels unique. Machines that share a label get their platform added to it, or else their file, or
// else a number.
func tellApart(machines []*Machine) {
	for {
		camps := screen.GroupBy(machines, func(m *Machine) string { return m.Label })
		if len(camps) == len(machines) {
			return
		}
		for _, namesakes := range camps {
			if len(namesakes) > 1 {
				for i, mark := range marks(namesakes) {
					namesakes[i].Label += " (" + mark + ")"
				}
			}
		}
	}
}

func marks(namesakes []*Machine) []string {
	var platforms, names, files, numbers []string
	for i, m := range namesakes {
		platforms, names = append(platforms, m.Platform), append(names, filepath.Base(m.File))
		files, numbers = append(files, m.File), append(numbers, strconv.Itoa(i+1))
	}
	for _, candidates := range [][]string{platforms, names, files} {
		if len(text.Distinct(candidates)) == len(namesakes) {
			return candidates
		}
	}
	return numbers
}

// warnings lists the reasons to doubt the comparison, such as machines that have different code to begin with.
func warnings(machines []*Machine) []string {
	var said, dirty, unknown, commits []string
	for _, camp := range screen.GroupBy(machines, func(m *Machine) string { return m.Commit }) {
		if camp[0].Commit == "" {
			unknown = labels(camp)
		} else {
			commits = append(commits, fmt.Sprintf("%s (%s)", abridge(camp[0].Commit), text.Some(labels(camp), 2)))
		}
	}
	for _, m := range machines {
		if m.Dirty {
			dirty = append(dirty, m.Label)
		}
	}
	if len(commits) > 1 {
		said = append(said,
			"the snapshots are of different commits, which may be why they differ: "+text.Some(commits, fewNames))
	}
	if len(commits) > 0 && len(unknown) > 0 {
		said = append(said, "no commit is recorded for "+text.Some(unknown, fewNames)+", which may have other code")
	}
	if len(dirty) > 0 {
		said = append(said, "there are uncommitted changes on "+text.Some(dirty, fewNames))
	}
	for _, camp := range screen.GroupBy(machines, func(m *Machine) string { return m.File }) {
		if len(camp) > 1 {
			said = append(said, camp[0].File+" is given more than once, and is compared with itself")
		}
	}
	return said
}

func labels(machines []*Machine) []string {
	names := make([]string, len(machines))
	for i, m := range machines {
		names[i] = m.Label
	}
	return names
}
