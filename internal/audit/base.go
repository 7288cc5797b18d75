package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// base audits the commit that a change is held against.
type base struct {
	*auditor
	rewind
	now         *auditor
	top, commit string

	entries func() map[string]entry  // by folder
	moves   func() map[string]string // from a root's old folder to its new one
}

// openBase can read the commit until ctx ends.
func (a *auditor) openBase(ctx context.Context) (*base, error) {
	b := &base{now: a, rewind: rewind{Patch: workspace.NewPatch()}}
	var err error
	if b.top, err = a.soleRepository(); err == nil {
		b.commit, err = git.MergeBase(ctx, a.disk.Path(b.top), a.Base)
	}
	if err == nil {
		err = b.add(ctx, a, b.top, b.commit)
	}
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", a.Base, err)
	}
	b.auditor = a.beside(a.tree.Patched(b.Patch), b.commit)
	b.entries, b.moves = sync.OnceValue(b.findEntries), sync.OnceValue(b.findMoves)
	return b, nil
}

func (a *auditor) soleRepository() (top string, err error) {
	for _, given := range a.given() {
		here := a.repositoryOf(a.nearest(given)).top
		switch {
		case !a.tree.Has(here, ".git"):
			return "", fmt.Errorf("%s is in no git repository", given)
		case top == "" || workspace.Within(here, top):
			top = here
		case !workspace.Within(top, here):
			return "", errors.New("the paths lie in several repositories: review one at a time")
		}
	}
	return top, nil
}

// beside returns an auditor for the tree of a commit. It shares all that is the same.
func (a *auditor) beside(t *workspace.Tree, commit string) *auditor {
	b := &auditor{Options: a.Options, disk: a.disk, tree: t, workDir: a.workDir, loader: a.loader.Beside(t), units: terragrunt.ReaderOf(t), fetcher: a.fetcher, other: a, commit: commit}
	// A platform that the change adds to the config file can break roots too.
	if b.loadConfig() != nil {
		b.config = a.config
	}
	return b
}

func (b *base) findEntries() map[string]entry {
	entries := map[string]entry{}
	for _, e := range b.repositoryOf(b.top).layout().entries {
		entries[e.dir] = e
	}
	return entries
}

// entryAt returns what a folder was. Its role matters: a backend block that is added makes a root that needs a lock.
func (b *base) entryAt(dir string) (entry, bool) {
	if len(b.Roots) > 0 {
		found, err := b.takeAsRoot(dir)
		return append(found, entry{})[0], err == nil
	}
	if f := b.folder(dir); f.Backend && f.locked && f.terragrunt == nil {
		return entry{f, root}, true
	}
	e, found := b.entries()[dir]
	return e, found
}

// origins returns what each root was, under its present name or an earlier one.
func (b *base) origins(roots []*facts.Root) (had []*facts.Root, entries []entry) {
	cameFrom := sync.OnceValue(func() map[string]string {
		old := map[string]string{}
		for from, to := range b.moves() {
			old[to] = from
		}
		return old
	})
	for _, r := range roots {
		dir := r.Dir
		if !b.folder(dir).holdsCode() {
			dir = cmp.Or(cameFrom()[dir], dir)
		}
		if e, found := b.entryAt(dir); found && e.holdsCode() {
			had, entries = append(had, r), append(entries, e)
		}
	}
	return had, entries
}

// attach gives each root its facts from before the change.
func (b *base) attach(ctx context.Context, roots []*facts.Root) {
	had, entries := b.origins(roots)
	b.stage(ctx, "base", len(had), func(i int) {
		now, then := had[i], b.prepare(entries[i])
		if now.Engine.Name == then.Engine.Name && (now.Engine.Source == facts.FromFlag || then.Engine.Source == facts.NotKnown && now.Engine.Source == facts.FromBinary) {
			then.Engine = now.Engine
		}
		then.Reported = now.Reported
		b.readGraph(ctx, then)
		b.lookUpUnmoved(ctx, then, now)
		now.Before = then
	})
}

// lookUpUnmoved spares the downloads for versions that the change has left behind.
func (b *base) lookUpUnmoved(ctx context.Context, then, now *facts.Root) {
	unmoved := *then
	unmoved.Providers = slices.DeleteFunc(slices.Clone(then.Providers), func(p *facts.Provider) bool {
		still := now.Provider(p.Address)
		return still == nil || p.Entry != nil && (still.Entry == nil || still.Entry.Version != p.Entry.Version)
	})
	b.lookUp(ctx, &unmoved, b.Look)
}
