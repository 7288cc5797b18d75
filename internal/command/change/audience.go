package change

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Dependents knows which roots of the repository read a line, whether or not the user has chosen them.
type Dependents struct {
	Chosen []*facts.Root
	Others []*facts.Root // read with no download

	gatherer        *gather.Gatherer
	chosen          map[string]bool     // by folder
	unselectable    map[string]bool     // the folders that the user cannot choose, since they are excluded or no roots
	readers         map[string][]reader // by file
	partlySeen      []*facts.Root       // those that may read more files than their graphs show
	possibleReaders map[string][]*facts.Root
}

// Subject is what a line is about.
type Subject string

// The subjects that have no name of their own.
const (
	EngineSubject Subject = "the engine"
	LockSubject   Subject = "the lock"
)

// SubjectOf returns the subject of a constraint on a provider or on the engine. Both engines read the same
// required_version.
func SubjectOf(d dependency.Dependency) Subject {
	if d.Kind == dependency.Engine {
		return EngineSubject
	}
	return Subject(d.Name)
}

// CallSubject returns the subject of a call's source and version.
func CallSubject(call *modules.Call) Subject { return Subject(call.Name) }

type reader struct {
	root    *facts.Root
	subject Subject
}

// loadDependents reads the other roots with no download, since only their own files can be edited.
func loadDependents(ctx context.Context, g *gather.Gatherer) (*Dependents, error) {
	a := &Dependents{
		gatherer: g, chosen: map[string]bool{}, unselectable: map[string]bool{},
		readers: map[string][]reader{}, possibleReaders: map[string][]*facts.Root{},
	}
	chosen, err := g.Roots(ctx)
	if err != nil {
		return nil, err
	}
	var entries, locked []discover.Entry
	for _, top := range g.Request.Tops(g.Workspace) {
		repo := g.Finder.Repository(top)
		entries, locked = append(entries, repo.Everything()...), append(locked, repo.LockedModules()...)
		for _, e := range repo.Everything() {
			a.unselectable[e.Dir] = !repo.HasRoot(e.Dir)
		}
	}
	a.Chosen, err = withLockedModules(ctx, g, chosen, locked)
	if err != nil {
		return nil, err
	}
	for _, r := range a.Chosen {
		a.chosen[r.Dir] = true
	}
	a.Others, err = g.LoadOffline(ctx, slices.DeleteFunc(entries, func(e discover.Entry) bool { return a.chosen[e.Dir] }))
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Concat(a.Chosen, a.Others) {
		a.index(r)
	}
	return a, nil
}

// withLockedModules adds to the chosen roots the modules below the given paths in which init passes with a lock file of
// their own.
func withLockedModules(
	ctx context.Context, g *gather.Gatherer, chosen []*facts.Root, locked []discover.Entry,
) ([]*facts.Root, error) {
	modules, err := g.Load(ctx, slices.DeleteFunc(locked, func(e discover.Entry) bool { return !g.Scope.Searches(e.Dir) }))
	if err != nil {
		return nil, err
	}
	for _, m := range modules {
		if judge.Predict(m) == report.Pass {
			m.Rerun = chosen[0].Rerun
			chosen = append(slices.DeleteFunc(chosen, func(r *facts.Root) bool { return r.Dir == m.Dir }), m)
		}
	}
	return chosen, nil
}

func (a *Dependents) index(r *facts.Root) {
	reads := func(file string, subject Subject) {
		file = a.followLinks(file)
		if known := a.readers[file]; len(known) == 0 || known[len(known)-1] != (reader{r, subject}) {
			a.readers[file] = append(known, reader{r, subject})
		}
	}
	for _, p := range r.Providers {
		for _, d := range p.Constraints {
			reads(d.Pos.Filename, SubjectOf(dependency.OfProvider(r, p).Dependency))
		}
	}
	for _, d := range r.RequiredVersion {
		reads(d.Pos.Filename, EngineSubject)
	}
	for _, call := range r.Calls {
		reads(call.Pos.Filename, CallSubject(call.Call))
		reads(call.Version.Pos.Filename, CallSubject(call.Call))
	}
	if r.VersionFile != nil {
		reads(r.VersionFile.Pos.Filename, SettingSubject(r, 0))
	}
	if key, set := a.gatherer.Engines.VersionKey(r.Dir, r.Engine.Name); set {
		reads(key.Pos.Filename, SettingSubject(r, key.Pos.Line))
	}
	if !r.Library {
		reads(r.Lock.Name, LockSubject)
	}
	if facts.MayHideCalls(r) {
		a.partlySeen = append(a.partlySeen, r)
	}
}

// followLinks follows the links to a file, since a version file may be one.
func (a *Dependents) followLinks(file string) string {
	if target, err := a.gatherer.Workspace.Real(file); err == nil && file != "" {
		return target
	}
	return file
}

// Readers returns the roots, as they were before any edit, that read or may read the lines of a file on one subject.
// With no subject, it returns all that read the file.
func (a *Dependents) Readers(file string, subject Subject) []*facts.Root {
	file = a.followLinks(file)
	var roots []*facts.Root
	for _, line := range a.readers[file] {
		if subject == "" || line.subject == subject {
			roots = append(roots, line.root)
		}
	}
	if subject != LockSubject {
		roots = append(roots, a.possibleReadersOf(file)...)
	}
	return distinctRoots(roots)
}

// possibleReadersOf returns the roots that were only partly seen, and that discovery finds a way from to a file.
func (a *Dependents) possibleReadersOf(file string) []*facts.Root {
	if _, known := a.possibleReaders[file]; !known && len(a.partlySeen) > 0 {
		reaching, _ := a.gatherer.Finder.Search(file) // only the search of a folder can fail
		a.possibleReaders[file] = slices.DeleteFunc(slices.Clone(a.partlySeen), func(r *facts.Root) bool {
			return !slices.ContainsFunc(reaching, func(e discover.Entry) bool { return e.Dir == r.Dir })
		})
	}
	return a.possibleReaders[file]
}

// MayHaveAbsentReaders reports whether a file that a root reads may also be read by roots which a sparse checkout leaves out.
func (a *Dependents) MayHaveAbsentReaders(r *facts.Root, file string) bool {
	return path.Dir(file) != r.Dir && len(a.gatherer.Finder.Repository(file).Hidden()) > 0
}

// IsChosen reports whether the user has chosen a root.
func (a *Dependents) IsChosen(r *facts.Root) bool { return a.chosen[r.Dir] }

// LeftOut returns those of some roots that the user could have chosen, and has not.
// A library runs nothing, and an excluded root cannot be chosen, so those move with the rest, and the account names
// them.
func (a *Dependents) LeftOut(roots []*facts.Root) []*facts.Root {
	return slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool {
		return a.chosen[r.Dir] || a.unselectable[r.Dir] || r.Library
	})
}

// UnselectableReaders returns the libraries and the excluded roots that share a call.
func (a *Dependents) UnselectableReaders(call *modules.Call) []*facts.Root {
	_, at := dependency.Selector(call)
	return slices.DeleteFunc(a.Readers(at.Filename, CallSubject(call)), func(r *facts.Root) bool {
		return a.chosen[r.Dir] || !a.unselectable[r.Dir]
	})
}

// AllLeftOut returns the roots that are neither chosen nor among some more.
func (a *Dependents) AllLeftOut(more []*facts.Root) []*facts.Root {
	return slices.DeleteFunc(a.LeftOut(a.Others), func(r *facts.Root) bool { return slices.Contains(more, r) })
}

func distinctRoots(roots []*facts.Root) []*facts.Root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *facts.Root) bool {
		again := seen[r.Dir]
		seen[r.Dir] = true
		return again
	})
}
