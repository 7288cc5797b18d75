package audit

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
	"github.com/lockaudit/lockaudit/selections"
)

// prepare gathers what does not depend on the engine's binary.
func (a *auditor) prepare(e entry) *facts.Root {
	repo := a.repositoryOf(e.dir)
	settings := a.Flags.Or(a.config.For(e.dir))
	r := &facts.Root{Dir: e.dir, WorkDir: a.workDir, Library: e.role == library, Unit: e.role == unit, Platforms: settings.Platforms, Online: a.Online != nil}
	r.Rerun = facts.Rerun{Flags: a.flagWords(), AsRoots: len(a.Roots) > 0}
	if r.DataDir = dataDir(e.dir); r.Unit {
		r.DataDir = dataDir(e.terragrunt.WorkDir())
	}
	if r.Platforms == nil {
		r.Platforms = []platform.Platform{platform.Host}
	}
	if a.ForParity && !slices.Contains(r.Platforms, platform.Host) {
		r.Platforms = slices.Sorted(slices.Values(append(slices.Clip(r.Platforms), platform.Host)))
	}
	if !r.Library {
		r.Lock = a.lock(e.dir)
		name := path.Join(e.dir, lockfile.Name)
		if r.Lock.Borrowed = r.Lock.Name != a.ownLockName(e.dir); r.Lock.Borrowed && workspace.Within(repo.top, r.Lock.Name) {
			name = r.Lock.Name
		}
		if pattern := repo.ignores.Match(name, false); pattern != nil && (r.Lock.File == nil || !repo.tracked()[name]) {
			r.Lock.Ignored = pattern
		}
		r.Installed = selections.Installed(a.tree, r.DataDir)
	}
	a.chooseEngine(r, e, repo, settings)
	return r
}

func (a *auditor) flagWords() []string {
	var words []string
	if a.ConfigFile != "" {
		words = append(words, "--config", a.ConfigFile)
	}
	if a.Flags.Engine != "" {
		words = append(words, "--engine", string(a.Flags.Engine))
	}
	if a.versionGiven() {
		words = append(words, "--engine-version", a.Flags.EngineVersion.String())
	}
	if a.Flags.Platforms != nil {
		words = append(words, "--platform", strings.Join(text.Strings(a.Flags.Platforms), ","))
	}
	return words
}

// gather completes a root's facts. spokesman is the root whose binary answers for it.
func (a *auditor) gather(ctx context.Context, r, spokesman *facts.Root) {
	a.consult(ctx, r, spokesman)
	a.readGraph(ctx, r)
	if r.Engine.Source == facts.FromBinary && r.Reported == nil && r.VersionFile != nil && !r.RequiredVersion.Set().Admits(r.Engine.Version) {
		// A version manager may pick another release here, so ask before blaming the root.
		a.consult(ctx, r, r)
		a.readGraph(ctx, r)
	}
}

var firstWithLocks = constraint.Version{Minor: 14}

func (a *auditor) readGraph(ctx context.Context, r *facts.Root) {
	r.Graph, r.Unread = new(modules.Graph), nil
	switch {
	case r.Engine.Source != facts.NotKnown && r.Engine.Version.LessThan(firstWithLocks):
		r.Lock = facts.Lock{Name: r.Lock.Name}
		r.Unread = &report.Gap{
			Kind: report.EngineVersion, Location: r.Locate(syntax.Start(r.Lock.Name)),
			Reason: "a root on version " + r.Engine.Version.String() + ", which is older than lock files",
			Remedy: "upgrade it to 0.14 or later, or exclude it in the config file",
		}
	default:
		if r.Graph = a.graph(r.Dir, r.Unit, a.remoteOptions(ctx, r)); r.Unit {
			a.inheritLock(r)
		}
	}
	r.Derive()
}

func graphOptions(dir string, engine facts.Engine) modules.Options {
	return modules.Options{Engine: engine.Name, Version: engine.Version, DataDir: dataDir(dir), Getenv: os.LookupEnv}
}
