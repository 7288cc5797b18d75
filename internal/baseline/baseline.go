// Package baseline is the other side of --base: the commit that a change is held against.
//
// It checks nothing out. The commit is a patch over the working tree, and its roots are gathered like any others.
package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Base is a commit beside the working tree.
type Base struct {
	now, then        *gather.Gatherer
	revision, commit string
	top              string
	rewind           rewind
	gate             config.Gate
	unheld           *discover.Finder // of the working tree, as a run without --base sees it

	entries  func() map[string]discover.Entry // the commit's roots and libraries, by folder
	moves    func() map[string]string         // from a folder in the commit to its name in the working tree
	origins  func() map[string]string         // the other way round
	holders  func() holders
	installs installs
	writers  *once.Map[string, map[lockfile.Engine]bool]
}

// Open finds the merge base of a revision and the working tree. The commit's files can be read until ctx ends.
// From then on, now keeps the commit's roots among its own.
func Open(ctx context.Context, now *gather.Gatherer, revision string) (_ *Base, err error) {
	ws := now.Workspace
	b := &Base{now: now, revision: revision, rewind: rewind{Patch: workspace.NewPatch(), ws: ws}}
	b.top, err = soleRepository(ws, now.Request.Given())
	if err == nil {
		err = b.compare(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", revision, err)
	}
	b.then = now.At(b.commit, b.rewind.Patch)
	b.entries, b.moves, b.origins, b.holders = sync.OnceValue(b.findEntries), sync.OnceValue(b.findMoves),
		sync.OnceValue(b.findOrigins), sync.OnceValue(b.findHolders)
	b.gate, b.unheld = config.Gate{Now: now.Config(), Then: b.then.Config(), Defaults: rules.Defaults()}, now.Finder
	b.installs, b.writers = b.readInstalls(), new(once.Map[string, map[lockfile.Engine]bool])
	b.hold()
	now.Vetter.Hold(b.gate, b.settledEntries)
	return b, nil
}

// compare asks git for the merge base, and for how the working tree differs from it.
func (b *Base) compare(ctx context.Context) (err error) {
	if b.now.SearchesAll() {
		defer b.now.Finder.Repository(b.top).ReadAhead()() // git leaves the other cores idle
	}
	b.commit, err = git.MergeBase(ctx, b.now.Workspace.Disk.Path(b.top), b.revision)
	if err != nil {
		return err
	}
	return b.rewind.add(ctx, b.top, b.commit)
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

// Unchanged reports whether the working tree is the commit itself, so that nothing can be new.
func (b *Base) Unchanged() bool { return len(b.rewind.changed) == 0 }

// Attach gives each root its facts from before the change, and what only the comparison shows. It fails only if ctx
// ends.
func (b *Base) Attach(ctx context.Context, roots []*facts.Root) error {
	return b.then.Each(ctx, "base", len(roots), func(i int) {
		now := roots[i]
		now.OnlyAtBase = b.isHeld(now)
		if e, found := b.entryAt(b.origin(now.Dir)); found && e.HoldsCode() {
			now.Before = withEngineOf(b.then.Root(e), now)
			now.Before.Reported = now.Reported
			b.then.Graphs.Read(ctx, now.Before)
			now.Engine.Told = now.Engine.Told || b.announcesEngine(e, now)
		}
		if !now.Library {
			b.obeyCI(ctx, now)
			now.Review.Lost, now.Review.StrayLock = b.lostInputs(now), b.hasStrayLock(now)
		}
		isGone := func(p *facts.Provider) bool { return now.Provider(p.Address) == nil }
		if now.Before != nil && now.Whole() && slices.ContainsFunc(now.Before.Providers, isGone) {
			now.StateUnseen = b.now.Graphs.StateUnseen(now)
		}
	})
}

// withEngineOf gives an earlier root the present engine's version, where that comes from outside the repository and so
// holds for both.
func withEngineOf(then, now *facts.Root) *facts.Root {
	outside := now.Engine.Source == facts.FromFlag ||
		then.Engine.Source == facts.NotKnown && now.Engine.Source == facts.FromBinary
	if now.Engine.Name == then.Engine.Name && outside {
		then.Engine = now.Engine
	}
	return then
}

// announcesEngine reports whether the change that moves a root to the other engine also brings the first version file
// for that engine.
func (b *Base) announcesEngine(was discover.Entry, now *facts.Root) bool {
	was.Engine = now.Engine.Name
	return now.Engine.Name != now.Before.Engine.Name && now.VersionFile != nil && b.then.Root(was).VersionFile == nil
}

// Mark notes in a run which commit it is held against, and what the change does to the settings and the ignores.
// It fails only if ctx ends.
func (b *Base) Mark(ctx context.Context, run *facts.Run, leftOut int) error {
	run.Base = &facts.Base{
		Revision:   b.revision,
		Commit:     b.commit,
		LeftOut:    leftOut,
		Loosenings: b.gate.Loosenings(b.now.Finder.Repository(b.top).CodeDirs),
	}
	steering, err := b.steering(ctx, run.Roots)
	run.Base.Loosenings = slices.Concat(run.Base.Loosenings, b.coverings(run.Roots), steering)
	run.Severities = b.gate.Severities()
	for i, ignore := range run.Ignores {
		run.Ignores[i].Edited = b.rewind.Touches(ignore.Pos.Filename)
	}
	if len(run.Unclaimed) > 0 {
		before := b.then.Unclaimed(nil)
		for i, lock := range run.Unclaimed {
			run.Unclaimed[i].Old = slices.ContainsFunc(before, func(was facts.Unclaimed) bool {
				return was.Name == path.Join(b.origin(path.Dir(lock.Name)), filename.Lock)
			})
		}
	}
	return err
}

// origin returns the name that a folder had in the commit.
func (b *Base) origin(dir string) string {
	if b.then.Finder.Folder(dir).HoldsCode() {
		return dir
	}
	return cmp.Or(b.origins()[dir], dir)
}

func (b *Base) findOrigins() map[string]string {
	origins := map[string]string{}
	for from, to := range b.moves() {
		origins[to] = from
	}
	return origins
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
