// Package baseline compares the working tree with the commit that --base names. Such a run is called a review.
//
// It checks nothing out. The commit is a patch over the working tree, and its roots are gathered like any others.
// Throughout the package, "now" is the working tree and "then" is the commit.
package baseline

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Base is the commit that the working tree is compared with. Its methods are the steps of a review: Choose and LookUp
// take the place of the gatherer's own, and Affected, Compare and Annotate follow Prepare, Resolve and Facts.
type Base struct {
	// Now is the gatherer for the working tree that a review has to use. It keeps the commit's roots among its own,
	// and checks them against the commit's policy too.
	Now *gather.Gatherer

	*sides
	revision string
	folders  *folderHistory
	keeper   rootKeeper
	engines  *ciEngines
	hashes   hashTracer
	parsable func() *gather.Gatherer // the commit without the syntax errors that the change mends
}

// Open finds the merge base of a revision and the working tree. The commit's files can be read until ctx ends.
func Open(ctx context.Context, working *gather.Gatherer, revision string) (*Base, error) {
	s, err := readSides(ctx, working, revision)
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", revision, err)
	}
	return newBase(ctx, working, s, revision), nil
}

// newBase makes the two gatherers of a review, and puts them into s. The overrides of each ask the other, which is safe
// because a gatherer reads nothing while it is made.
func newBase(ctx context.Context, working *gather.Gatherer, s *sides, revision string) *Base {
	folders := newFolderHistory(s)
	keep := rootKeeper{s, folders}
	s.now = working.With(gather.Overrides{
		Discovery: keep.overrideNow,
		Base:      &vet.Base{Gate: s.gate, Locked: folders.lockEntries},

		KeepCallSites: true,
	})
	forThen := gather.Overrides{Discovery: keep.overrideThen, KeepCallSites: true}
	s.then = s.now.At(s.commit, s.rewind.Patch).With(forThen)
	s.change = sync.OnceValue(func() *change {
		return changeOf(s.top, slices.Concat(s.rewind.changed, s.repoNow().LinksTo(s.rewind.changed)))
	})
	return &Base{
		Now:      s.now,
		sides:    s,
		revision: revision,
		folders:  folders,
		keeper:   keep,
		engines:  newCIEngines(s),
		hashes:   newHashTracer(s),
		parsable: sync.OnceValue(func() *gather.Gatherer {
			return s.then.At(s.commit, undoSyntaxErrors(ctx, s)).With(forThen)
		}),
	}
}

// Unchanged reports whether the working tree is the commit itself, so that nothing can be new.
func (b *Base) Unchanged() bool { return len(b.rewind.changed) == 0 }

// Compare returns the roots with their facts from before the change, and with what only the comparison shows.
// It fails only if ctx ends.
func (b *Base) Compare(ctx context.Context, roots []*facts.Root) ([]*facts.Root, error) {
	return gather.Map(ctx, b.now.Run, "base", roots, func(r *facts.Root) *facts.Root { return b.compare(ctx, r) })
}

// compare returns a copy of one root with its facts from the commit, judged for the engine that CI will run, and with
// the inputs that it has lost.
func (b *Base) compare(ctx context.Context, resolved *facts.Root) *facts.Root {
	r := new(*resolved) // the providers are only read, and need no copy
	if was, found := b.folders.entryThen(b.folders.nameThen(r.Dir)); found && was.HoldsCode() {
		r.Before = readThen(ctx, b.then, was, r)
		// A unit or a Stack whose file has never parsed has no earlier state than the broken one.
		if hasEditedFault(b.sides, r.Before) && b.parsable().Finder.Holds(was.Dir, was.Kind) {
			r.Before = readThen(ctx, b.parsable(), was, r)
		}
		r.Engine.Explicit = r.Engine.Explicit || b.engines.addsVersionFile(was, r)
	}
	if !r.Library {
		r = b.engines.withEngineInCI(ctx, r)
		r.Review.Lost = lostInputs(b.sides, r)
		r.Review.StrayLock = b.engines.hasStrayLock(r)
	}
	r.Review.Mismatches, r.Review.Version = b.folders.mismatchesOf(r, r.Before), namedVersion(b.now, r)
	r.Review.TagsLeft, r.Review.TagsTaken = tagsOfChangedCalls(r.Before, r), tagsOfChangedCalls(r, r.Before)
	if was := r.Before; was != nil {
		was.Review.Version = namedVersion(b.then, was)
		if len(r.Review.Mismatches) > 0 { // the commit's only serve to tell which of these are old
			was.Review.Mismatches = b.folders.mismatchesOf(was, r)
		}
	}
	r.OnlyAtBase = b.keeper.isKept(resolved.Setup)
	isGone := func(p *facts.Provider) bool { return r.Provider(p.Address) == nil }
	if r.Before != nil && r.Whole() && slices.ContainsFunc(r.Before.Providers, isGone) {
		r.StateUnseen = b.now.Graphs.StateUnseen(r.Setup)
	}
	return r
}

// readThen returns an entry of the commit as a root. now is what it has become.
func readThen(ctx context.Context, then *gather.Gatherer, was discover.Entry, now *facts.Root) *facts.Root {
	setup := withEngineOf(then.Setups.Of(was), now.Setup)
	setup.Reported = now.Reported
	return then.Graphs.Read(ctx, setup)
}

// withEngineOf returns the commit's setup with the engine's version from the working tree's, if a flag or the binary
// gave that version. It then comes from outside the repository, and applies to both sides.
func withEngineOf(then, now facts.Setup) facts.Setup {
	isFromOutside := now.Engine.Source == facts.FromFlag ||
		now.Engine.Source == facts.FromBinary && then.Engine.Source == facts.NotKnown
	if now.Engine.Name == then.Engine.Name && isFromOutside {
		then.Engine = now.Engine
	}
	return then
}

// Annotate returns a run with the commit that it is compared with, and with what the change does to the settings, the
// ignores and the unclaimed lock files. leftOut counts the roots that were not audited. It fails only if ctx ends.
func (b *Base) Annotate(ctx context.Context, run facts.Run, leftOut int) (*facts.Run, error) {
	settings := b.gate.Loosenings(b.now.Finder.Repository(b.top).CodeDirs)
	inputs, err := inputLoosenings(ctx, b.sides, run.Roots)
	if err != nil {
		return nil, err
	}
	run.Base = &facts.Base{
		Revision:   b.revision,
		Commit:     b.commit,
		LeftOut:    leftOut,
		Loosenings: slices.Concat(settings, b.keeper.standInLoosenings(run.Roots), inputs),
	}
	run.Severities = b.gate.Severities()
	run.Ignores = slices.Clone(run.Ignores)
	for i, ignore := range run.Ignores {
		run.Ignores[i].Edited = b.rewind.Touches(ignore.Pos.Filename)
	}
	run.OrphanLocks = b.markOld(run.OrphanLocks)
	return &run, nil
}

// markOld returns some unclaimed lock files, with those marked that were unclaimed in the commit too.
func (b *Base) markOld(locks []facts.OrphanLock) []facts.OrphanLock {
	if len(locks) == 0 {
		return locks // without searching the commit
	}
	old := map[string]bool{}
	for _, lock := range b.then.Scope.OrphanLocks(nil) {
		old[lock.Name] = true
	}
	locks = slices.Clone(locks)
	for i, lock := range locks {
		locks[i].Old = old[path.Join(b.folders.nameThen(path.Dir(lock.Name)), filename.Lock)]
	}
	return locks
}
