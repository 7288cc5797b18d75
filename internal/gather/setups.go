package gather

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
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

// All returns the setups of the entries that a command works on. They have the version from --engine-version, which
// is for the engine that most of them use.
func (p *Setups) All(entries []discover.Entry) []facts.Setup {
	setups := make([]facts.Setup, len(entries))
	parallel.Each(parallel.Local(), len(entries), func(i int) { setups[i] = p.Of(entries[i]) })
	if p.run.opts.EngineVersion == "" {
		return setups
	}
	return probe.WithVersionFlag(setups, p.run.Flags.EngineVersion, p.run.Flags.Engine)
}

// Of returns the setup of one entry, without the version from --engine-version.
func (p *Setups) Of(e discover.Entry) facts.Setup {
	flags := p.run.Flags
	e.Kind = p.kindOf(e)
	s := facts.Setup{
		Dir:        e.Dir,
		DataDir:    e.DataDir,
		WorkDir:    p.ws.Dir,
		Library:    e.Library,
		Kind:       e.Kind,
		Platforms:  flags.Or(p.config.For(e.Dir)).Platforms,
		Configured: p.config.File != "",
		Online:     p.run.opts.Online,
		Rerun:      p.run.opts.rerun(flags, nil),
	}
	if s.Platforms == nil {
		s.Platforms = []platform.Platform{cmp.Or(e.Kind.Platform, platform.Host)}
	}
	if !s.Library {
		s.Lock = p.locks.ofRoot(e.Dir)
		s.Installed = selections.Installed(p.ws, s.DataDir)
	}
	s.Engine, s.VersionFile = p.engines.detect(e, flags.Engine)
	return s
}

// kindOf returns the kind of root that an entry is for its engine. A Terraform Stack that also has a module's code is
// an ordinary root for OpenTofu, which has no Stacks, and so reads that code and passes over the components.
func (p *Setups) kindOf(e discover.Entry) facts.Kind {
	if e.Kind != facts.Stack || len(p.loader.Files().List(e.Dir, filename.Config)) == 0 {
		return e.Kind
	}
	plain := e
	plain.Kind = facts.Kind{}
	if p.engines.evident(plain, p.run.Flags.Engine) == lockfile.OpenTofu {
		return plain.Kind
	}
	return e.Kind
}

// entryOf returns the entry that gives a setup again, in the files of some finder.
func entryOf(f *discover.Finder, s facts.Setup) discover.Entry {
	return discover.Entry{
		Folder:  f.Folder(s.Dir),
		Library: s.Library,
		Kind:    s.Kind,
		DataDir: s.DataDir,
		Engine:  s.Engine.Name,
	}
}
