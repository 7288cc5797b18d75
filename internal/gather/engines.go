package gather

import (
	"cmp"
	"context"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Engines tells which engine each root is run with, and in which version.
type Engines struct {
	// Probe is the usual way to ask a root's binary for its version. It keeps the answers in the cache.
	Probe probe.Func

	ws             *workspace.Workspace
	config         *config.Config
	finder         *discover.Finder
	locks          *Locks
	detector       *probe.Detector
	hasVersionFlag bool // the options name the version, so no binary is run

	dirsByBlock    once.Map[*discover.Repository, map[int][]string] // see [byVersionBlock]
	entriesByBlock once.Map[*discover.Repository, map[int][]discover.Entry]
}

func newEngines(run *Run, v view, finder *discover.Finder, locks *Locks) *Engines {
	e := &Engines{
		ws:             v.ws,
		config:         v.config,
		finder:         finder,
		locks:          locks,
		detector:       probe.NewDetector(v.ws.Tree, finder.LeadsToPrivate),
		hasVersionFlag: run.opts.EngineVersion != "",
	}
	e.Probe = e.ProbeWith(run.opts.Cache)
	return e
}

// ProbeWith returns a function that asks binaries for their versions, and caches the answers in dir unless that is "".
// The function runs no binary if the options name the engine's version.
func (e *Engines) ProbeWith(dir cache.Dir) probe.Func {
	if e.hasVersionFlag {
		return probe.None
	}
	return probe.NewProber(e.ws, dir).Probe
}

// WithEngine returns a root's setup as it is with another engine than its settings name.
// It runs that engine's binary to get the version.
func (e *Engines) WithEngine(ctx context.Context, s facts.Setup, engine lockfile.Engine) facts.Setup {
	s.Engine, s.VersionFile = e.detect(entryOf(e.finder, s), engine)
	s.Engine.Overrules, s.Reported = true, nil
	return e.Probe(ctx, s, s.Dir)
}

// VersionFile returns the nearest version file above a root that names an engine, or nil.
func (e *Engines) VersionFile(s facts.Setup, engine lockfile.Engine) *facts.VersionFile {
	_, file := e.detect(entryOf(e.finder, s), engine)
	return file
}

// VersionKey returns the key of the config file that gives an engine's version for the root in dir, if there is one.
func (e *Engines) VersionKey(dir string, engine lockfile.Engine) (config.VersionKey, bool) {
	for _, key := range e.config.Versions(dir) {
		meant := key.Engine
		if meant == "" {
			meant = cmp.Or(e.engineOfKey(e.finder.Repository(dir), key), engine)
		}
		if meant == engine {
			return key, true
		}
	}
	return config.VersionKey{}, false
}

// detect returns an entry's engine and its version file, and runs no binary.
// flagged is the engine that a flag names, or "".
func (e *Engines) detect(entry discover.Entry, flagged lockfile.Engine) (facts.Engine, *facts.VersionFile) {
	engine, file := e.detector.Detect(e.evidence(entry, flagged))
	if engine.Name == flagged {
		engine.Overrules = cmp.Or(e.config.For(entry.Dir).Engine, flagged) != flagged
	}
	return engine, file
}

// shownEngine returns the engine that the settings or the files show for an entry, or "" where detect takes a default.
func (e *Engines) shownEngine(entry discover.Entry, flagged lockfile.Engine) lockfile.Engine {
	return e.detector.Indicated(e.evidence(entry, flagged))
}

// evidence collects what may tell an entry's engine. It leaves out the version from the flag, since which engine that
// is about depends on all the roots of the run.
func (e *Engines) evidence(entry discover.Entry, flagged lockfile.Engine) probe.Evidence {
	repo := e.finder.Repository(entry.Dir)
	return probe.Evidence{
		Dir:      entry.Dir,
		Top:      repo.Top,
		Unit:     entry.Kind == facts.TerragruntUnit,
		Named:    cmp.Or(entry.Kind.Engine, flagged, e.config.For(entry.Dir).Engine, entry.Engine),
		Writer:   func() lockfile.Engine { return e.locks.writer(entry.Dir) },
		Tofu:     func() bool { return e.finder.SuggestsTofu(entry.Folder) },
		Required: func() constraint.Set { return e.finder.RequiredVersion(entry) },
		Usual:    func() lockfile.Engine { return e.locks.usualWriter(repo) },
		Version: func(engine lockfile.Engine) constraint.Version {
			key, _ := e.VersionKey(entry.Dir, engine)
			return key.Version
		},
	}
}

// engineOfKey returns the engine that an engine_version key is for, where the config file names none beside it. That is
// the engine which most of the key's roots use, or "" if nothing tells. The whole repository is counted, so that the
// answer does not depend on which roots are audited.
func (e *Engines) engineOfKey(repo *discover.Repository, key config.VersionKey) lockfile.Engine {
	return e.detector.EngineOfBlock(repo.Top, key.Block, func() lockfile.Engine {
		dirs := e.dirsByBlock.Get(repo, func() map[int][]string {
			return byVersionBlock(e.config, repo.Dirs(), func(dir string) string { return dir })
		})
		votes := map[lockfile.Engine]int{}
		for _, dir := range dirs[key.Block] {
			if writer := e.locks.writer(dir); writer != "" {
				votes[cmp.Or(e.config.For(dir).Engine, writer)]++
			}
		}
		if len(votes) == 0 { // only without locks is the repository worth parsing for this
			entries := e.entriesByBlock.Get(repo, func() map[int][]discover.Entry {
				return byVersionBlock(e.config, repo.Entries(), func(entry discover.Entry) string { return entry.Dir })
			})
			for _, entry := range entries[key.Block] {
				if !entry.Library {
					votes[e.shownEngine(entry, "")]++
				}
			}
		}
		return probe.EngineOf(key.Version, votes)
	})
}

// byVersionBlock groups items by the block of the strongest engine_version key for their folders. It leaves out those
// that have no such key, or are excluded.
func byVersionBlock[T any](c *config.Config, items []T, dirOf func(T) string) map[int][]T {
	groups := map[int][]T{}
	for _, item := range items {
		if keys := c.Versions(dirOf(item)); len(keys) > 0 && !c.Excludes(dirOf(item)) {
			groups[keys[0].Block] = append(groups[keys[0].Block], item)
		}
	}
	return groups
}
