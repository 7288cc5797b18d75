package drift

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

func hasValidLock(v view) bool {
	return v.root.Lock != snapshot.LockMissing && v.root.Lock != snapshot.LockInvalid
}

// compareLockFiles reports a missing or broken lock file once, and not once for each provider.
func (c *comparison) compareLockFiles(vs views) {
	condition := func(v view) string {
		switch {
		case hasValidLock(v):
			return "valid"
		case v.root.Lock == snapshot.LockMissing && !hasProviders(v.root):
			return "" // init has not been run, so no lock file is expected
		}
		return string(v.root.Lock)
	}
	broken := vs.where(func(v view) bool { return !hasValidLock(v) && condition(v) != "" })
	if vs.differ(condition) {
		c.addDifference(LockedVersion, lockfile.Name, vs, condition, explanation{
			cause:  "the lock file on " + broken.String() + " is deleted or cannot be read",
			advice: "restore it with git; lockaudit check there says what is wrong with it",
			odd:    broken,
		})
		return
	}
	for _, v := range broken {
		c.addNotSeen(v.machine, v.root.Path, "the lock file is "+condition(v))
	}
}

// locked returns the version that the lock file selects for a provider, or "" if the lock file is missing or invalid.
func locked(v view) string {
	if !hasValidLock(v) {
		return ""
	}
	return cmp.Or(v.provider.Locked, notLocked)
}

// compareLocked compares the locked versions of one provider. If those agree, it compares the versions that the engines
// say they have selected.
func (c *comparison) compareLocked(subject string, vs views) {
	selected := func(v view) string { return v.provider.Selected }
	switch {
	case vs.differ(locked):
		c.addDifference(LockedVersion, subject, vs, locked, whyLocksDiffer(vs, locked))
	case vs.differ(selected):
		c.addDifference(LockedVersion, subject, vs, selected, explanation{
			cause: "the locks agree, and the engines report other selections: " +
				"a wrapper may make one read another lock file",
			advice: "compare, on each machine",
			run:    "version -json",
			odd:    vs.where(func(v view) bool { return selected(v) != "" && selected(v) != v.provider.Locked }),
		})
	}
}

// whyLocksDiffer explains lock files that differ in an aspect, from what git says of each file and from the commits.
func whyLocksDiffer(vs views, in aspect) explanation {
	vs = vs.where(hasValidLock)
	withLock := func(state snapshot.LockState) views {
		return vs.where(func(v view) bool { return v.root.Lock == state })
	}
	committed, modified := withLock(snapshot.LockCommitted), withLock(snapshot.LockModified)
	if len(committed) > 0 {
		modified = modified.where(func(v view) bool { return in(v) != in(committed[0]) })
	}
	switch {
	case len(modified) > 0 && !committed.differ(in):
		return explanation{
			cause:  "the lock was rewritten on " + modified.String() + ", and is not committed",
			advice: "commit it, or restore it with git; then, where it has changed, run",
			run:    runInit,
			odd:    modified,
		}
	case len(withLock(snapshot.LockUntracked)) == len(vs):
		return explanation{
			cause:  "the lock is not in git, so each machine's init wrote its own",
			advice: "commit one machine's lock, and take it out of .gitignore; then, on the others, run",
			run:    runInit,
		}
	case vs.differ(commit):
		return otherCommits
	}
	return explanation{
		cause:  "the lock was rewritten locally, as init -upgrade does",
		advice: "give every machine the same lock; then, where it has changed, run",
		run:    runInit,
	}
}

const recordHashes = "record the hashes of every platform, and commit the lock"

// compareHashes compares the hashes of lock entries. The views must all be of the same version of one provider.
func (c *comparison) compareHashes(vs views) {
	if !slices.ContainsFunc(vs, func(v view) bool { return !slices.Equal(v.provider.Hashes, vs[0].provider.Hashes) }) {
		return
	}
	why := whyLocksDiffer(vs, hashSummary)
	added := vs.where(func(v view) bool {
		own := v.provider.Package.Hash
		lacksIt := func(other view) bool { return other.root.Lock == snapshot.LockCommitted && !other.lockHas(own) }
		return v.root.Lock == snapshot.LockModified && v.lockHas(own) && slices.ContainsFunc(vs, lacksIt)
	})
	switch {
	case len(added) > 0:
		why = explanation{
			cause:  "init on " + added.String() + " added the h1 of its own package, which the committed lock lacks",
			advice: recordHashes,
			run:    c.providersLockArgs(vs),
			odd:    added,
		}
	case !why.byCommits && len(why.odd) == 0: // otherwise a commit or a checkout is remedy enough
		why.advice, why.run = recordHashes, c.providersLockArgs(vs)
	}
	c.addDifference(LockHashes, vs[0].provider.Address, vs, hashSummary, why)
}

// hashSummary sums up an entry's hashes as counts, with a fingerprint that tells apart lists of the same length.
func hashSummary(v view) string {
	entry := lockfile.Entry{Hashes: v.provider.Hashes}
	fingerprint := sha256.Sum256([]byte(text.Join(entry.Hashes)))
	return fmt.Sprintf("%d h1, %d zh (%x)", entry.Count(lockfile.H1), entry.Count(lockfile.ZH), fingerprint[:4])
}
