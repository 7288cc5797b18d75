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

const answerShelf cache.Bucket = "answers"

// answer is what an engine has reported, in the form that the cache holds.
type answer struct {
	Version    constraint.Version
	Selections []selection
}

type selection struct {
	Provider lockfile.Address
	Version  constraint.Version
}

// shim is a program on PATH, with the file by which a version manager would choose what it runs.
type shim struct {
	program     string
	versionFile *facts.VersionFile
}

// answerIn runs the program in a folder, unless it is known what the program is sure to say there.
func (p *Prober) answerIn(ctx context.Context, s shim, dir string) (*facts.Reported, error) {
	key := p.answerKey(s.program, dir)
	if key == "" {
		return p.askUnlessSilent(ctx, s, dir)
	}
	asked := false
	reported, err := p.shared.Get(key, func() (*facts.Reported, error) {
		asked = true
		return p.savedAnswer(ctx, s, dir, key)
	})
	if err != nil && !asked {
		return p.savedAnswer(ctx, s, dir, key) // the cause may have lain in the other folder
	}
	return reported, err
}

// savedAnswer returns the answer that the cache has under a key, or else asks for it and saves it.
func (p *Prober) savedAnswer(ctx context.Context, s shim, dir, key string) (*facts.Reported, error) {
	if saved, ok := cache.Get[answer](p.cache, answerShelf, key); ok {
		reported := &facts.Reported{Version: saved.Version, Providers: map[lockfile.Address]constraint.Version{}}
		for _, s := range saved.Selections {
			reported.Providers[s.Provider] = s.Version
		}
		return reported, nil
	}
	reported, err := p.askUnlessSilent(ctx, s, dir)
	if err == nil {
		saved := answer{Version: reported.Version}
		for provider, version := range reported.Providers {
			saved.Selections = append(saved.Selections, selection{provider, version})
		}
		cache.Put(p.cache, answerShelf, key, saved)
	}
	return reported, err
}

// askUnlessSilent runs the program, unless it has hung before. A shim that hangs then costs one wait, and not one in
// each root.
func (p *Prober) askUnlessSilent(ctx context.Context, s shim, dir string) (*facts.Reported, error) {
	defer p.slots.Take()()
	if err, gaveUp := p.silent.Peek(s); gaveUp {
		return nil, err
	}
	reported, err := selections.Ask(ctx, s.program, p.ws.Disk.Path(dir))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, p.silent.Get(s, func() error { return err })
	}
	return (*facts.Reported)(reported), err
}

// answerKey returns what the folders with one answer have in common. It is empty unless the answer follows from the
// binary and the lock file alone, which is not so for a shim or a wrapper.
func (p *Prober) answerKey(program, dir string) string {
	binary := p.binaries.Get(program, func() string { return identify(program) })
	if binary == "" {
		return ""
	}
	lock, err := workspace.New(p.ws.Disk).Read(path.Join(dir, lockfile.Name)) // as the engine sees it, under no patch
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return fmt.Sprintf("%s %x", binary, sha256.Sum256(lock))
}
