package mirror

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
)

// fetch puts the package into the mirror, if it is missing or damaged, some lock file vouches for it, and none is for
// another package of that release.
func (j *job) fetch(ctx context.Context, into *registry.TargetWriter) {
	switch {
	case j.status != Missing && j.status != Damaged:
		return
	case j.shadowed:
		if err := into.RemoveUnpacked(j.Package); err != nil {
			j.fail(err)
			return
		}
	}
	eligible := j.eligibleLocks(ctx)
	q, err := j.lookUp(ctx, eligible, into)
	if err != nil {
		j.fail(err)
		return
	}
	fetched, err := q.Fetch(ctx, j.Platform, into)
	if err != nil {
		j.fail(err)
		return
	}
	defer fetched.Discard()
	isVouchedFor := func(l lockedBy) bool { return fetched.IsVouchedFor(l.Hashes) }
	if j.logMismatches(ctx, q, slices.DeleteFunc(slices.Clone(eligible), isVouchedFor)) {
		j.status = j.log.Worst()
		return
	}
	j.checkCoverage(fetched.Package, into.Packed)
	switch {
	case !slices.ContainsFunc(eligible, isVouchedFor):
		j.status = install.Refused
	case !into.Packed && fetched.H1 == j.hashes.H1: // only its zip could show that it is the locked one
		j.status = Present
	default:
		j.status, j.hashes = Fetched, fetched.Package
		if err := fetched.Place(); err != nil {
			j.fail(err)
		}
	}
}

// lookUp returns the release from the first root whose init would find the package.
func (j *job) lookUp(
	ctx context.Context, locks []lockedBy, into *registry.TargetWriter,
) (*registry.ReleaseLookup, error) {
	var catalog *registry.Catalog
	for _, l := range locks {
		var err error
		catalog, err = l.g.Providers.Catalog(ctx, l.Root, j.Provider)
		if err == nil {
			catalog, err = catalog.Without(ctx, into)
		}
		if err != nil {
			return nil, err
		}
		q, err := catalog.LookUpRelease(ctx, j.Number, []platform.Platform{j.Platform})
		if err != nil || q.Has(j.Platform) {
			return q, err
		}
	}
	switch mirror := catalog.Mirror(); {
	case catalog.Describe() == "":
		const hint = "include it in one, in the CLI config file"
		return nil, diag.Refused.Errorf(hint, "no method in provider_installation covers %s", j.Provider)
	case mirror != nil:
		return nil, diag.Refused.Errorf(mirror.Remedy("it"), "%s has no package of %s", mirror.Name, j.Package)
	}
	const hint = "move to a version that has one, or leave the platform out for these roots: " +
		"lockaudit --online tells which"
	return nil, diag.Refused.Errorf(hint, "%s has no package of %s", catalog.Describe(), j.Package)
}

// logMismatches logs each of some entries whose hashes are those of no package of the release, and reports whether
// there is one. Either that lock file or the publisher is then not to be trusted, and nothing here can tell which.
func (j *job) logMismatches(ctx context.Context, q *registry.ReleaseLookup, locks []lockedBy) (found bool) {
	for _, l := range locks {
		switch err := q.HashForCoverage(ctx, l.Entry, []platform.Platform{j.Platform}, ""); {
		case err != nil:
			j.log.AddError(l.Root, l.location(), err)
		case q.Contradicts(l.Entry):
			reason := "hash-mismatch: no hash recorded for " + j.Version.String() +
				" belongs to a published package, so it is not mirrored"
			j.log.Add(install.Refused, l.Root, l.location(), reason, release.HintMismatch)
		default:
			continue
		}
		found = true
	}
	return found
}

// list adds the package to the index files of a packed mirror, if it is in the mirror and not in those.
func (j *job) list(into *registry.TargetWriter) {
	if j.status == Unlisted {
		j.status = Present
	} else if j.status != Fetched || !into.Packed {
		return
	}
	if err := into.List(j.Package, j.hashes); err != nil {
		j.fail(err)
	}
}
