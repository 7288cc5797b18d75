package baseline

import (
	"context"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// revisionsToSearch is how far back a lock file's history is searched for an entry that a change restores.
const revisionsToSearch = 10

// hashTracer finds out where the hashes that a change adds to lock files have come from.
type hashTracer struct {
	*sides
	committed func() hashIndex // of the commit's lock files
}

func newHashTracer(s *sides) hashTracer {
	return hashTracer{sides: s, committed: sync.OnceValue(func() hashIndex { return indexCommit(s) })}
}

// indexCommit returns the index of all the commit's lock files, whether or not they belong to a root.
func indexCommit(s *sides) hashIndex {
	index := hashIndex{}
	for _, dir := range s.repoThen().Dirs() {
		if s.then.Workspace.Has(dir, filename.Lock) {
			index.add(s.then.Locks.In(dir).File)
		}
	}
	return index
}

// hashIndex leads from each hash in some lock files to entries that have it, one for each release.
type hashIndex map[lockfile.Hash][]*lockfile.Entry

// add puts the entries of a lock file, which may be nil, into the index.
func (index hashIndex) add(file *lockfile.File) {
	if file == nil {
		return
	}
	for i := range file.Entries {
		e := &file.Entries[i]
		for _, h := range e.Hashes {
			if !index.hasForRelease(h, e) {
				index[h] = append(index[h], e)
			}
		}
	}
}

// hasForRelease reports whether the index has a hash under the same release as an entry.
func (index hashIndex) hasForRelease(h lockfile.Hash, e *lockfile.Entry) bool {
	return slices.ContainsFunc(index[h], func(other *lockfile.Entry) bool { return facts.SameRelease(e, other) })
}

// copiedFrom returns an entry of another release whose h1 hashes e has, or nil. A hash that the index has under e's own
// release too does not count.
func (index hashIndex) copiedFrom(e *lockfile.Entry) *lockfile.Entry {
	for _, h := range e.Hashes {
		for _, other := range index[h] {
			if h.Scheme() == lockfile.H1 && !index.hasForRelease(h, e) && !areNamesakes(e, other) &&
				len(facts.SharedHashes(e, other)) > 0 {
				return other
			}
		}
	}
	return nil
}

// areNamesakes reports whether two entries may be for one release that is published in two namespaces, as a provider's
// releases are after it has changed hands.
func areNamesakes(a, b *lockfile.Entry) bool {
	return a.Version == b.Version && a.Provider.Type == b.Provider.Type
}

// isReplacedBy reports whether the change takes an entry out of a root's lock file, and gives it e's address anew.
// A search and replace does that.
func isReplacedBy(r *facts.Root, was, e *lockfile.Entry) bool {
	return r.Lock.File.Entry(was.Provider) == nil && r.Before.Lock.File.Entry(e.Provider) == nil
}

// entriesBefore returns the entries of a root's lock file in the commit.
func entriesBefore(r *facts.Root) []lockfile.Entry {
	if r.Before == nil || r.Before.Lock.File == nil {
		return nil
	}
	return r.Before.Lock.File.Entries
}

// isUntouched reports whether the commit has a lock entry just as it is now.
func isUntouched(r *facts.Root, e *lockfile.Entry) bool {
	return slices.ContainsFunc(entriesBefore(r), func(was lockfile.Entry) bool {
		return was.Provider == e.Provider && was.Version == e.Version && slices.Equal(was.Hashes, e.Hashes)
	})
}

// noteOrigins notes on each provider whose entry the change touches whether its hashes were copied from another
// release, belong to no package, or cannot be checked.
func (t hashTracer) noteOrigins(ctx context.Context, r *facts.Root) {
	for _, p := range r.Providers {
		if p.Entry == nil || isUntouched(r, p.Entry) {
			continue
		}
		p.HashesCopiedFrom = t.copiedFrom(ctx, r, p.Entry)
		if p.LookedUp() {
			isOld := func(h lockfile.Hash) bool { return t.committed().hasForRelease(h, p.Entry) }
			added := slices.DeleteFunc(slices.Clone(p.Entry.Hashes), isOld)
			var err error
			p.Published.UnknownHashes, err = t.now.Providers.UnknownHashes(ctx, r, p, added)
			if err != nil {
				p.Published.LookupError = diag.Of(err)
			}
		}
		p.Unverified = !r.Online && addsUnverified(r, p)
	}
}

// addsUnverified reports whether an entry gains hashes of which the cache cannot tell what they are for.
func addsUnverified(r *facts.Root, p *facts.Provider) bool {
	added := slices.Clone(p.Entry.Hashes)
	for _, was := range entriesBefore(r) {
		if was.Provider == p.Address && was.Version == p.Entry.Version {
			added = slices.DeleteFunc(added, func(h lockfile.Hash) bool { return slices.Contains(was.Hashes, h) })
		}
	}
	if len(added) == 0 {
		return false
	}
	return rules.Verified(r, p) == "" || len(p.Release.UnmatchedH1(added)) > 0 || len(p.Release.UnsignedZH(added)) > 0
}

// copiedFrom returns the entry of another release in the commit that e has taken hashes from, or nil.
// It looks in the root's own lock file first.
func (t hashTracer) copiedFrom(ctx context.Context, r *facts.Root, e *lockfile.Entry) *lockfile.Entry {
	before := entriesBefore(r)
	for i, was := range before {
		shared := facts.SharedHashes(e, &was)
		switch {
		case len(shared) == 0:
			continue
		case facts.SameRelease(e, &was):
			return nil // whatever is wrong with these hashes is not new
		case areNamesakes(e, &was) && (!isReplacedBy(r, &was, e) || t.committed().hasForRelease(shared[0], e)):
			continue
		case e.Version.LessThan(was.Version) && t.wasLockedEarlier(ctx, r, e, shared[0]):
			return nil // the change undoes an edit of the version alone
		default:
			return &before[i]
		}
	}
	return t.committed().copiedFrom(e)
}

// wasLockedEarlier reports whether a hash is under an entry's release in any lock file of the commit, or was so in an
// earlier revision of the root's own.
func (t hashTracer) wasLockedEarlier(ctx context.Context, r *facts.Root, e *lockfile.Entry, h lockfile.Hash) bool {
	if t.committed().hasForRelease(h, e) {
		return true
	}
	dir := t.now.Workspace.Disk.Path(t.top)
	name := workspace.Rel(t.top, r.Before.Lock.Name)
	for src := range git.Revisions(ctx, dir, t.commit, name, revisionsToSearch) {
		file, _ := lockfile.Parse(lockfile.Name, src)
		if file == nil {
			continue
		}
		was := file.Entry(e.Provider)
		if was != nil && was.Version == e.Version && slices.Contains(was.Hashes, h) {
			return true
		}
	}
	return false
}
