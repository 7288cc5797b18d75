package gather

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

// Setups works out how each root is run, from its files, the config file and the flags.
type Setups struct {
	run *Run
	view
	finder  *discover.Finder
	engines *Engines
	locks   *Locks
}

// All returns the setups of the entries that a command works on. The version from --engine-version goes to those with
// the engine from --engine, or else with the engine that most of them use.
func (ss *Setups) All(entries []discover.Entry) []facts.Setup {
	setups := make([]facts.Setup, len(entries))
	parallel.Each(parallel.Local(), len(entries), func(i int) { setups[i] = ss.Of(entries[i]) })
	if ss.run.opts.EngineVersion == "" {
		return setups
	}
	return probe.WithVersionFlag(setups, ss.run.Flags.EngineVersion, ss.run.Flags.Engine)
}

// Of returns the setup of one entry, without the version from --engine-version.
func (ss *Setups) Of(e discover.Entry) facts.Setup {
	flags := ss.run.Flags
	e.Kind = ss.kindOf(e)
	s := facts.Setup{
		Dir:        e.Dir,
		DataDir:    e.DataDir,
		WorkDir:    ss.ws.Dir,
		Library:    e.Library,
		Kind:       e.Kind,
		Examples:   e.Examples(),
		Excluded:   e.Kind == facts.TerragruntUnit && e.IsExcludedUnit(),
		Platforms:  flags.Or(ss.config.For(e.Dir)).Platforms,
		Configured: ss.config.File != "",
		Online:     ss.run.opts.Online,
		Rerun:      ss.run.opts.rerun(flags, nil),
	}
	if s.Platforms == nil {
		s.Platforms = []platform.Platform{cmp.Or(e.Kind.Platform, platform.Host)}
	}
	if !s.Library {
		s.Lock = ss.locks.ofRoot(e.Dir)
		s.Installed = selections.Installed(ss.ws, s.DataDir)
		s.HasLockfileFlag = flags.Lockfile != ""
		// A Stack has no init that could write its lock file.
		s.PlainInit = e.Kind != facts.Stack && ss.finder.Pipelines.Inputs(e.Dir).Lockfile == lockfile.Writable
		s.InitUpgrades = s.PlainInit && ss.finder.Pipelines.Upgrades(e)
		keepsInstalled := !e.Kind.Assembled() && !s.InitUpgrades
		s.LockedModules = keepsInstalled && ss.finder.Pipelines.Inputs(e.Dir).Modules == pipeline.LockedModules
	}
	if s.KeepsNoLock() && ss.run.opts.SkipsIgnoredLocks {
		s.Lock = facts.Lock{Name: s.Lock.Name, Ignored: s.Lock.Ignored, Local: s.Lock.File}
	}
	s.Engine, s.VersionFile = ss.engines.detect(e, flags.Engine)
	return s
}

// kindOf returns the kind of root that an entry is for its engine. A Terraform Stack that also has a module's code is
// an ordinary root for OpenTofu, which has no Stacks, and so reads that code and passes over the components.
func (ss *Setups) kindOf(e discover.Entry) facts.Kind {
	if e.Kind != facts.Stack || len(ss.loader.Files().List(e.Dir, filename.Config)) == 0 {
		return e.Kind
	}
	plain := e
	plain.Kind = facts.Kind{}
	if ss.engines.shownEngine(plain, ss.run.Flags.Engine) == lockfile.OpenTofu {
		return plain.Kind
	}
	return e.Kind
}

// entryOf turns a setup back into an entry, so that the root can be read again in the files that a finder sees.
func entryOf(f *discover.Finder, s facts.Setup) discover.Entry {
	return discover.Entry{
		Folder:  f.Folder(s.Dir),
		Library: s.Library,
		Kind:    s.Kind,
		DataDir: s.DataDir,
		Engine:  s.Engine.Name,
	}
}
