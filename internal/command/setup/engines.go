package setup

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// choice is the engine that a root is run with, as far as the repository shows.
type choice struct {
	dir     string
	engine  lockfile.Engine
	version constraint.Version // zero if nothing tells
	origin  string             // where the version comes from
	unfit   string             // why the version that a pipeline installs was not taken
	wary    bool               // the root fails with the version that it would get, so it gets none
	managed bool               // a version file has the version, and lockaudit reads that file anyway
}

const fromPath = "this machine's PATH"

func (c choice) known() bool { return c.version != constraint.Version{} }

// chooseEngines prefers what the repository says to what this machine has installed, since CI has only the repository.
func chooseEngines(ws *workspace.Workspace, top string, roots []*facts.Root) []choice {
	pipelines := pipeline.ReadInstalls(ws.Tree, top)
	undecided := !slices.ContainsFunc(roots, func(r *facts.Root) bool { return r.Engine.Told || r.Lock.File != nil })
	choices := make([]choice, len(roots))
	for i, r := range roots {
		engine := r.Engine.Name
		if undecided && r.Kind == facts.TerragruntUnit { // it was taken for whichever engine is installed here
			engine = cmp.Or(pipelines.OnlyEngine(), engine)
		}
		choices[i] = stated(r, engine, top, pipelines)
	}
	usual, count := commonest(choices, func(c choice) setting { return setting{c.engine, c.version} })
	for i, r := range roots {
		admits := r.RequiredVersion.Set().Admits
		switch c := &choices[i]; {
		case c.known():
		case usual.known() && 2*count > len(roots) && usual.engine == c.engine && admits(usual.version):
			c.version, c.origin = usual.version, "the other roots"
		case r.Engine.Source == facts.FromBinary && r.Engine.Name == c.engine &&
			len(pipelines.Of(c.engine).Versions()) == 0 && admits(r.Engine.Version):
			c.version, c.origin = r.Engine.Version, fromPath
		}
	}
	return choices
}

// withdraw takes the version from each root that it harms, and reports whether that has changed anything.
func withdraw(choices []choice, harmed map[string]bool) (changed bool) {
	for i, c := range choices {
		if harmed[c.dir] && !c.wary {
			choices[i], changed = choice{dir: c.dir, engine: c.engine, unfit: c.unfit, wary: true}, true
		}
	}
	return changed
}

func withoutVersions(choices []choice) (bare []choice) {
	for _, c := range choices {
		bare = append(bare, choice{dir: c.dir, engine: c.engine})
	}
	return bare
}

// stated returns the version that a flag or the repository names for a root.
func stated(r *facts.Root, engine lockfile.Engine, top string, pipelines pipeline.Installs) choice {
	required := r.RequiredVersion.Set()
	c := choice{dir: r.Dir, engine: engine}
	named := pipelines.For(r.Dir).Of(engine).Versions()
	inCI := slices.IndexFunc(named, func(in pipeline.Install) bool { return required.Admits(in.Version) })
	only, exact := required.Range().Single()
	switch {
	case r.Engine.Source == facts.FromFlag:
		c.version, c.origin = r.Engine.Version, "--engine-version"
	case r.Engine.Source == facts.FromVersionFile && r.Engine.Name == engine:
		c.version, c.origin, c.managed = r.Engine.Version, workspace.Rel(top, r.VersionFile.Pos.Filename), true
	case inCI >= 0:
		c.version, c.origin = named[inCI].Version, workspace.Rel(top, named[inCI].Pos.Filename)
	case exact:
		c.version, _ = constraint.ParseVersion(only) // a range spells only valid versions
		c.origin = "required_version"
	case len(named) > 0:
		c.unfit = fmt.Sprintf("required_version in %s excludes the %s of %s",
			r.Path(), named[0].Version, workspace.Rel(top, named[0].Pos.Filename))
	}
	return c
}

// commonest returns the first of the items that share the most frequent key, and how many do.
func commonest[T any, K comparable](items []T, key func(T) K) (first T, most int) {
	counts := map[K]int{}
	for _, item := range items {
		counts[key(item)]++
	}
	for _, item := range items {
		if n := counts[key(item)]; n > most {
			first, most = item, n
		}
	}
	return first, most
}

// setting is the keys engine and engine_version. A zero field is not written.
type setting struct {
	engine  lockfile.Engine
	version constraint.Version
}

// engines is how the config file says which engine each root has: one setting for most roots, and blocks for the
// others.
type engines struct {
	usual  choice
	blocks []block
}

type block struct {
	dir   string // from the top
	below bool   // it is for the roots below that folder too
	setting
	origin string
}

func arrange(top string, choices []choice) engines {
	engine, _ := commonest(choices, func(c choice) lockfile.Engine { return c.engine })
	candidates := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool {
		return c.engine != engine.engine || !c.known()
	})
	e := engines{usual: engine}
	if len(candidates) > 0 {
		e.usual, _ = commonest(candidates, choice.written)
	}
	// A root of which nothing tells gets the version at the top, so there is none if such a root fails with it.
	if slices.ContainsFunc(choices, func(c choice) bool { return c.wary && c.engine == e.usual.engine }) {
		e.usual = choice{engine: e.usual.engine}
	}
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.unfit != "" }); i >= 0 {
		e.usual.unfit = choices[i].unfit
	}
	// A folder takes one block where all the roots in it need the same.
	needs, holds := map[string]map[setting]bool{}, map[string]int{}
	for _, c := range choices {
		for dir := range workspace.Upward(c.dir, top) {
			if needs[dir] == nil {
				needs[dir] = map[setting]bool{}
			}
			needs[dir][e.need(c)] = true
			holds[dir]++
		}
	}
	for _, c := range choices {
		widest := c.dir
		for dir := path.Dir(c.dir); dir != top && len(needs[dir]) == 1; dir = path.Dir(dir) {
			if holds[dir] > holds[widest] {
				widest = dir
			}
		}
		b := block{workspace.Rel(top, widest), holds[widest] > 1 && len(needs[widest]) == 1, e.need(c), c.origin}
		covered := func(other block) bool { return other.below && workspace.Within(other.dir, b.dir) }
		if b.setting != (setting{}) && !slices.ContainsFunc(e.blocks, covered) {
			e.blocks = append(e.blocks, b)
		}
	}
	return e
}

// written returns the keys that say a choice. They leave out a version that a version file has, since a copy would go
// stale.
func (c choice) written() setting {
	if c.managed {
		return setting{engine: c.engine}
	}
	return setting{c.engine, c.version}
}

// need returns what a block must say for a root, which is nothing if the top level says it.
func (e engines) need(c choice) setting {
	switch top := e.usual.written(); {
	case c.engine != top.engine:
		return c.written()
	case top.version == constraint.Version{}:
		return setting{version: c.written().version}
	case c.version != top.version:
		return setting{version: c.version} // even from a version file, which the key at the top would override
	}
	return setting{}
}
