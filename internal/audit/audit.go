// Package audit finds roots and gathers their facts. All of an audit's I/O, caches and workers are here or below.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/constraint"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/once"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/selections"
)

// Options says what to audit. Paths are the operating system's, absolute or relative to WorkDir.
type Options struct {
	WorkDir    string
	Paths      []string // folders to search and files to trace; none means WorkDir
	Roots      []string // folders to take as roots, in place of a search
	ConfigFile string   // empty for the nearest one
	Flags      config.Settings

	FS fs.FS // the volume that holds WorkDir; nil for the disk itself

	askEverywhere bool // run the engine in every root, initialised or not
}

// auditor holds what one run shares between its roots.
type auditor struct {
	Options
	disk    tree.Disk
	tree    *tree.Tree
	workDir string
	config  *config.Config
	loader  *modules.Loader

	constraints  constraint.Cache
	repositories once.Map[string, *repository] // by top
	folders      once.Map[string, *folder]
	locks        once.Map[string, facts.Lock]
	versionFiles once.Map[engineInDir, *selections.VersionFile]
	answers      once.ErrMap[engineInDir, *selections.Reported]
}

type engineInDir struct {
	engine lockfile.Engine
	dir    string
}

// Run returns the facts of every root, and then of every library, each in path order.
// It fails only if it cannot start: what is wrong with a root is among that root's facts.
func Run(ctx context.Context, opts Options) ([]*facts.Root, error) {
	a, err := newAuditor(opts)
	if err != nil {
		return nil, err
	}
	return a.run(ctx)
}

func (a *auditor) run(ctx context.Context) ([]*facts.Root, error) {
	chosen, err := a.choose()
	if err != nil {
		return nil, err
	}
	roots := make([]*facts.Root, len(chosen))
	inParallel(len(roots), func(i int) { roots[i] = a.prepare(chosen[i]) })
	a.applyVersionFlag(roots)
	spokesmen := spokesmen(roots)
	inParallel(len(roots), func(i int) { a.gather(ctx, roots[i], chosen[i], spokesmen[groupOf(roots[i])]) })
	return roots, ctx.Err()
}

func newAuditor(opts Options) (*auditor, error) {
	a := &auditor{Options: opts, disk: tree.DiskOf(opts.WorkDir)}
	if opts.FS == nil {
		opts.FS = a.disk
	}
	a.tree = tree.New(opts.FS)
	a.loader = modules.NewLoader(a.tree)
	if len(a.Paths) == 0 {
		a.Paths = []string{"."}
	}
	var err error
	// With links followed, ".." in what is shown leads where it does for the shell's commands.
	if a.workDir, err = a.tree.Real(tree.Name(opts.WorkDir)); err != nil {
		return nil, fmt.Errorf("%s: %w", opts.WorkDir, err)
	}
	return a, a.loadConfig()
}

// resolve returns the real name of a path that the user gave.
func (a *auditor) resolve(given string) (string, error) {
	if given == "" {
		return "", errors.New("a path is empty") // more likely an unset variable than a wish to audit everything
	}
	if filepath.IsAbs(given) && tree.DiskOf(given) != a.disk {
		return "", fmt.Errorf("%s: run lockaudit from the drive that holds it", given)
	}
	name, err := a.tree.Real(tree.Join(a.workDir, given))
	if err != nil {
		return "", fmt.Errorf("%s: %w", given, err)
	}
	return name, nil
}

func (a *auditor) loadConfig() error {
	a.config = new(config.Config)
	name, err := a.findConfig()
	if name == "" {
		return err
	}
	shown := cmp.Or(a.ConfigFile, tree.Rel(a.workDir, name))
	src, err := a.tree.Read(name)
	if err != nil {
		return fmt.Errorf("%s: %w", shown, err)
	}
	a.config, err = config.Parse(shown, path.Dir(name), src)
	return err
}

func (a *auditor) findConfig() (string, error) {
	if a.ConfigFile != "" {
		dir, err := a.resolve(filepath.Dir(a.ConfigFile))
		if err != nil {
			return "", err
		}
		return path.Join(dir, filepath.Base(a.ConfigFile)), nil
	}
	first := a.Paths[0]
	if len(a.Roots) > 0 {
		first = a.Roots[0]
	}
	start, err := a.resolve(first)
	if err != nil {
		return "", err
	}
	for dir := range tree.Upward(start, a.repositoryOf(start).top) {
		if a.tree.Has(dir, config.Name) {
			return path.Join(dir, config.Name), nil
		}
	}
	return "", nil
}

// dataDir returns where init keeps its files for the root in dir.
func dataDir(dir string) string {
	if chosen := os.Getenv("TF_DATA_DIR"); chosen != "" {
		return tree.Join(dir, chosen)
	}
	return path.Join(dir, ".terraform")
}

// inParallel calls work for each index. Each call has a slot of its own to fill, so the order of results is stable.
func inParallel(count int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	// Twice the cores, since a worker may wait for the disk, for the engine, or for a module that another is parsing.
	for range min(count, 2*runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
