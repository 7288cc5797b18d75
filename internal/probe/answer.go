package probe

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

const answerShelf cache.Shelf = "answers"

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
	versionFile *selections.VersionFile
}

// answerIn runs the program in a folder, unless the cache has what it is sure to say.
func (p *Prober) answerIn(ctx context.Context, s shim, dir string) (*selections.Reported, error) {
	key := p.answerKey(s.program, dir)
	if saved, ok := cache.Get[answer](p.cache, answerShelf, key); ok && key != "" {
		reported := &selections.Reported{Version: saved.Version, Providers: map[lockfile.Address]constraint.Version{}}
		for _, s := range saved.Selections {
			reported.Providers[s.Provider] = s.Version
		}
		return reported, nil
	}
	reported, err := p.askUnlessSilent(ctx, s, dir)
	if err == nil && key != "" {
		saved := answer{Version: reported.Version}
		for provider, version := range reported.Providers {
			saved.Selections = append(saved.Selections, selection{provider, version})
		}
		cache.Put(p.cache, answerShelf, key, saved)
	}
	return reported, err
}

// askUnlessSilent runs the program, unless it has hung before. A shim that hangs then costs one wait, and not one in each root.
func (p *Prober) askUnlessSilent(ctx context.Context, s shim, dir string) (*selections.Reported, error) {
	defer p.slots.Take()()
	if err, gaveUp := p.silent.Peek(s); gaveUp {
		return nil, err
	}
	reported, err := selections.Ask(ctx, s.program, p.ws.Disk.Path(dir))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, p.silent.Get(s, func() error { return err })
	}
	return reported, err
}

// answerKey returns the key of an answer in the cache. It is empty unless the answer follows from the binary and the lock file alone,
// which is not so for a shim or a wrapper.
func (p *Prober) answerKey(program, dir string) string {
	binary := p.binaries.Get(program, func() string { return identify(program) })
	if binary == "" || p.cache == "" {
		return ""
	}
	lock, err := p.ws.Read(path.Join(dir, lockfile.Name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return fmt.Sprintf("%s %x", binary, sha256.Sum256(lock))
}

var enginePrograms = []string{"github.com/hashicorp/terraform", "github.com/opentofu/opentofu/cmd/tofu"}

// identify returns a text that tells one build of an engine from another. It is empty for a program that is no engine.
func identify(program string) string {
	build, err := buildinfo.ReadFile(program)
	if err != nil || !slices.Contains(enginePrograms, build.Path) {
		return ""
	}
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s %d %d %x", program, info.Size(), info.ModTime().UnixNano(), sha256.Sum256([]byte(build.String())))
}
