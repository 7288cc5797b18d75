package audit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/lockaudit/lockaudit/internal/constraint"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
	"github.com/lockaudit/lockaudit/selections"
)

// prepare gathers what does not depend on the engine's binary.
func (a *auditor) prepare(e entry) *facts.Root {
	repo := a.repositoryOf(e.dir)
	settings := a.Flags.Or(a.config.For(e.dir))
	r := &facts.Root{Dir: e.dir, WorkDir: a.workDir, Library: e.role == library, Unit: e.role == unit, Platforms: settings.Platforms}
	r.DataDir = dataDir(e.dir)
	if r.Platforms == nil {
		r.Platforms = []platform.Platform{platform.Host}
	}
	if !r.Library {
		r.Lock = a.lock(e.dir)
		name := path.Join(e.dir, lockfile.Name)
		if pattern := repo.ignores.Match(name, false); pattern != nil && (r.Lock.File == nil || !repo.tracked()[name]) {
			r.Lock.Ignored = pattern
		}
		r.Installed = selections.Installed(a.tree, r.DataDir)
	}
	a.chooseEngine(r, e, repo, settings)
	return r
}

// lock reads the lock in dir. Roots that link to one file share its parse.
func (a *auditor) lock(dir string) facts.Lock {
	name := path.Join(dir, lockfile.Name)
	if !a.tree.Has(dir, lockfile.Name) {
		return facts.Lock{Name: name}
	}
	if target, err := a.tree.Real(name); err == nil {
		name = target
	}
	return a.locks.Get(name, func() facts.Lock {
		lock := facts.Lock{Name: name}
		switch src, err := a.tree.Read(name); {
		case errors.Is(err, fs.ErrNotExist): // a link that leads nowhere is no lock to the engines either
		case err != nil:
			lock.File = new(lockfile.File)
			lock.Faults = []lockfile.Fault{lockfile.Fault(syntax.Unreadable(name, err))}
		default:
			lock.File, lock.Faults = lockfile.Parse(name, src)
		}
		return lock
	})
}

// gather completes a root's facts. spokesman is the root whose binary answers for it.
func (a *auditor) gather(ctx context.Context, r *facts.Root, e entry, spokesman *facts.Root) {
	a.consult(ctx, r, spokesman)
	a.readGraph(r, e)
	if r.Engine.Source == facts.FromBinary && r.Reported == nil && r.VersionFile != nil && !r.RequiredVersion.Set().Admits(r.Engine.Version) {
		// A version manager may pick another release here, so ask before blaming the root.
		a.consult(ctx, r, r)
		a.readGraph(r, e)
	}
}

var firstWithLocks = constraint.Version{Minor: 14}

func (a *auditor) readGraph(r *facts.Root, e entry) {
	r.Graph, r.Unread = new(modules.Graph), nil
	switch {
	case r.Unit:
		r.Unread = &report.Gap{
			Kind: report.TerragruntUnit, Location: r.Locate(syntax.Start(e.terragrunt.Name)),
			Reason: "what a Terragrunt unit needs; only its lock file is read, if it has one",
			Remedy: r.Command("init -lockfile=readonly -backend=false"),
		}
	case r.Engine.Source != facts.NotKnown && r.Engine.Version.LessThan(firstWithLocks):
		r.Lock = facts.Lock{Name: r.Lock.Name}
		r.Unread = &report.Gap{
			Kind: report.EngineVersion, Location: r.Locate(syntax.Start(r.Lock.Name)),
			Reason: "a root on version " + r.Engine.Version.String() + ", which is older than lock files",
			Remedy: "upgrade it to 0.14 or later, or exclude it in the config file",
		}
	default:
		r.Graph = a.loader.Graph(r.Dir, graphOptions(r.Dir, r.Engine))
	}
	r.Derive(&a.constraints)
}

func graphOptions(dir string, engine facts.Engine) modules.Options {
	return modules.Options{Engine: engine.Name, Version: engine.Version, DataDir: dataDir(dir), Getenv: os.LookupEnv}
}
