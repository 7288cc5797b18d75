package audit

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

// chooseEngine settles a root's engine, and its version where no binary is needed for that.
func (a *auditor) chooseEngine(r *facts.Root, e entry, repo *repository, settings config.Settings) {
	if r.Engine.Name = settings.Engine; r.Engine.Name == "" {
		r.Engine.Name = a.detectEngine(e, repo)
	}
	r.VersionFile = a.versionFile(r.Engine.Name, e.dir, repo)
	// The flag is applied later, when it is known which engine it is about.
	switch configured := (config.Settings{Engine: a.Flags.Engine}).Or(a.config.For(e.dir)).EngineVersion; {
	case configured != constraint.Version{}:
		r.Engine.Version, r.Engine.Source = configured, facts.FromConfig
	case r.VersionFile != nil && r.VersionFile.Request == selections.Exact:
		r.Engine.Version, _ = constraint.ParseVersion(r.VersionFile.Allows)
		r.Engine.Source = facts.FromVersionFile
	}
}

// applyVersionFlag gives --engine-version to the roots of the engine that most of them use. It cannot be right for both.
func (a *auditor) applyVersionFlag(roots []*facts.Root) {
	if !a.versionGiven() {
		return
	}
	votes := map[lockfile.Engine]int{}
	for _, r := range roots {
		votes[r.Engine.Name]++
	}
	meant := majority(votes)
	for _, r := range roots {
		if r.Engine.Name == meant {
			r.Engine.Version, r.Engine.Source = a.Flags.EngineVersion, facts.FromFlag
		} else {
			r.Engine.Silence = "--engine-version was taken for " + meant.Title() + ", which most roots use"
		}
	}
}

func (a *auditor) versionGiven() bool { return a.Flags.EngineVersion != constraint.Version{} }

func majority(votes map[lockfile.Engine]int) lockfile.Engine {
	if votes[lockfile.OpenTofu] > votes[lockfile.Terraform] {
		return lockfile.OpenTofu
	}
	return lockfile.Terraform
}

func (a *auditor) detectEngine(e entry, repo *repository) lockfile.Engine {
	if e.role == unit && e.terragrunt.Engine != "" {
		return e.terragrunt.Engine
	}
	if lock := a.lock(e.dir); lock.File != nil && lock.File.Writer != "" {
		return lock.File.Writer
	}
	if e.Tofu {
		return lockfile.OpenTofu
	}
	// A file that several tools share says nothing if it names Terraform too.
	if file := a.versionFile(lockfile.OpenTofu, e.dir, repo); file != nil {
		if path.Base(file.Pos.Filename) == ".opentofu-version" || a.versionFile(lockfile.Terraform, e.dir, repo) == nil {
			return lockfile.OpenTofu
		}
	}
	return repo.usualEngine()
}

// versionFile returns the nearest one. Those above the repository are one machine's own, and speak through its binary.
func (a *auditor) versionFile(engine lockfile.Engine, from string, repo *repository) *selections.VersionFile {
	for dir := range workspace.Upward(from, repo.top) {
		read := func() *selections.VersionFile { return selections.ReadVersionFile(a.tree, dir, engine) }
		if file := a.versionFiles.Get(engineInDir{engine, dir}, read); file != nil {
			return file
		}
	}
	return nil
}

// group is roots for which a version manager is likely to pick one release, so that one answer serves all.
type group struct {
	engine      lockfile.Engine
	settled     bool // the version is known without the binary
	versionFile *selections.VersionFile
}

func groupOf(r *facts.Root) group {
	if r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
		return group{engine: r.Engine.Name, settled: true}
	}
	return group{engine: r.Engine.Name, versionFile: r.VersionFile}
}

// spokesmen returns the first root of each group.
func spokesmen(roots []*facts.Root) map[group]*facts.Root {
	first := map[group]*facts.Root{}
	for _, r := range roots {
		if g := groupOf(r); first[g] == nil {
			first[g] = r
		}
	}
	return first
}

// askEarly starts the binary in the first root while the others are still being read, where it is plain which root that is.
// The function that is returned waits for it to end.
func (a *auditor) askEarly(ctx context.Context) (wait func()) {
	var asking sync.WaitGroup
	start, err := a.resolve(a.Paths[0])
	if err == nil && len(a.Paths) == 1 && len(a.Roots) == 0 && !a.versionGiven() && start == a.top() {
		asking.Go(func() {
			dirs := a.repositoryOf(start).scan().dirs
			first := slices.IndexFunc(dirs, func(dir string) bool {
				f := a.folder(dir)
				return !a.config.Excludes(dir) && (f.Backend || f.locked || f.Providers || f.terragrunt != nil)
			})
			if f := a.folder(dirs[max(first, 0)]); first >= 0 && f.Backend && f.locked && f.terragrunt == nil {
				r := a.prepare(entry{f, root})
				a.consult(ctx, r, r)
			}
		})
	}
	return asking.Wait
}

// consult asks the binary in the spokesman's folder, or in the root's own if init has been run there.
func (a *auditor) consult(ctx context.Context, r, spokesman *facts.Root) {
	settled, dir := groupOf(r).settled, spokesman.Dir
	if (a.askEverywhere || a.ForParity) && !r.Library || a.tree.IsDir(r.DataDir) {
		dir = r.Dir
	}
	if a.versionGiven() && !a.ForParity || settled && dir != r.Dir {
		return
	}
	reported, err := a.ask(ctx, r, dir)
	if err != nil {
		r.Engine.Silence = err.Error()
		return
	}
	if dir == r.Dir {
		r.Reported = reported
	}
	if a.ForParity && !r.Unit && settled && r.Engine.Version != reported.Version {
		r.Engine.Named, settled = r.Engine.Version, false
	}
	if !settled {
		r.Engine.Version, r.Engine.Source = reported.Version, facts.FromBinary
	}
}

func (a *auditor) ask(ctx context.Context, r *facts.Root, dir string) (*selections.Reported, error) {
	engine := r.Engine.Name
	switch file := r.VersionFile; {
	case file != nil && file.Request == selections.Custom:
		return nil, fmt.Errorf("%s might make a version manager run a program from the repository", r.Locate(file.Pos).File)
	case file != nil && file.Request == selections.Unreadable: // a manager may take it for a path
		return nil, fmt.Errorf("%s cannot be used", r.Locate(file.Pos).File)
	}
	for !a.tree.IsDir(dir) && dir != "." {
		dir = path.Dir(dir) // of a stack that has not been generated
	}
	return a.answers.Get(engineInDir{engine, dir}, func() (*selections.Reported, error) {
		program, err := exec.LookPath(string(engine))
		if err != nil {
			return nil, fmt.Errorf("no %s is on PATH", engine)
		}
		reported, err := a.answerIn(ctx, shim{program, r.VersionFile}, dir)
		if err != nil {
			return nil, fmt.Errorf("%s version failed: %w", engine, err)
		}
		return reported, nil
	})
}
