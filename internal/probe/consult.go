package probe

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// VersionSetter adds to a root what the engine's binary says. spokesman is the root whose answer may serve for it, or
// the root itself.
type VersionSetter func(ctx context.Context, r, spokesman *facts.Root)

// Never is the [Consult] that runs no binary.
func Never(context.Context, *facts.Root, *facts.Root) {}

// InEachRoot returns a [Consult] that lets no root speak for another. A library still takes its spokesman's answer.
func InEachRoot(consult VersionSetter) VersionSetter {
	return func(ctx context.Context, r, spokesman *facts.Root) {
		if !r.Library {
			spokesman = r
		}
		consult(ctx, r, spokesman)
	}
}

// group is the roots for which a version manager is likely to pick the same release, so that one answer serves them
// all.
type group struct {
	engine      lockfile.Engine
	settled     bool // the version is known without the binary
	versionFile *facts.VersionFile
}

func groupOf(r *facts.Root) group {
	if r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
		return group{engine: r.Engine.Name, settled: true}
	}
	return group{engine: r.Engine.Name, versionFile: r.VersionFile}
}

// Spokesmen returns, for each root, the first root that is likely to get the same answer from the binary.
func Spokesmen(roots []*facts.Root) []*facts.Root {
	first, spokesmen := map[group]*facts.Root{}, make([]*facts.Root, len(roots))
	for i, r := range roots {
		g := groupOf(r)
		first[g] = cmp.Or(first[g], r)
		spokesmen[i] = first[g]
	}
	return spokesmen
}

// Prober runs "version -json", once for each engine and distinct lock. A shim may choose by the folder, so it is run
// once in each. A Prober is safe for concurrent use.
type Prober struct {
	ws    *workspace.Workspace
	cache cache.Dir
	slots parallel.Slots // for the engines that run at one time

	answers  once.ErrMap[engineInDir, *facts.Reported]
	shared   once.ErrMap[string, *facts.Reported] // by binary and lock
	binaries once.Map[string, string]             // what identifies each program
	silent   once.Map[shim, error]                // the shims that have not answered in time
}

// NewProber returns a prober that keeps the answers which cannot change in a cache. With no cache, it asks in each run.
func NewProber(ws *workspace.Workspace, dir cache.Dir) *Prober {
	return &Prober{ws: ws, cache: dir, slots: make(parallel.Slots, parallel.Local())}
}

// Consult asks the binary in the spokesman's folder, or in the root's own if init has been run there.
// A version that a setting names stands, whatever the binary says.
func (p *Prober) Consult(ctx context.Context, r, spokesman *facts.Root) {
	settled, dir := groupOf(r).settled, spokesman.Dir
	if p.ws.IsDir(r.DataDir) {
		dir = r.Dir
	}
	if settled && dir != r.Dir {
		return
	}
	reported, err := p.ask(ctx, r, dir)
	if err != nil {
		r.Engine.Silence = err.Error()
		return
	}
	if dir == r.Dir {
		r.Reported = reported
	}
	if !settled {
		r.Engine.Version, r.Engine.Source = reported.Version, facts.FromBinary
	}
}

func (p *Prober) ask(ctx context.Context, r *facts.Root, dir string) (*facts.Reported, error) {
	engine := r.Engine.Name
	switch file := r.VersionFile; {
	case file != nil && file.Request == facts.CustomVersion:
		return nil, fmt.Errorf("%s might make a version manager run a program from the repository",
			p.ws.Show(file.Pos.Filename))
		// A version manager may take its content for the path of a program.
	case file != nil && file.Request == facts.UnreadableVersion:
		return nil, fmt.Errorf("%s cannot be used", p.ws.Show(file.Pos.Filename))
	}
	for !p.ws.IsDir(dir) && dir != "." {
		dir = path.Dir(dir) // the root is a unit of a stack that has not been generated
	}
	return p.answers.Get(engineInDir{engine, dir}, func() (*facts.Reported, error) {
		program, err := exec.LookPath(string(engine))
		if err != nil {
			return nil, fmt.Errorf("no %s is on PATH", engine)
		}
		reported, err := p.answerIn(ctx, shim{program, r.VersionFile}, dir)
		if err != nil {
			return nil, fmt.Errorf("%s version failed: %w", engine, err)
		}
		return reported, nil
	})
}
