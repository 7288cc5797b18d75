package audit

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
func (a *auditor) answerIn(ctx context.Context, s shim, dir string) (*selections.Reported, error) {
	key := a.answerKey(s.program, dir)
	if saved, ok := cache.Get[answer](a.Cache, answerShelf, key); ok && key != "" {
		reported := &selections.Reported{Version: saved.Version, Providers: map[lockfile.Address]constraint.Version{}}
		for _, s := range saved.Selections {
			reported.Providers[s.Provider] = s.Version
		}
		return reported, nil
	}
	reported, err := a.askUnlessSilent(ctx, s, dir)
	if err == nil && key != "" {
		saved := answer{Version: reported.Version}
		for provider, version := range reported.Providers {
			saved.Selections = append(saved.Selections, selection{provider, version})
		}
		cache.Put(a.Cache, answerShelf, key, saved)
	}
	return reported, err
}

// askUnlessSilent waits for a shim that hangs once, and not in each of hundreds of roots.
func (a *auditor) askUnlessSilent(ctx context.Context, s shim, dir string) (*selections.Reported, error) {
	defer a.askers.Take()()
	if err, gaveUp := a.silent.Peek(s); gaveUp {
		return nil, err
	}
	reported, err := selections.Ask(ctx, s.program, a.disk.Path(dir))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, a.silent.Get(s, func() error { return err })
	}
	return reported, err
}

// answerKey is empty unless the answer follows from the binary and the lock alone. A shim's or a wrapper's does not.
func (a *auditor) answerKey(program, dir string) string {
	binary := a.binaries.Get(program, func() string { return identify(program) })
	if binary == "" || a.Cache == "" || a.askEverywhere || a.ForParity {
		return ""
	}
	lock, err := a.tree.Read(path.Join(dir, lockfile.Name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return fmt.Sprintf("%s %x", binary, sha256.Sum256(lock))
}

var enginePrograms = []string{"github.com/hashicorp/terraform", "github.com/opentofu/opentofu/cmd/tofu"}

// identify tells one build of an engine from another, and is empty for any other program.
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
