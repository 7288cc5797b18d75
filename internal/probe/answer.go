package probe

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

const answersBucket cache.Bucket = "answers"

// cachedAnswer is what an engine has reported, in the form that the cache holds.
type cachedAnswer struct {
	Version    constraint.Version
	Selections []selection
}

type selection struct {
	Provider lockfile.Address
	Version  constraint.Version
}

// shim is a program on PATH, with the version file by which a version manager would choose the engine that it runs.
type shim struct {
	program     string
	versionFile *facts.VersionFile
}

// answerIn returns what the program reports in a folder. It reuses the answer for the same binary and lock file.
func (p *Prober) answerIn(ctx context.Context, s shim, dir string) (*facts.Reported, error) {
	key := p.answerKey(s.program, dir)
	if key == "" {
		return p.askUnlessTimedOut(ctx, s, dir)
	}
	asked := false
	reported, err := p.shared.Get(key, func() (*facts.Reported, error) {
		asked = true
		return p.loadOrAsk(ctx, s, dir, key)
	})
	if err != nil && !asked {
		return p.loadOrAsk(ctx, s, dir, key) // the cause may have lain in the other folder
	}
	return reported, err
}

// loadOrAsk returns the answer that the cache has under a key, or else asks for it and saves it.
func (p *Prober) loadOrAsk(ctx context.Context, s shim, dir, key string) (*facts.Reported, error) {
	if saved, ok := cache.Get[cachedAnswer](p.cache, answersBucket, key); ok {
		reported := &facts.Reported{Version: saved.Version, Providers: map[lockfile.Address]constraint.Version{}}
		for _, s := range saved.Selections {
			reported.Providers[s.Provider] = s.Version
		}
		return reported, nil
	}
	reported, err := p.askUnlessTimedOut(ctx, s, dir)
	if err == nil {
		saved := cachedAnswer{Version: reported.Version}
		for provider, version := range reported.Providers {
			saved.Selections = append(saved.Selections, selection{provider, version})
		}
		cache.Put(p.cache, answersBucket, key, saved)
	}
	return reported, err
}

// askUnlessTimedOut runs the program, unless it has hung before. A shim that hangs then costs one wait in a run.
func (p *Prober) askUnlessTimedOut(ctx context.Context, s shim, dir string) (*facts.Reported, error) {
	defer p.slots.Take()()
	if err, gaveUp := p.timedOut.Peek(s); gaveUp {
		return nil, err
	}
	reported, err := selections.Ask(ctx, s.program, p.ws.Disk.Path(dir))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, p.timedOut.Get(s, func() error { return err })
	}
	return (*facts.Reported)(reported), err
}

// answerKey returns a cache key made of the binary's identity and the lock file in dir. It returns "" for a shim or a
// wrapper, whose answer depends on more than those.
func (p *Prober) answerKey(program, dir string) string {
	binary := p.binaries.Get(program, func() string { return engineIdentity(program) })
	if binary == "" {
		return ""
	}
	lock, err := workspace.New(p.ws.Disk).Read(path.Join(dir, lockfile.Name)) // as the engine sees it, under no patch
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return fmt.Sprintf("%s %x", binary, sha256.Sum256(lock))
}
