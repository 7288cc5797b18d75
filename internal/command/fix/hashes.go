package fix

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// hash gives the entry an h1 for each required platform, and for each that an entry which it replaces had one for.
func (w *want) hash(ctx context.Context, catalog *registry.Catalog) error {
	q, err := catalog.Inquire(ctx, w.entry.Version, w.platforms)
	if err != nil {
		return err
	}
	strays, err := w.strays(ctx, q)
	if err != nil {
		return err
	}
	platforms, err := w.toCover(ctx, strays)
	if err != nil {
		return err
	}
	lacking, err := w.lacking(ctx, q, platforms)
	if err != nil {
		return err
	}
	w.drop(strays)
	w.cover(&q.Release, lacking)
	// These are no reason to write the file, but providers lock adds them when it does.
	// Beside a zh that is no longer signed, one of them may be for a package that has replaced the locked one.
	if len(q.Foreign(w.entry.Hashes)) == 0 {
		w.entry.Hashes = append(w.entry.Hashes, q.Signed...)
	}
	lost := slices.DeleteFunc(without(platforms, w.platforms), q.Has)
	if len(lost) > 0 && !w.guessed {
		w.notef("dropped %s from %s %s, which has no such package", text.Join(lost), w.name(), w.entry.Version)
	}
	q.Remember()
	return w.narrowed(q, catalog.Where())
}

// lacking measures and returns those of the platforms that the entry does not cover yet.
func (w *want) lacking(ctx context.Context, q *registry.Inquiry, platforms []platform.Platform) ([]platform.Platform, error) {
	if err := q.Measure(ctx, without(platforms, w.platforms)...); err != nil {
		return nil, err
	}
	if err := q.Attribute(ctx, w.entry, platforms, ""); err != nil {
		return nil, err
	}
	lacking := w.uncovered(&q.Release, platforms)
	if err := w.distrust(ctx, q, lacking); err != nil {
		return nil, err
	}
	return lacking, q.Measure(ctx, lacking...)
}

func (w *want) uncovered(r *release.Release, platforms []platform.Platform) []platform.Platform {
	return slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		return !r.Has(on) || r.Coverage(w.entry, on) == release.Covered
	})
}

// cover adds the hashes of packages that were measured.
func (w *want) cover(r *release.Release, platforms []platform.Platform) {
	if len(platforms) > 0 && slices.ContainsFunc(w.old, w.carries) {
		w.notef("added hashes of %s %s for %s", w.name(), w.entry.Version, text.Join(platforms))
	}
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
	const remedy = "if the version was edited by hand, delete the entry and run lockaudit fix; if not, find out why the packages changed before you trust them"
	return refusal(remedy, "hash-mismatch: "+format, e.Provider.Short(w.engine()), e.Version)
}

func hashed(e lockfile.Entry) bool { return e.Count(lockfile.H1)+e.Count(lockfile.ZH) > 0 }
