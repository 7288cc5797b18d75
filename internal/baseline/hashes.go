package baseline

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// revisionsToSearch is how far back a lock file's history is searched for an entry that a change restores.
const revisionsToSearch = 10

// holders leads from each hash in the commit's lock files to entries that have it, one for each release.
type holders map[lockfile.Hash][]*lockfile.Entry

func (b *Base) findHolders() holders {
	all := holders{}
	for _, dir := range b.then.Finder.Repository(b.top).Dirs() {
		if !b.then.Workspace.Has(dir, filename.Lock) {
			continue
		}
		if file := b.then.LockIn(dir).File; file != nil {
			for i := range file.Entries {
				all.add(&file.Entries[i])
			}
		}
	}
	return all
}

func (all holders) add(e *lockfile.Entry) {
	for _, h := range e.Hashes {
		if !all.vouch(h, e) {
			all[h] = append(all[h], e)
		}
	}
}

// vouch reports whether the commit has a hash under the same release as an entry.
func (all holders) vouch(h lockfile.Hash, e *lockfile.Entry) bool {
	return slices.ContainsFunc(all[h], func(other *lockfile.Entry) bool { return facts.SameRelease(e, other) })
}

// donor returns an entry of another release whose hashes e has, where the commit does not have those under e's own
// release too.
func (all holders) donor(e *lockfile.Entry) *lockfile.Entry {
	for _, h := range e.Hashes {
		for _, other := range all[h] {
			if !all.vouch(h, e) && len(facts.SharedHashes(e, other)) > 0 && h.Scheme() == lockfile.H1 {
				return other
			}
		}
	}
	return nil
}

// entriesBefore returns the entries of a root's lock file in the commit.
func entriesBefore(r *facts.Root) []lockfile.Entry {
	if r.Before == nil || r.Before.Lock.File == nil {
		return nil
	}
	return r.Before.Lock.File.Entries
}

// untouched reports whether the commit has a lock entry just as it is now.
func untouched(r *facts.Root, e *lockfile.Entry) bool {
	return slices.ContainsFunc(entriesBefore(r), func(was lockfile.Entry) bool {
		return was.Provider == e.Provider && was.Version == e.Version && slices.Equal(was.Hashes, e.Hashes)
	})
}

// traceHashes finds out where the hashes of the entries that the change touches have come from.
func (b *Base) traceHashes(ctx context.Context, r *facts.Root) {
	for _, p := range r.Providers {
		if p.Entry == nil || untouched(r, p.Entry) {
			continue
		}
		p.HashesCopiedFrom = b.donor(ctx, r, p.Entry)
		if p.LookedUp() {
			added := slices.DeleteFunc(slices.Clone(p.Entry.Hashes), func(h lockfile.Hash) bool {
				return b.holders().vouch(h, p.Entry)
			})
			b.now.LookUpStrays(ctx, r, p, added)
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
	return len(added) > 0 &&
		(rules.Verified(r, p) == "" || len(p.Release.Unexplained(added))+len(p.Release.Foreign(added)) > 0)
}

func (b *Base) donor(ctx context.Context, r *facts.Root, e *lockfile.Entry) *lockfile.Entry {
	before := entriesBefore(r)
	for i, was := range before {
		shared := facts.SharedHashes(e, &was)
		switch {
		case len(shared) == 0:
		case facts.SameRelease(e, &was):
			return nil // whatever is wrong with these hashes is not new
		case e.Version.LessThan(was.Version) && (b.holders().vouch(shared[0], e) || b.restores(ctx, r, e, shared[0])):
			return nil // the change undoes an edit of the version alone
		default:
			return &before[i]
		}
	}
	return b.holders().donor(e)
}

// restores reports whether a root's lock file once had a hash under an entry's release.
func (b *Base) restores(ctx context.Context, r *facts.Root, e *lockfile.Entry, h lockfile.Hash) bool {
	for src := range git.Revisions(ctx, b.now.Workspace.Disk.Path(b.top), b.commit,
		workspace.Rel(b.top, r.Before.Lock.Name), revisionsToSearch) {
		if file, _ := lockfile.Parse(lockfile.Name, src); file != nil {
			if was := file.Entry(e.Provider); was != nil && was.Version == e.Version && slices.Contains(was.Hashes, h) {
				return true
			}
		}
	}
	return false
}
