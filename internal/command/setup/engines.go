package setup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// engineChoice is the engine and version that a root is run with, as far as the repository shows.
type engineChoice struct {
	dir      string
	engine   lockfile.Engine
	version  constraint.Version // zero if nothing shows it
	origin   string             // where the version comes from, in words that follow "from"
	conflict string             // why the version that a pipeline installs was not taken

	fromVersionFile bool // lockaudit reads that file anyway, so the config file need not repeat the version
	fromBinary      bool // the version is that of the binary on this machine, and CI may have another
	versionDropped  bool // the root fails with the version that it would get, so it gets none
}

func (c engineChoice) hasVersion() bool { return c.version != constraint.Version{} }

// chooseEngines returns the engine and version for each root, in the order of the roots. It prefers what the repository
// says to what this machine has installed, since CI has only the repository.
func chooseEngines(ws *workspace.Workspace, top string, roots []*facts.Root) []engineChoice {
	pipelines := pipeline.ReadInstalls(ws.Tree, top)
	showsEngine := func(r *facts.Root) bool { return r.Engine.Explicit || r.Lock.File != nil }
	engineShown := slices.ContainsFunc(roots, showsEngine)
	choices := make([]engineChoice, len(roots))
	for i, r := range roots {
		engine := r.Engine.Name
		if !engineShown && r.Kind == facts.TerragruntUnit { // it was taken for whichever engine is installed here
			engine = cmp.Or(pipelines.OnlyEngine(), engine)
		}
		choices[i] = statedVersion(r, engine, top, pipelines)
	}
	common, count := mostCommon(choices, func(c engineChoice) engineKeys { return engineKeys{c.engine, c.version} })
	hasMajority := common.hasVersion() && 2*count > len(roots)
	for i, r := range roots {
		c := &choices[i]
		required := r.RequiredVersion.Set()
		installedHere := r.Engine.Source == facts.FromBinary && r.Engine.Name == c.engine
		switch {
		case c.hasVersion():
		case hasMajority && common.engine == c.engine && required.Admits(common.version):
			c.version, c.origin = common.version, "the other roots"
		case installedHere && len(pipelines.Of(c.engine).Versions()) == 0 && required.Admits(r.Engine.Version):
			c.version, c.origin = r.Engine.Version, "this machine's PATH"
			c.fromBinary = true
		}
	}
	return choices
}

// statedVersion returns the choice with the version that a flag or the repository names for a root, if any does.
// The flag comes first, then a version file, then a pipeline, and last a required_version that admits one version.
func statedVersion(r *facts.Root, engine lockfile.Engine, top string, pipelines pipeline.Installs) engineChoice {
	required := r.RequiredVersion.Set()
	c := engineChoice{dir: r.Dir, engine: engine}
	installs := pipelines.For(r.Dir).Of(engine).Versions()
	admitted := slices.IndexFunc(installs, func(in pipeline.Install) bool { return required.Admits(in.Version) })
	only, exact := required.Range().Single()
	switch {
	case r.Engine.Source == facts.FromFlag:
		c.version, c.origin = r.Engine.Version, "--engine-version"
	case r.Engine.Source == facts.FromVersionFile && r.Engine.Name == engine:
		c.version, c.origin = r.Engine.Version, workspace.Rel(top, r.VersionFile.Pos.Filename)
		c.fromVersionFile = true
	case admitted >= 0:
		c.version, c.origin = installs[admitted].Version, workspace.Rel(top, installs[admitted].Pos.Filename)
	case exact:
		c.version, _ = constraint.ParseVersion(only) // a range spells only valid versions
		c.origin = "required_version"
	case len(installs) > 0:
		c.conflict = fmt.Sprintf("required_version in %s excludes the %s of %s",
			r.Path(), installs[0].Version, workspace.Rel(top, installs[0].Pos.Filename))
	}
	return c
}

// dropVersions returns the choices with no version for the roots in the failing folders.
func dropVersions(choices []engineChoice, failing map[string]bool) []engineChoice {
	choices = slices.Clone(choices)
	for i, c := range choices {
		if failing[c.dir] {
			choices[i] = engineChoice{dir: c.dir, engine: c.engine, conflict: c.conflict, versionDropped: true}
		}
	}
	return choices
}

// enginesOnly returns the choices with their engines, and nothing about versions.
func enginesOnly(choices []engineChoice) (bare []engineChoice) {
	for _, c := range choices {
		bare = append(bare, engineChoice{dir: c.dir, engine: c.engine})
	}
	return bare
}

// mostCommon returns the first of the items that share the most frequent key, and how many share it.
func mostCommon[T any, K comparable](items []T, key func(T) K) (first T, most int) {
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
