// Package baseline is the other side of --base: the commit that a change is held against.
//
// It checks nothing out. The commit is a patch over the working tree, and its roots are gathered like any others.
package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Base is a commit beside the working tree.
type Base struct {
	now, then        *gather.Gatherer
	revision, commit string
	top              string
	rewind           rewind

	entries func() map[string]discover.Entry // the commit's roots and libraries, by folder
	moves   func() map[string]string         // from a folder in the commit to its name in the working tree
}

// Open finds the merge base of a revision and the working tree. The commit's files can be read until ctx ends.
func Open(ctx context.Context, now *gather.Gatherer, revision string) (_ *Base, err error) {
	ws := now.Workspace
	b := &Base{now: now, revision: revision, rewind: rewind{Patch: workspace.NewPatch(), ws: ws}}
	if b.top, err = soleRepository(ws, now.Request.Given()); err == nil {
		b.commit, err = git.MergeBase(ctx, ws.Disk.Path(b.top), revision)
	}
	if err == nil {
		err = b.rewind.add(ctx, b.top, b.commit)
	}
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", revision, err)
	}
	b.then = now.At(b.commit, b.rewind.Patch)
	b.entries, b.moves = sync.OnceValue(b.findEntries), sync.OnceValue(b.findMoves)
	return b, nil
}

func soleRepository(ws *workspace.Workspace, paths []string) (top string, err error) {
	for _, given := range paths {
		switch here := ws.Top(ws.Nearest(given)); {
		case !ws.Has(here, filename.GitDir):
			return "", fmt.Errorf("%s is in no git repository", given)
		case top == "" || workspace.Within(here, top):
			top = here
		case !workspace.Within(top, here):
			return "", errors.New("the paths lie in several repositories: review one at a time")
		}
	}
	return top, nil
}

// Attach gives each root its facts from before the change. It fails only if ctx ends.
func (b *Base) Attach(ctx context.Context, roots []*facts.Root) error {
	had, entries := b.origins(roots)
	return b.then.Each(ctx, "base", len(had), func(i int) {
		now, then := had[i], b.then.Root(entries[i])
		if sharesEngine(now.Engine, then.Engine) {
			then.Engine = now.Engine
		}
		then.Reported = now.Reported
		b.then.Graphs.Read(ctx, then)
		b.then.LookUpRoot(ctx, withoutMoved(then, now), gather.Hashes)
		now.Before = then
	})
}

// Mark notes in a run which commit it is held against, and which ignores the change has touched.
func (b *Base) Mark(run *facts.Run) {
	run.Base = &facts.Base{Revision: b.revision, Commit: b.commit}
	for i, ignore := range run.Ignores {
		run.Ignores[i].Edited = b.rewind.Touches(ignore.Pos.Filename)
	}
}

// sharesEngine reports whether the engine's version comes from outside the repository, and so holds for the commit too.
func sharesEngine(now, then facts.Engine) bool {
	return now.Name == then.Name && (now.Source == facts.FromFlag || then.Source == facts.NotKnown && now.Source == facts.FromBinary)
}

// withoutMoved returns the earlier root with only the providers whose version the change keeps.
// The versions that it has left behind are not worth a download.
func withoutMoved(then, now *facts.Root) *facts.Root {
	unmoved := *then
	unmoved.Providers = slices.DeleteFunc(slices.Clone(then.Providers), func(p *facts.Provider) bool {
		still := now.Provider(p.Address)
		return still == nil || p.Entry != nil && (still.Entry == nil || still.Entry.Version != p.Entry.Version)
	})
	return &unmoved
}

// origins returns the roots that the commit has too, under their present name or an earlier one, and what each was there.
func (b *Base) origins(roots []*facts.Root) (had []*facts.Root, entries []discover.Entry) {
	cameFrom := sync.OnceValue(func() map[string]string {
		old := map[string]string{}
		for from, to := range b.moves() {
			old[to] = from
		}
		return old
	})
	for _, r := range roots {
		dir := r.Dir
		if !b.then.Finder.Folder(dir).HoldsCode() {
			dir = cmp.Or(cameFrom()[dir], dir)
		}
		if e, found := b.entryAt(dir); found && e.HoldsCode() {
			had, entries = append(had, r), append(entries, e)
		}
	}
	return had, entries
}

// entryAt returns what a folder was in the commit.
// That may differ from what it is now: a backend block that is added turns a library into a root, which needs a lock.
func (b *Base) entryAt(dir string) (discover.Entry, bool) {
	if len(b.then.Request.Roots) > 0 {
		e, err := b.then.Finder.AsRoot(dir)
		return e, err == nil
	}
	if e, plain := b.then.Finder.Folder(dir).PlainRoot(); plain {
		return e, true // without reading the rest of the commit
	}
	e, found := b.entries()[dir]
	return e, found
}

func (b *Base) findEntries() map[string]discover.Entry {
	entries := map[string]discover.Entry{}
	for _, e := range b.then.Finder.Repository(b.top).Entries() {
		entries[e.Dir] = e
	}
	return entries
}
