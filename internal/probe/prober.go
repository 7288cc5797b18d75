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

// Func returns a root's setup with what the engine's binary reports for it. representative is a folder, perhaps the
// root's own, whose answer may be used for the root.
type Func func(ctx context.Context, s facts.Setup, representative string) facts.Setup

// None is the [Func] that runs no binary.
func None(_ context.Context, s facts.Setup, _ string) facts.Setup { return s }

// InEachRoot returns a [Func] that asks in each root's own folder. A library still uses its representative.
func InEachRoot(probe Func) Func {
	return func(ctx context.Context, s facts.Setup, representative string) facts.Setup {
		if !s.Library {
			representative = s.Dir
		}
		return probe(ctx, s, representative)
	}
}

// versionGroup identifies roots for which a version manager is likely to pick the same release.
type versionGroup struct {
	engine       lockfile.Engine
	versionKnown bool // the version is known without the binary
	versionFile  *facts.VersionFile
}

func groupOf(s facts.Setup) versionGroup {
	if s.Engine.Source != facts.NotKnown && s.Engine.Source != facts.FromBinary {
		return versionGroup{engine: s.Engine.Name, versionKnown: true}
	}
	return versionGroup{engine: s.Engine.Name, versionFile: s.VersionFile}
}

// Representatives returns, for each root, the folder of the first root that is likely to get the same answer from the
// binary.
func Representatives(setups []facts.Setup) []string {
	first, dirs := map[versionGroup]string{}, make([]string, len(setups))
	for i, s := range setups {
		g := groupOf(s)
		first[g] = cmp.Or(first[g], s.Dir)
		dirs[i] = first[g]
	}
	return dirs
}

// Prober runs "version -json", once for each engine and distinct lock. A shim may choose by the folder, so it is run
// once in each. A Prober is safe for concurrent use.
type Prober struct {
	ws    *workspace.Workspace
	cache cache.Dir
	slots parallel.Slots // for the engines that run at one time

	answers  once.ErrMap[engineInDir, *facts.Reported]
	shared   once.ErrMap[string, *facts.Reported] // by binary and lock
	binaries once.Map[string, string]             // the [engineIdentity] of each program
	timedOut once.Map[shim, error]                // the shims that have not answered in time
}

// NewProber returns a prober that keeps the answers which cannot change in a cache. With no cache, it asks in each run.
func NewProber(ws *workspace.Workspace, dir cache.Dir) *Prober {
	return &Prober{ws: ws, cache: dir, slots: make(parallel.Slots, parallel.Local())}
}

// Probe is the [Func] that asks the binary: in the representative's folder, or in the root's own if init has been run
// there. A version that a setting names stands, whatever the binary says.
func (p *Prober) Probe(ctx context.Context, s facts.Setup, representative string) facts.Setup {
	versionKnown, dir := groupOf(s).versionKnown, representative
	if p.ws.IsDir(s.DataDir) {
		dir = s.Dir
	}
	if versionKnown && dir != s.Dir {
		return s
	}
	reported, err := p.ask(ctx, s, dir)
	if err != nil {
		s.Engine.WhyNoVersion = err.Error()
		return s
	}
	if dir == s.Dir {
		s.Reported = reported
	}
	if !versionKnown {
		s.Engine.Version, s.Engine.Source = reported.Version, facts.FromBinary
	}
	return s
}

// CheckVersionFile fails if a root's version file could name a program to run, so that no engine may be started there.
func CheckVersionFile(ws *workspace.Workspace, s facts.Setup) error {
	switch file := s.VersionFile; {
	case file != nil && file.Request == facts.CustomVersion:
		return fmt.Errorf("%s might make a version manager run a program from the repository",
			ws.Show(file.Pos.Filename))
	case file != nil && file.Request == facts.UnreadableVersion:
		// A version manager may take the file's content for the path of a program.
		return fmt.Errorf("%s cannot be used", ws.Show(file.Pos.Filename))
	}
	return nil
}

// ask runs the root's engine in dir, once in a run. It runs nothing if the version file could name a program to run.
func (p *Prober) ask(ctx context.Context, s facts.Setup, dir string) (*facts.Reported, error) {
	engine := s.Engine.Name
	if err := CheckVersionFile(p.ws, s); err != nil {
		return nil, err
	}
	for !p.ws.IsDir(dir) && dir != "." {
		dir = path.Dir(dir) // the root is a unit of a stack that has not been generated
	}
	return p.answers.Get(engineInDir{engine, dir}, func() (*facts.Reported, error) {
		program, err := exec.LookPath(string(engine))
		if err != nil {
			return nil, fmt.Errorf("no %s is on PATH", engine)
		}
		reported, err := p.answerIn(ctx, shim{program, s.VersionFile}, dir)
		if err != nil {
			return nil, fmt.Errorf("%s version failed: %w", engine, err)
		}
		return reported, nil
	})
}
