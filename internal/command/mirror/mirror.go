// Package mirror fills a folder with the provider packages that the lock files name, so that init needs no registry.
package mirror

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Options says which mirror a run is about, and what it does there.
type Options struct {
	registry.Target
	Check  bool // change nothing, and take a package that would be fetched for an error
	DryRun bool // change nothing
	Prune  bool // also remove the releases that no lock file has

	Waiting func() // is called if another run is writing to the mirror
}

// Run brings the mirror up to date with the lock files of the roots that are asked for. The gatherers must have been
// opened online, unless the run changes nothing.
func Run(ctx context.Context, gs gather.Gatherers, opts Options) (*Result, error) {
	opts.Packed = opts.Packed || opts.WasPacked() // or a forgotten flag would leave the served files behind
	locks, err := readLocks(ctx, gs)
	if err != nil {
		return nil, err
	}
	if err := checkTarget(locks.roots, opts); err != nil {
		return nil, err
	}
	var kept map[registry.Version]bool // nil unless the mirror is to be pruned
	if opts.Prune {
		kept, err = locks.releasesToKeep()
		if err != nil {
			return nil, err
		}
	}
	run := &run{Options: opts, shared: gs[0].Run, jobs: locks.jobs(), kept: kept, log: locks.log}
	err = run.shared.Each(ctx, "verify", len(run.jobs), func(i int) { run.jobs[i].inspect(ctx, opts) })
	if err == nil {
		err = run.carryOut(ctx)
	}
	if err != nil {
		return nil, err
	}
	return run.result(locks), nil
}

// checkTarget fails for a folder that must not become a mirror.
func checkTarget(roots []root, opts Options) error {
	if info, err := os.Stat(opts.Dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is no folder", opts.Shown)
	}
	dirs := map[*registry.Client][]string{}
	for _, r := range roots {
		ws := r.g.Workspace
		if name, err := ws.Resolve(opts.Dir); err == nil && workspace.Within(name, r.Dir) {
			const format = "%s holds the root %s: " +
				"name the mirror's own folder first, as in lockaudit mirror ../mirror %[1]s"
			return fmt.Errorf(format, opts.Shown, r.Path())
		}
		if opts.Check {
			continue
		}
		client, err := r.g.Session.For(r.Engine.Name)
		if err != nil {
			return err
		}
		dirs[client] = append(dirs[client], ws.Disk.Path(r.Dir))
	}
	for client, roots := range dirs {
		if err := client.CheckTarget(opts.Target, roots); err != nil {
			return err
		}
	}
	return nil
}

// run is the work of one command, once each package that the mirror has was inspected.
type run struct {
	Options
	shared *gather.Run
	jobs   []*job
	kept   map[registry.Version]bool

	log     install.Log // of what concerns no one package
	removed []registry.Version
}

// carryOut fetches, lists and removes what it has to. A run with nothing to do waits for no other, and writes nothing,
// so it also works on a mirror that is read-only.
func (r *run) carryOut(ctx context.Context) error {
	if r.Check || r.DryRun {
		r.removed = r.unneeded()
		return nil
	}
	if err := os.MkdirAll(r.Dir, 0o777); err != nil { // init refuses a -plugin-dir that is not there
		return fmt.Errorf("%s cannot be made: %w", r.Shown, safewrite.Cause(err))
	}
	pending := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !j.isPending() })
	if len(pending) == 0 && len(r.unneeded()) == 0 {
		return nil
	}
	dir, err := filepath.EvalSymlinks(r.Dir)
	if err != nil {
		return err
	}
	tree, err := safewrite.Lock(ctx, []string{dir}, r.Waiting)
	if err != nil {
		return err
	}
	defer tree.Unlock()
	writer, err := r.Open()
	if err != nil {
		return err
	}
	defer writer.Close()
	err = r.shared.Each(ctx, "fetch", len(pending), func(i int) {
		j := pending[i]
		j.inspect(ctx, r.Options) // another run may have put it there meanwhile
		j.fetch(ctx, writer)
	})
	for _, j := range pending {
		j.list(writer)
	}
	if err != nil {
		return err
	}
	return r.prune(writer)
}

// unneeded returns the releases that a run which prunes has to remove.
func (r *run) unneeded() []registry.Version {
	if r.kept == nil {
		return nil
	}
	return slices.DeleteFunc(r.Releases(), func(v registry.Version) bool { return r.kept[v] })
}

func (r *run) prune(writer *registry.TargetWriter) error {
	for _, v := range r.unneeded() {
		if err := writer.Remove(v); err != nil {
			return err
		}
		r.removed = append(r.removed, v)
	}
	return nil
}
