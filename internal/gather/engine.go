package gather

import (
	"cmp"
	"context"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/lockfile"
)

// clues returns what may tell an entry's engine. flagged is the engine that a flag names, or "".
func (g *Gatherer) clues(e discover.Entry, flagged lockfile.Engine) probe.Evidence {
	repo := g.Finder.Repository(e.Dir)
	return probe.Evidence{
		Dir: e.Dir, Top: repo.Top, Unit: e.Kind == facts.TerragruntUnit,
		Named:    cmp.Or(e.Kind.Engine, flagged, g.config.For(e.Dir).Engine, e.Engine),
		Writer:   func() lockfile.Engine { return g.locks.writer(e.Dir) },
		Tofu:     func() bool { return g.Finder.LeansToTofu(e.Folder) },
		Required: func() constraint.Set { return g.Finder.RequiredVersion(e) },
		Usual:    func() lockfile.Engine { return g.locks.usualWriter(repo) },
		// The version from the flag is left out here, since which engine it is about depends on all the roots of the
		// run.
		Version: func(engine lockfile.Engine) constraint.Version {
			key, _ := g.VersionKey(e.Dir, engine)
			return key.Version
		},
	}
}

// VersionKey returns the key of the config file that gives an engine's version for the root in dir, if there is one.
func (g *Gatherer) VersionKey(dir string, engine lockfile.Engine) (config.VersionKey, bool) {
	for _, key := range g.config.Versions(dir) {
		if key.Engine == engine ||
			key.Engine == "" && cmp.Or(g.engineOfKey(g.Finder.Repository(dir), key), engine) == engine {
			return key, true
		}
	}
	return config.VersionKey{}, false
}

// engineOfKey returns the engine that an engine_version key is about where no engine is named beside it, or "" if
// nothing tells. That is the one which most of the key's roots use. It asks the whole repository, so that it does not
// matter which roots are audited.
func (g *Gatherer) engineOfKey(repo *discover.Repository, key config.VersionKey) lockfile.Engine {
	return g.detector.Meant(repo.Top, key.Block, func() lockfile.Engine {
		covered := func(dir string) bool {
			keys := g.config.Versions(dir)
			return len(keys) > 0 && keys[0].Block == key.Block && !g.config.Excludes(dir)
		}
		votes := map[lockfile.Engine]int{}
		for _, dir := range repo.Dirs() {
			if writer := g.locks.writer(dir); writer != "" && covered(dir) {
				votes[cmp.Or(g.config.For(dir).Engine, writer)]++
			}
		}
		if len(votes) == 0 { // only without locks is the repository worth parsing for this
			for _, e := range repo.Entries() {
				if !e.Library && covered(e.Dir) {
					votes[g.detector.Shown(g.clues(e, ""))]++
				}
			}
		}
		return probe.EngineOf(key.Version, votes)
	})
}

// Flags returns the settings that the options give, which win over those of the config file.
func (g *Gatherer) Flags() config.Settings { return g.flags }

func (g *Gatherer) entryOf(r *facts.Root) discover.Entry {
	return discover.Entry{
		Folder: g.Finder.Folder(r.Dir), Library: r.Library, Kind: r.Kind, DataDir: r.DataDir, Engine: r.Engine.Name,
	}
}

// SwitchEngine reads a resolved root again, for another engine than its settings name.
func (g *Gatherer) SwitchEngine(ctx context.Context, r *facts.Root, engine lockfile.Engine) {
	r.Engine, r.VersionFile = g.detector.Detect(g.clues(g.entryOf(r), engine))
	r.Reported = nil
	g.consult(ctx, r, r)
	g.Graphs.Read(ctx, r)
}

// VersionFile returns the nearest version file above a root that names an engine, or nil.
func (g *Gatherer) VersionFile(r *facts.Root, engine lockfile.Engine) *facts.VersionFile {
	_, file := g.detector.Detect(g.clues(g.entryOf(r), engine))
	return file
}
