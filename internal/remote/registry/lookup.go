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
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ReleaseLookup fills in a [release.Release] on demand, and downloads no more packages than its caller needs.
// It is not safe for concurrent use.
type ReleaseLookup struct {
	release.Release
	catalog *Catalog
	version Version
	metas   map[platform.Platform]*packageMeta // nil for a platform that has no package
}

// LookUpRelease starts the look-up of a version, with the metadata of some platforms. It downloads no package.
func (c *Catalog) LookUpRelease(
	ctx context.Context, v constraint.Version, platforms []platform.Platform,
) (*ReleaseLookup, error) {
	q := &ReleaseLookup{catalog: c, version: Version{c.provider, v}}
	q.metas = map[platform.Platform]*packageMeta{}
	q.MirrorZH = map[platform.Platform]lockfile.Hash{}
	return q, q.fetchMetas(ctx, platforms...)
}

// fetchMetas gets the metadata of some platforms' packages side by side, and adds it to the release.
func (q *ReleaseLookup) fetchMetas(ctx context.Context, platforms ...platform.Platform) error {
	metas := make([]*packageMeta, len(platforms))
	errs := make([]error, len(platforms))
	parallel.Each(parallel.Remote, len(platforms), func(i int) {
		metas[i], errs[i] = q.catalog.describe(ctx, q.version, platforms[i])
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, on := range platforms {
		if _, asked := q.metas[on]; asked {
			continue
		}
		q.addMeta(on, metas[i])
		if metas[i] == nil && q.catalog.mayBePublished(ctx, q.version, on) {
			q.Unmirrored = append(q.Unmirrored, on)
		}
	}
	return nil
}

// addMeta adds to the release what one platform's metadata says, about other platforms too. A nil meta means that
// the platform has no package.
func (q *ReleaseLookup) addMeta(on platform.Platform, meta *packageMeta) {
	q.metas[on] = meta
	if meta == nil {
		q.Absent = append(q.Absent, on)
		return
	}
	session := q.catalog.client.Session
	q.AddPackage(on, session.withCachedHashes(meta))
	if meta.Mirrored && q.catalog.client.Has(feature.MirrorHashesRecorded) {
		q.MirrorZH[on] = meta.ZH
	}
	if len(meta.signed) > 0 {
		q.Signed, q.Listed = meta.signed, meta.listed
	}
	for other, p := range meta.siblings {
		if _, known := q.Packages[other]; !known {
			sibling := &packageMeta{Package: p, of: Package{q.version, other}, request: meta.request}
			q.AddPackage(other, session.withCachedHashes(sibling))
		}
	}
}

// HashPackages computes the hashes of some platforms' packages, and downloads those whose hashes are not cached.
// It skips platforms that have no package.
func (q *ReleaseLookup) HashPackages(ctx context.Context, platforms ...platform.Platform) error {
	if err := q.fetchMetas(ctx, platforms...); err != nil {
		return err
	}
	platforms = slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		return q.metas[on] == nil
	})
	packages := make([]release.Package, len(platforms))
	errs := make([]error, len(platforms))
	parallel.Each(parallel.Remote, len(platforms), func(i int) {
		packages[i], errs[i] = q.catalog.client.hashPackage(ctx, q.metas[platforms[i]])
	})
	for i, on := range platforms {
		if errs[i] == nil {
			q.AddPackage(on, packages[i])
		}
	}
	return cmp.Or(errs...)
}

// LacksZip reports whether a server no longer has the zip for one of the platforms that were looked up. It asks for
// only the last byte of each.
func (q *ReleaseLookup) LacksZip(ctx context.Context) bool {
	for _, meta := range q.metas {
		if meta == nil || meta.path != "" {
			continue
		}
		if _, err := q.catalog.client.Web.Tail(ctx, meta.request, 1, meta.size); web.IsGone(err) {
			return true
		}
	}
	return false
}

// HashPackagesUntil hashes one more package at a time, the common platforms first, until enough returns true.
func (q *ReleaseLookup) HashPackagesUntil(ctx context.Context, enough func() bool) error {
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
		if err := q.HashPackages(ctx, on); err != nil || enough() {
			return err
		}
	}
	return nil
}

// HashUntilMatched hashes packages until each h1 among the hashes is known to be some platform's, or no package is
// left. [release.Release.PlatformsOf] then gives all the platforms that the hashes are for.
func (q *ReleaseLookup) HashUntilMatched(ctx context.Context, hashes []lockfile.Hash) error {
	return q.HashPackagesUntil(ctx, func() bool { return len(q.UnmatchedH1(hashes)) == 0 })
}

// HashForCoverage hashes as many packages as it takes to decide a lock entry's [release.Coverage] on each platform, and
// whether the entry is for this release at all. installed is the folder where init may have unpacked providers.
func (q *ReleaseLookup) HashForCoverage(
	ctx context.Context, e *lockfile.Entry, platforms []platform.Platform, installed string,
) error {
	if !e.HasHashes() {
		return nil
	}
	for pending := platform.CommonFirst(platforms); len(pending) > 0; {
		// Nearly every package has a single h1, so a batch has one package for each h1 that has no match yet.
		var batch []platform.Platform
		for ; len(pending) > 0 && len(batch) < max(1, len(q.UnmatchedH1(e.Hashes))); pending = pending[1:] {
			if q.needsDownload(ctx, e, pending[0], installed) {
				batch = append(batch, pending[0])
			}
		}
		if err := q.HashPackages(ctx, batch...); err != nil {
			return err
		}
	}
	err := q.hashUntilAnyMatch(ctx, e.Hashes)
	// This error is about the package of a platform that nobody has asked for, so init may still pass.
	if diag.IsUninstallable(err) {
		cause := diag.Of(err)
		return diag.Refused.Errorf(cause.Hint, "%s", cause.Message)
	}
	return err
}

// needsDownload reports whether only the package itself can decide a lock entry's coverage on a platform. It
// tries an installed copy first.
func (q *ReleaseLookup) needsDownload(
	ctx context.Context, e *lockfile.Entry, on platform.Platform, installed string,
) bool {
	undecided := func() bool { return q.metas[on] != nil && q.Coverage(e, on) == release.Undecided }
	if undecided() && slices.Contains(e.Hashes, q.Packages[on].ZH) {
		q.hashInstalledCopy(on, installed)
	}
	return undecided() || q.mayHavePackedH1(ctx, e, on)
}

// mayHavePackedH1 reports whether a lock entry has the h1 that a server lists for a platform, while that may be the h1
// of the zip's entries, and not of the unpacked files.
func (q *ReleaseLookup) mayHavePackedH1(ctx context.Context, e *lockfile.Entry, on platform.Platform) bool {
	meta := q.metas[on]
	return meta != nil && q.Packages[on].H1 == "" && meta.In(e.Hashes) && !q.catalog.client.isFlat(ctx, meta)
}

// hashUntilAnyMatch hashes packages until one matches the hashes, or it is certain that none will. Several zh hashes
// that SHA256SUMS does not list show that the hashes are another release's.
func (q *ReleaseLookup) hashUntilAnyMatch(ctx context.Context, hashes []lockfile.Hash) error {
	return q.HashPackagesUntil(ctx, func() bool {
		nothingToMatch := len(q.Signed) > 0 && len(q.UnmatchedH1(hashes)) == 0
		return q.MatchesAny(hashes) || len(q.UnsignedZH(hashes)) > 1 || nothingToMatch
	})
}

// hashInstalledCopy records the h1 of a package's copy in the plugin cache or in installed, as a claim. Only one copy
// is hashed, however many roots have one.
func (q *ReleaseLookup) hashInstalledCopy(on platform.Platform, installed string) {
	client := q.catalog.client
	for _, dir := range []string{client.config.PluginCache, installed} {
		if copied := mirrorDir(dir).unpackedPath(q.version, on); dir != "" && isDir(copied) {
			h1 := client.installed.Get(Package{q.version, on}, func() lockfile.Hash {
				p, _ := hashUnpacked(copied, Package{q.version, on}) // a broken copy claims nothing
				return p.H1
			})
			known := q.Packages[on]
			q.AddPackage(on, release.Package{ZH: known.ZH, Route: known.Route, Claimed: []lockfile.Hash{h1}})
			return
		}
	}
}
