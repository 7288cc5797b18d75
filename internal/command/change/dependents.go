package change

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Dependents knows which roots of the repository read a file, whether or not the user has chosen them.
type Dependents struct {
	Chosen []*facts.Root // those that the command line asks for
	Others []*facts.Root // the rest, read with no download

	gatherer        *gather.Gatherer
	chosen          map[string]bool                  // by folder
	unselectable    map[string]bool                  // the folders that are excluded or are no roots
	readers         map[string][]reader              // by file
	partlySeen      []*facts.Root                    // those that may read more files than their graphs show
	held            map[string]bool                  // the paths of the roots that turned out unable to move
	possibleReaders *once.Map[string, []*facts.Root] // the results of possibleReadersOf, by file
}

// reader is a root that reads the lines of some file on one subject.
type reader struct {
	root    *facts.Root
	subject Subject
}

func newDependents(g *gather.Gatherer) *Dependents {
	return &Dependents{
		gatherer:        g,
		chosen:          map[string]bool{},
		unselectable:    map[string]bool{},
		readers:         map[string][]reader{},
		possibleReaders: new(once.Map[string, []*facts.Root]),
	}
}

// loadDependents reads every root of the repositories, and indexes them by the files that they read. It downloads
// modules only for the chosen roots, since of the others only their own files can be edited.
func loadDependents(ctx context.Context, g *gather.Gatherer, isAbout About) (*Dependents, error) {
	d := newDependents(g)
	chosen, err := readChosen(ctx, g, isAbout)
	if err != nil {
		return nil, err
	}
	var entries, locked []discover.Entry
	for _, top := range g.Request.Tops(g.Workspace) {
		repo := g.Finder.Repository(top)
		entries = append(entries, repo.AllEntries()...)
		locked = append(locked, repo.LockedModules()...)
		for _, e := range repo.AllEntries() {
			d.unselectable[e.Dir] = !repo.HasRoot(e.Dir)
		}
	}
	d.Chosen, err = withLockedModules(ctx, g, chosen, locked)
	if err != nil {
		return nil, err
	}
	for _, r := range d.Chosen {
		d.chosen[r.Dir] = true
	}
	entries = slices.DeleteFunc(entries, func(e discover.Entry) bool { return d.chosen[e.Dir] })
	d.Others, err = g.LoadOffline(ctx, entries)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Concat(d.Chosen, d.Others) {
		d.index(r)
	}
	return d, nil
}

// withLockedModules adds to the chosen roots those modules below the given paths that have a lock file of their own
// with which init passes. An upgrade has to keep those lock files working too.
func withLockedModules(
	ctx context.Context, g *gather.Gatherer, chosen []*facts.Root, locked []discover.Entry,
) ([]*facts.Root, error) {
	locked = slices.DeleteFunc(locked, func(e discover.Entry) bool { return !g.Scope.Searches(e.Dir) })
	modules, err := g.Load(ctx, locked)
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		if judge.Verdict(m) == report.Pass {
			m.Rerun = chosen[0].Rerun
			chosen = append(slices.DeleteFunc(chosen, func(r *facts.Root) bool { return r.Dir == m.Dir }), m)
		}
	}
	return chosen, nil
}

// index records the files from which a root reads its constraints, module calls, engine version and locks.
func (d *Dependents) index(r *facts.Root) {
	reads := func(file string, subject Subject) {
		file = d.followLinks(file)
		if known := d.readers[file]; len(known) == 0 || known[len(known)-1] != (reader{r, subject}) {
			d.readers[file] = append(known, reader{r, subject})
		}
	}
	eachDependencyLine(r, reads)
	for _, c := range r.RequiredVersion {
		reads(c.Pos.Filename, EngineSubject)
	}
	if r.VersionFile != nil {
		reads(r.VersionFile.Pos.Filename, SettingSubject(r, 0))
	}
	if key, set := d.gatherer.Engines.VersionKey(r.Dir, r.Engine.Name); set {
		reads(key.Pos.Filename, SettingSubject(r, key.Pos.Line))
	}
	if facts.MayHideCalls(r) {
		d.partlySeen = append(d.partlySeen, r)
	}
}

// eachDependencyLine calls visit for each file from which a root reads the version of a provider or a module.
func eachDependencyLine(r *facts.Root, visit func(file string, subject Subject)) {
	for _, p := range r.Providers {
		for _, c := range p.Constraints {
			visit(c.Pos.Filename, SubjectOf(dependency.OfProvider(r, p).Dependency))
		}
	}
	for _, call := range r.Calls {
		visit(call.Pos.Filename, CallSubject(call.Call))
		visit(call.Version.Pos.Filename, CallSubject(call.Call))
	}
	if !r.Library {
		visit(r.Lock.Name, LockSubject)
	}
}

// followLinks returns the name of a file with its links followed, since a version file may be a link.
func (d *Dependents) followLinks(file string) string {
	if target, err := d.gatherer.Workspace.Real(file); err == nil && file != "" {
		return target
	}
	return file
}

// Readers returns the roots, as they were before any edit, that read or may read the lines of a file on one subject.
// With no subject, it returns all that read the file.
func (d *Dependents) Readers(file string, subject Subject) []*facts.Root {
	file = d.followLinks(file)
	var roots []*facts.Root
	for _, line := range d.readers[file] {
		if subject == "" || line.subject == subject {
			roots = append(roots, line.root)
		}
	}
	if subject != LockSubject {
		roots = append(roots, d.possibleReadersOf(file)...)
	}
	return distinctRoots(roots)
}

// possibleReadersOf returns the roots that were only partly seen, and whose calls may lead to a file as
// far as discovery can tell.
func (d *Dependents) possibleReadersOf(file string) []*facts.Root {
	if len(d.partlySeen) == 0 {
		return nil
	}
	return d.possibleReaders.Get(file, func() []*facts.Root {
		reaching, _ := d.gatherer.Finder.Search(file) // only the search of a folder can fail
		reaches := map[string]bool{}
		for _, e := range reaching {
			reaches[e.Dir] = true
		}
		return slices.DeleteFunc(slices.Clone(d.partlySeen), func(r *facts.Root) bool { return !reaches[r.Dir] })
	})
}

// MayHaveAbsentReaders reports whether a file that a root reads may also be read by roots which a
// sparse checkout leaves out.
func (d *Dependents) MayHaveAbsentReaders(r *facts.Root, file string) bool {
	return path.Dir(file) != r.Dir && len(d.gatherer.Finder.Repository(file).AbsentDirs()) > 0
}

// IsChosen reports whether the user has chosen a root.
func (d *Dependents) IsChosen(r *facts.Root) bool { return d.chosen[r.Dir] }

// IsHeld reports whether a root is left out because it cannot move.
func (d *Dependents) IsHeld(r *facts.Root) bool { return len(d.held) > 0 && d.held[r.Path()] }

// holding returns a copy in which the roots with some paths are left out.
func (d *Dependents) holding(paths map[string]bool) *Dependents {
	some := *d
	some.held, some.chosen, some.Chosen, some.Others = maps.Clone(paths), map[string]bool{}, nil, slices.Clone(d.Others)
	for _, r := range d.Chosen {
		if some.IsHeld(r) {
			some.Others = append(some.Others, r)
		} else {
			some.Chosen, some.chosen[r.Dir] = append(some.Chosen, r), true
		}
	}
	return &some
}

// LeftOut returns those of some roots that the user could have chosen and has not, and those that are held. Libraries
// and excluded roots cannot be chosen, so they move with the rest.
func (d *Dependents) LeftOut(roots []*facts.Root) []*facts.Root {
	return slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool {
		return !d.IsHeld(r) && (d.chosen[r.Dir] || d.unselectable[r.Dir] || r.Library)
	})
}

// UnselectableReaders returns the libraries and the excluded roots that read a call, and so move with it.
func (d *Dependents) UnselectableReaders(call *modules.Call) []*facts.Root {
	_, at := facts.Selector(call)
	return slices.DeleteFunc(d.Readers(at.Filename, CallSubject(call)), func(r *facts.Root) bool {
		return d.chosen[r.Dir] || !d.unselectable[r.Dir]
	})
}

// AllLeftOut returns every root that the user could have chosen and has not, but for some exceptions.
func (d *Dependents) AllLeftOut(more []*facts.Root) []*facts.Root {
	return slices.DeleteFunc(d.LeftOut(d.Others), func(r *facts.Root) bool { return slices.Contains(more, r) })
}

// distinctRoots removes from a list each root whose folder has come before.
func distinctRoots(roots []*facts.Root) []*facts.Root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *facts.Root) bool {
		again := seen[r.Dir]
		seen[r.Dir] = true
		return again
	})
}
