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

// hasher settles the hashes of one entry, after its version has been chosen.
type hasher struct {
	entry    *lockfile.Entry
	old      []lockfile.Entry // the provider's entries in the lock file as it is now
	required []platform.Platform

	engine    lockfile.Engine
	name      string // the provider's name in messages
	catalogOf func(context.Context, lockfile.Address) (*registry.Catalog, error)

	changes *changeList
	guessed bool // the platforms of some old entry could not be learned, so the common platforms stand in
}

// carries reports whether an old entry's hashes are for the same packages as the new entry's.
func (h *hasher) carries(old lockfile.Entry) bool { return sameRelease(old, *h.entry) }

// settle gives the entry an h1 for each required platform, and for each platform that the old entries covered.
func (h *hasher) settle(ctx context.Context, catalog *registry.Catalog) error {
	q, err := catalog.Inquire(ctx, h.entry.Version, h.required)
	if err != nil {
		return err
	}
	strays, err := h.strays(ctx, q)
	if err != nil {
		return err
	}
	platforms, err := h.toCover(ctx, strays)
	if err != nil {
		return err
	}
	lacking, err := h.lacking(ctx, q, platforms)
	if err != nil {
		return err
	}
	h.drop(strays)
	h.cover(&q.Release, lacking)
	// Missing zh hashes are not noted as a change, so they never cause a write, but "providers lock" would add them.
	// They are left out if the entry has a zh that is no longer signed: a signed package may then have replaced the locked package.
	if len(q.Foreign(h.entry.Hashes)) == 0 {
		h.entry.Hashes = append(h.entry.Hashes, q.Signed...)
	}
	lost := slices.DeleteFunc(without(platforms, h.required), q.Has)
	if len(lost) > 0 && !h.guessed {
		h.changes.addf("dropped %s from %s %s, which has no such package", text.Join(lost), h.name, h.entry.Version)
	}
	q.Remember()
	return h.narrowed(q, catalog.Where())
}

// lacking returns the platforms that the entry does not cover yet, after computing the hashes of their packages.
func (h *hasher) lacking(ctx context.Context, q *registry.Inquiry, platforms []platform.Platform) ([]platform.Platform, error) {
	if err := q.Measure(ctx, without(platforms, h.required)...); err != nil {
		return nil, err
	}
	if err := q.Attribute(ctx, h.entry, platforms, ""); err != nil {
		return nil, err
	}
	lacking := h.uncovered(&q.Release, platforms)
	if err := h.distrust(ctx, q, lacking); err != nil {
		return nil, err
	}
	return lacking, q.Measure(ctx, lacking...)
}

func (h *hasher) uncovered(r *release.Release, platforms []platform.Platform) []platform.Platform {
	return slices.DeleteFunc(slices.Clone(platforms), func(on platform.Platform) bool {
		return !r.Has(on) || r.Coverage(h.entry, on) == release.Covered
	})
}

// cover adds the hashes of some platforms' packages to the entry. Those hashes must have been computed already.
func (h *hasher) cover(r *release.Release, platforms []platform.Platform) {
	if len(platforms) > 0 && slices.ContainsFunc(h.old, h.carries) {
		h.changes.addf("added hashes of %s %s for %s", h.name, h.entry.Version, text.Join(platforms))
	}
	for _, on := range platforms {
		p := r.Packages[on]
		h.entry.Hashes = append(h.entry.Hashes, p.H1)
		// Unlike OpenTofu, Terraform records no zh from a mirror. But a zip whose two forms of h1 differ cannot be installed without its zh.
		if p.ZH != "" && (h.engine == lockfile.OpenTofu && len(p.Claimed) > 0 || p.H1 != p.PackedH1) {
			h.entry.Hashes = append(h.entry.Hashes, p.ZH)
		}
	}
}

// distrust fails if a published package may have replaced the locked package, since adding its hash would vouch for it.
func (h *hasher) distrust(ctx context.Context, q *registry.Inquiry, lacking []platform.Platform) error {
	e := *h.entry
	if !hashed(e) || len(q.Packages) == 0 {
		return nil
	}
	refused := slices.ContainsFunc(lacking, func(on platform.Platform) bool { return q.Coverage(&e, on) == release.Refused })
	if q.Recognises(e.Hashes) && refused && len(q.Signed) > 0 {
		if err := q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(e.Hashes)) == 0 }); err != nil {
			return err
		}
		if len(q.Unexplained(e.Hashes))+len(q.Foreign(e.Hashes)) > 0 {
			return h.mismatch(e, "a hash recorded for %s %s belongs to no published package, and may be that of one which was replaced")
		}
	}
	if !q.Recognises(e.Hashes) {
		return h.mismatch(e, noPackage)
	}
	return nil
}

const noPackage = "no hash recorded for %s %s belongs to a published package"

func (h *hasher) mismatch(e lockfile.Entry, format string) error {
	const remedy = "if the version was edited by hand, delete the entry and run lockaudit fix; if not, find out why the packages changed before you trust them"
	return refusal(remedy, "hash-mismatch: "+format, e.Provider.Short(h.engine), e.Version)
}

func hashed(e lockfile.Entry) bool { return e.Count(lockfile.H1)+e.Count(lockfile.ZH) > 0 }
