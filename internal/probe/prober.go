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
	"github.com/lockaudit/lockaudit/selections"
)

// VersionSetter fills in what the engine's binary reports for a root. The answer for representative, which may be the
// root itself, can be used in its place.
type VersionSetter func(ctx context.Context, r, representative *facts.Root)

// Never is the [VersionSetter] that runs no binary.
func Never(context.Context, *facts.Root, *facts.Root) {}

// InEachRoot returns a [VersionSetter] that asks in each root's own folder. A library still uses its representative.
func InEachRoot(set VersionSetter) VersionSetter {
	return func(ctx context.Context, r, representative *facts.Root) {
		if !r.Library {
			representative = r
		}
		set(ctx, r, representative)
	}
}

// versionGroup identifies roots for which a version manager is likely to pick the same release.
type versionGroup struct {
	engine       lockfile.Engine
	versionKnown bool // the version is known without the binary
	versionFile  *selections.VersionFile
}

func groupOf(r *facts.Root) versionGroup {
	if r.Engine.Source != facts.NotKnown && r.Engine.Source != facts.FromBinary {
		return versionGroup{engine: r.Engine.Name, versionKnown: true}
	}
	return versionGroup{engine: r.Engine.Name, versionFile: r.VersionFile}
}

// Spokesmen returns, for each root, the first root that is likely to get the same answer from the binary.
func Spokesmen(roots []*facts.Root) []*facts.Root {
	first, representatives := map[versionGroup]*facts.Root{}, make([]*facts.Root, len(roots))
	for i, r := range roots {
		g := groupOf(r)
		first[g] = cmp.Or(first[g], r)
		representatives[i] = first[g]
	}
	return representatives
}

// Prober runs "version -json", once for each engine and distinct lock. A shim may choose by the folder, so it is run
// once in each. A Prober is safe for concurrent use.
type Prober struct {
	ws    *workspace.Workspace
	cache cache.Dir
	slots parallel.Slots // for the engines that run at one time

	answers  once.ErrMap[engineInDir, *selections.Reported]
	shared   once.ErrMap[string, *selections.Reported] // by binary and lock
	binaries once.Map[string, string]                  // the [engineIdentity] of each program
	timedOut once.Map[shim, error]                     // the shims that have not answered in time
}

// NewProber returns a prober that keeps the answers which cannot change in a cache. With no cache, it asks in each run.
func NewProber(ws *workspace.Workspace, dir cache.Dir) *Prober {
	return &Prober{ws: ws, cache: dir, slots: make(parallel.Slots, parallel.Local())}
}

// Consult is the [VersionSetter] that asks the binary: in the representative's folder, or in the root's own
// if init has been run there. A version that a setting names stands, whatever the binary says.
func (p *Prober) Consult(ctx context.Context, r, representative *facts.Root) {
	versionKnown := groupOf(r).versionKnown
	dir := representative.Dir
	if p.ws.IsDir(r.DataDir) {
		dir = r.Dir
	}
	if versionKnown && dir != r.Dir {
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
	if !versionKnown {
		r.Engine.Version, r.Engine.Source = reported.Version, facts.FromBinary
	}
}

// ask runs the root's engine in dir, once in a run. It runs nothing if the version file could name a program to run.
func (p *Prober) ask(ctx context.Context, r *facts.Root, dir string) (*selections.Reported, error) {
	engine := r.Engine.Name
	switch file := r.VersionFile; {
	case file != nil && file.Request == selections.Custom:
		return nil, fmt.Errorf("%s might make a version manager run a program from the repository",
			p.ws.Show(file.Pos.Filename))
	case file != nil && file.Request == selections.Unreadable:
		// A version manager may take the file's content for the path of a program.
		return nil, fmt.Errorf("%s cannot be used", p.ws.Show(file.Pos.Filename))
	}
	for !p.ws.IsDir(dir) && dir != "." {
		dir = path.Dir(dir) // the root is a unit of a stack that has not been generated
	}
	return p.answers.Get(engineInDir{engine, dir}, func() (*selections.Reported, error) {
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
