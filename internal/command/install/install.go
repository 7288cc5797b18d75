// Package install lays out each root's .terraform/modules as init would, with the modules that the module lock records.
// It also has the diagnostics that the mirror command shares with it.
package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/modules"
)

// Run installs the modules of the roots that are asked for. A root gets all of its modules or stays as it was.
// The gatherers must have been opened online, with [gather.LockInstalled] and [gather.Options.KeepsPackages].
func Run(ctx context.Context, gs gather.Gatherers) (*Result, error) {
	var jobs []*job
	var log Log
	for _, g := range gs {
		some, err := prepare(ctx, g, &log)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, some...)
	}
	if err := checkDataDirs(jobs); err != nil {
		return nil, err
	}
	writers := make(parallel.Slots, parallel.Local())
	err := gs[0].Each(ctx, "install", len(jobs), func(i int) {
		if j := jobs[i]; j.plan(ctx) {
			defer writers.Take()()
			j.write(ctx)
		}
	})
	if err != nil {
		return nil, err
	}
	return newResult(jobs, log), nil
}

// prepare returns a job for each root. It downloads nothing for a root that a tool assembles elsewhere.
func prepare(ctx context.Context, g *gather.Gatherer, log *Log) (jobs []*job, _ error) {
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	log.AddUnsearched(g, setups)
	var ordinary []facts.Setup
	for _, s := range setups {
		switch {
		case s.Library:
		case s.Kind.Assembled():
			jobs = append(jobs, &job{g: g, root: facts.NewRoot(s, new(modules.Graph))})
		default:
			ordinary = append(ordinary, s)
		}
	}
	roots, err := g.Resolve(ctx, ordinary, g.Engines.Probe)
	clean := sync.OnceValue(g.Clean)
	for _, r := range roots {
		jobs = append(jobs, &job{g: g, clean: clean, root: r})
	}
	slices.SortFunc(jobs, func(a, b *job) int { return cmp.Compare(a.root.Path(), b.root.Path()) })
	return jobs, err
}

// checkDataDirs fails if two roots have one data folder, where each would replace the other's modules.
func checkDataDirs(jobs []*job) error {
	users := map[string]*facts.Root{}
	for _, j := range jobs {
		if j.root.Kind.Assembled() {
			continue
		}
		if other := users[j.root.DataDir]; other != nil {
			const format = "TF_DATA_DIR gives %s and %s one data folder: name one root, or make that path relative"
			return fmt.Errorf(format, other.Path(), j.root.Path())
		}
		users[j.root.DataDir] = j.root
	}
	return nil
}
