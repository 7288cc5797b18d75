package gather

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// This file lets a command read paths in several repositories, each by its own config file.

// Gatherers has a gatherer for each config file that the paths of a request lead to. There is at least one.
type Gatherers []*Gatherer

// OpenEach is [Open] for a command that can join the answers for several repositories.
// The caller must call [Gatherers.Close].
func OpenEach(ctx context.Context, opts Options) (Gatherers, error) {
	ws, err := opts.openWorkspace(ctx, workspace.DiskOf(opts.WorkDir))
	if err != nil {
		return nil, err
	}
	groups := opts.groupPaths(ws)
	var all Gatherers
	for i, group := range groups {
		g, err := open(ctx, ws, opts.withPaths(group))
		if err != nil {
			all.Close()
			return nil, err
		}
		others := slices.Concat(groups[:i], groups[i+1:])
		all = append(all, g.leavingOut(nestedIn(group, slices.Concat(others...))))
	}
	return all.withoutEmpty(), nil
}

// Close closes the connections to registries.
func (gs Gatherers) Close() {
	for _, g := range gs {
		g.Close()
	}
}

// Roots is [Gatherer.Roots] for all the repositories. It also returns the gatherer that has read each root.
func (gs Gatherers) Roots(ctx context.Context) (all []*facts.Root, readBy map[*facts.Root]*Gatherer, err error) {
	readBy = map[*facts.Root]*Gatherer{}
	for _, g := range gs {
		roots, err := g.Roots(ctx)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range roots {
			readBy[r] = g
		}
		all = append(all, roots...)
	}
	return all, readBy, nil
}

// Facts returns the run that gather makes for each repository.
func (gs Gatherers) Facts(
	ctx context.Context, gather func(context.Context, *Gatherer) (*facts.Run, error),
) (runs []*facts.Run, err error) {
	runs = make([]*facts.Run, len(gs))
	for i, g := range gs {
		runs[i], err = gather(ctx, g)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// withoutEmpty closes and drops the gatherers whose paths stand for nothing, which is a mistake only if all do.
func (gs Gatherers) withoutEmpty() Gatherers {
	if len(gs) == 1 {
		return gs
	}
	var kept, empty Gatherers
	for i, g := range gs {
		if isLastChance := len(kept) == 0 && i == len(gs)-1; isLastChance || !g.Scope.isEmpty() {
			kept = append(kept, g)
		} else {
			empty = append(empty, g)
		}
	}
	empty.Close()
	return kept
}

// isEmpty reports whether the paths are sound, and stand for no root and no library.
func (s *Scope) isEmpty() bool {
	entries, err := s.finder.Choose(s.request, func(req discover.Request, given string) (discover.Pick, error) {
		p, err := s.finder.Pick(req, given)
		p.MayBeEmpty = true
		return p, err
	})
	return err == nil && len(entries) == 0
}

// leavingOut returns a gatherer that finds no root below some folders.
func (g *Gatherer) leavingOut(dirs []string) *Gatherer {
	if len(dirs) == 0 {
		return g
	}
	return g.With(Overrides{Discovery: func(s *discover.Settings) {
		s.Excludes = func(name string) bool {
			holdsName := func(dir string) bool { return workspace.Within(dir, name) }
			return g.Config.Excludes(name) || slices.ContainsFunc(dirs, holdsName)
		}
	}})
}

// givenPath is one path of a request.
type givenPath struct {
	written string // as the user wrote it
	name    string // in the workspace
	top     string // of the repository whose settings apply to it
	config  string // the nearest config file, or ""
}

// groupPaths divides the paths of the request by the config file that they are read with, in the order of their
// repositories. The first path of each group leads to that file, which is the nearest from the first path that was
// given in that repository.
func (o Options) groupPaths(ws *workspace.Workspace) [][]givenPath {
	var paths []givenPath
	for _, written := range o.Given() {
		name := ws.Nearest(written)
		paths = append(paths, givenPath{written, name, ws.Top(name), config.Nearest(ws, name)})
	}
	if o.ConfigFile != "" {
		return [][]givenPath{paths}
	}
	// A submodule with no config file belongs to the repository around it, as it does when that one is searched.
	var own, adopted []givenPath
	for _, p := range paths {
		outer := enclosingTop(p, paths)
		if p.config != "" || outer == "" {
			own = append(own, p)
			continue
		}
		p.top = outer
		adopted = append(adopted, p)
	}
	repositories := text.GroupBy(append(own, adopted...), func(p givenPath) string { return p.top })
	var groups [][]givenPath
	for _, alike := range text.GroupBy(repositories, func(paths []givenPath) string { return paths[0].config }) {
		groups = append(groups, slices.Concat(alike...))
	}
	slices.SortFunc(groups, func(a, b []givenPath) int { return cmp.Compare(a[0].top, b[0].top) })
	return groups
}

// enclosingTop returns the innermost top around the repository of p that some path has a config file in, or "".
func enclosingTop(p givenPath, paths []givenPath) (top string) {
	for _, other := range paths {
		if other.config != "" && other.top != p.top && workspace.Within(other.top, p.top) && len(other.top) > len(top) {
			top = other.top
		}
	}
	return top
}

// nestedIn returns those of the other paths that a search of a group's paths would find a second time.
func nestedIn(group, others []givenPath) (names []string) {
	for _, other := range others {
		if slices.ContainsFunc(group, func(p givenPath) bool { return workspace.Within(p.name, other.name) }) {
			names = append(names, other.name)
		}
	}
	return names
}

// withPaths returns the options for one group of the paths. Where none were given, they stay as they are.
func (o Options) withPaths(group []givenPath) Options {
	written := make([]string, len(group))
	for i, p := range group {
		written[i] = p.written
	}
	switch {
	case len(o.Roots) > 0:
		o.Roots = written
	case len(o.Paths) > 0:
		o.Paths = written
	}
	return o
}

// inOneGroup returns the options for a command that reads one config file, and fails if the paths lead to several.
func (o Options) inOneGroup(ws *workspace.Workspace) (Options, error) {
	groups := o.groupPaths(ws)
	if len(groups) > 1 {
		const message = "%s and %s are in repositories with different settings: run this command for each by itself"
		return o, fmt.Errorf(message, groups[0][0].written, groups[1][0].written)
	}
	return o.withPaths(groups[0]), nil
}
