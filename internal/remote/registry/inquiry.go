package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ReleaseLookup learns about one release, and downloads no more than its caller's questions need. It is not safe for
// concurrent use.
type ReleaseLookup struct {
	release.Release
	catalog *Catalog
	version Version
	offers  map[platform.Platform]*offer
}

// LookUpRelease starts an inquiry into a version by fetching the descriptions of its packages for some platforms.
func (c *Catalog) LookUpRelease(
	ctx context.Context, v constraint.Version, platforms []platform.Platform,
) (*ReleaseLookup, error) {
	q := &ReleaseLookup{catalog: c, version: Version{c.provider, v}, offers: map[platform.Platform]*offer{}}
	q.Echoed = map[platform.Platform]lockfile.Hash{}
	return q, q.describe(ctx, platforms...)
}

func (q *ReleaseLookup) describe(ctx context.Context, platforms ...platform.Platform) error {
	offers, errs := make([]*offer, len(platforms)), make([]error, len(platforms))
	parallel.Each(parallel.Remote, len(platforms), func(i int) {
		offers[i], errs[i] = q.catalog.offer(ctx, q.version, platforms[i])
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, on := range platforms {
		if _, asked := q.offers[on]; !asked {
			q.take(on, offers[i])
		}
	}
	return nil
}

func (q *ReleaseLookup) take(on platform.Platform, o *offer) {
	q.offers[on] = o
	if o == nil {
		q.Absent = append(q.Absent, on)
		return
	}
	session := q.catalog.client.Session
	q.Learn(on, session.remembered(o))
	if o.Mirrored && q.catalog.client.Has(feature.MirrorHashesRecorded) {
		q.Echoed[on] = o.ZH
	}
	if len(o.signed) > 0 {
		q.Signed, q.Listed = o.signed, o.listed
	}
	for other, p := range o.siblings {
		if _, known := q.Packages[other]; !known {
			q.Learn(other, session.remembered(&offer{Package: p, request: o.request}))
		}
	}
}

// Measure computes the hashes of some platforms' packages from the packages themselves. It skips platforms that have
// none.
func (q *ReleaseLookup) Measure(ctx context.Context, platforms ...platform.Platform) error {
	if err := q.describe(ctx, platforms...); err != nil {
		return err
	}
	platforms = slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		return q.offers[on] == nil
	})
	packages, errs := make([]release.Package, len(platforms)), make([]error, len(platforms))
	parallel.Each(parallel.Remote, len(platforms), func(i int) {
		packages[i], errs[i] = q.catalog.client.measure(ctx, q.offers[platforms[i]])
	})
	for i, on := range platforms {
		if errs[i] == nil {
			q.Learn(on, packages[i])
		}
	}
	return cmp.Or(errs...)
}

// MeasureUntil measures the packages that have no computed h1 yet, the common platforms first, until enough returns
// true.
func (q *ReleaseLookup) MeasureUntil(ctx context.Context, enough func() bool) error {
	if enough() {
		return nil
	}
	published, err := q.catalog.platforms(ctx, q.version)
	if err != nil {
		return err
	}
	for _, on := range platform.CommonFirst(slices.AppendSeq(published, maps.Keys(q.Packages))) {
		if q.Packages[on].H1 != "" {
			continue
		}
		if err := q.Measure(ctx, on); err != nil || enough() {
			return err
		}
	}
	return nil
}

// Attribute learns enough to judge a lock entry on each platform. installed is the folder where init may have unpacked
// providers.
func (q *ReleaseLookup) Attribute(
	ctx context.Context, e *lockfile.Entry, platforms []platform.Platform, installed string,
) error {
	if e.Count(lockfile.H1)+e.Count(lockfile.ZH) == 0 {
		return nil
	}
	for pending := platform.CommonFirst(platforms); len(pending) > 0; {
		// Nearly every package has a single h1, so it takes as many packages as there are unexplained hashes. Those are
		// fetched side by side.
		var batch []platform.Platform
		for ; len(pending) > 0 && len(batch) < max(1, len(q.Unexplained(e.Hashes))); pending = pending[1:] {
			if q.needsPackage(ctx, e, pending[0], installed) {
				batch = append(batch, pending[0])
			}
		}
		if err := q.Measure(ctx, batch...); err != nil {
			return err
		}
	}
	err := q.recognise(ctx, e.Hashes)
	// That is about the package of a platform that nobody has asked for, so init may still pass.
	if diag.Is(err, diag.Uninstallable) {
		cause := diag.Of(err)
		return diag.Refused.Errorf(cause.Hint, "%s", cause.Message)
	}
	return err
}

// needsPackage reports whether only a download can judge a lock entry on a platform. It tries an installed copy first.
func (q *ReleaseLookup) needsPackage(
	ctx context.Context, e *lockfile.Entry, on platform.Platform, installed string,
) bool {
	undecided := func() bool { return q.offers[on] != nil && q.Coverage(e, on) == release.Undecided }
	if undecided() && slices.Contains(e.Hashes, q.Packages[on].ZH) {
		q.lookOnDisk(on, installed)
	}
	return undecided() || q.restsOnDoubtfulClaim(ctx, e, on)
}

// restsOnDoubtfulClaim reports whether a lock entry has the h1 that a server claims, while that h1 may not be the one
// of the unpacked package.
func (q *ReleaseLookup) restsOnDoubtfulClaim(ctx context.Context, e *lockfile.Entry, on platform.Platform) bool {
	o := q.offers[on]
	return o != nil && q.Packages[on].H1 == "" && o.In(e.Hashes) && !q.catalog.client.isFlat(ctx, o)
}

// recognise looks for any package that the hashes belong to.
// Several zh hashes that SHA256SUMS does not list show that the hashes are another release's, which spares further
// downloads.
func (q *ReleaseLookup) recognise(ctx context.Context, hashes []lockfile.Hash) error {
	return q.MeasureUntil(ctx, func() bool {
		return q.Recognises(hashes) || len(q.Foreign(hashes)) > 1 ||
			len(q.Signed) > 0 && len(q.Unexplained(hashes)) == 0
	})
}

// lookOnDisk takes the h1 of an installed copy of a package as a claim. Only one copy is hashed, however many roots
// have one.
func (q *ReleaseLookup) lookOnDisk(on platform.Platform, installed string) {
	client := q.catalog.client
	for _, dir := range []string{client.config.PluginCache, installed} {
		if copied := folder(dir).unpacked(q.version, on); dir != "" && isDir(copied) {
			h1 := client.installed.Get(offerKey{nil, q.version, on}, func() lockfile.Hash {
				h1, _ := hashFolder(copied) // an unreadable copy claims nothing
				return h1
			})
			q.Learn(on,
				release.Package{ZH: q.Packages[on].ZH, Mirrored: q.Packages[on].Mirrored, Claimed: []lockfile.Hash{h1}})
			return
		}
	}
}
