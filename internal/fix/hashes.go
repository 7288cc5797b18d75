package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/registry"
	"github.com/lockaudit/lockaudit/internal/release"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// hash gives the entry an h1 for each required platform, and for each that an entry which it replaces had one for.
func (w *want) hash(ctx context.Context, catalog *registry.Catalog) error {
	platforms := w.platforms
	for _, old := range w.old {
		if !w.carries(old) {
			covered, err := w.coveredBy(ctx, old)
			if err != nil {
				return err
			}
			platforms = slices.Concat(platforms, covered)
		}
	}
	platforms = slices.Compact(slices.Sorted(slices.Values(platforms)))
	q, err := catalog.Inquire(ctx, w.entry.Version, platforms)
	if err == nil {
		err = q.Attribute(ctx, w.entry, platforms, "")
	}
	if err != nil {
		return err
	}
	lacking := w.uncovered(&q.Release, platforms)
	if err := w.distrust(ctx, q, lacking); err != nil {
		return err
	}
	if err := q.Measure(ctx, lacking...); err != nil {
		return err
	}
	w.cover(&q.Release, lacking)
	w.entry.Hashes = append(w.entry.Hashes, q.Signed...) // no reason to write the file, and providers lock adds them when it does
	if lost := slices.DeleteFunc(platforms, func(on platform.Platform) bool { return q.Has(on) || slices.Contains(w.platforms, on) }); len(lost) > 0 {
		w.notef("dropped %s from %s %s, which has no such package", text.Join(lost), w.name(), w.entry.Version)
	}
	q.Remember()
	return nil
}

func (w *want) uncovered(r *release.Release, platforms []platform.Platform) []platform.Platform {
	return slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		return !r.Has(on) || r.Coverage(w.entry, on) == release.Covered
	})
}

// cover adds the hashes of packages that were measured.
func (w *want) cover(r *release.Release, platforms []platform.Platform) {
	w.noteHashes(platforms)
	for _, on := range platforms {
		p := r.Packages[on]
		w.entry.Hashes = append(w.entry.Hashes, p.H1)
		// Terraform records no zh from a mirror, but a zip whose two forms of h1 differ cannot be installed without one.
		if p.ZH != "" && (w.engine() == lockfile.OpenTofu && len(p.Claimed) > 0 || p.H1 != p.PackedH1) {
			w.entry.Hashes = append(w.entry.Hashes, p.ZH)
		}
	}
}

// distrust refuses to vouch for a package that may have taken the place of the one that was locked.
func (w *want) distrust(ctx context.Context, q *registry.Inquiry, lacking []platform.Platform) error {
	e := *w.entry
	if !hashed(e) || len(q.Packages) == 0 {
		return nil
	}
	refused := slices.ContainsFunc(lacking, func(on platform.Platform) bool { return q.Coverage(&e, on) == release.Refused })
	if q.Recognises(e.Hashes) && refused && len(q.Signed) > 0 {
		if err := q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(e.Hashes)) == 0 }); err != nil {
			return err
		}
		if len(q.Unexplained(e.Hashes))+len(q.Foreign(e.Hashes)) > 0 {
			return w.mismatch(e, "a hash recorded for %s %s belongs to no published package, and may be that of one which was replaced")
		}
	}
	if !q.Recognises(e.Hashes) {
		return w.mismatch(e, noPackage)
	}
	return nil
}

const noPackage = "no hash recorded for %s %s belongs to a published package"

func (w *want) mismatch(e lockfile.Entry, format string) error {
	const remedy = "if the version was edited by hand, delete that entry and run fix again; if not, find out why the packages changed before you trust them"
	return refusal(remedy, "hash-mismatch: "+format, e.Provider.Short(w.engine()), e.Version)
}

func hashed(e lockfile.Entry) bool { return e.Count(lockfile.H1)+e.Count(lockfile.ZH) > 0 }

// coveredBy returns the platforms that an old entry has an h1 for. Where that cannot be learned, it errs on the wide side.
func (w *want) coveredBy(ctx context.Context, old lockfile.Entry) ([]platform.Platform, error) {
	if !hashed(old) {
		return nil, nil
	}
	q, err := w.explain(ctx, old)
	switch {
	case err != nil && old.Provider == w.address:
		return nil, err
	case (err != nil || len(q.Packages) == 0) && old.Count(lockfile.H1) > 0: // withdrawn, or the other engine's registry is out of reach
		return platform.Common(), nil
	case err != nil || len(q.Packages) == 0:
		return nil, nil
	case !q.Recognises(old.Hashes):
		return nil, w.mismatch(old, noPackage)
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(q.Packages)), func(on platform.Platform) bool { return !q.Packages[on].In(old.Hashes) }), nil
}

func (w *want) explain(ctx context.Context, old lockfile.Entry) (*registry.Inquiry, error) {
	catalog, err := w.catalog(ctx, old.Provider)
	if err != nil {
		return nil, err
	}
	q, err := catalog.Inquire(ctx, old.Version, w.platforms)
	if err == nil {
		err = q.Attribute(ctx, &old, w.platforms, "")
	}
	if err == nil && q.Recognises(old.Hashes) {
		err = q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(old.Hashes)) == 0 })
	}
	return q, err
}
