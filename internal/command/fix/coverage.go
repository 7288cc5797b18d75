package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// toCover returns the required platforms, and those whose h1 would be lost when an old entry or a stray hash is dropped.
func (h *hasher) toCover(ctx context.Context, strays []lockfile.Hash) ([]platform.Platform, error) {
	platforms := slices.Clone(h.required)
	left := lockfile.Entry{Hashes: without(h.entry.Hashes, strays)}
	for _, old := range h.old {
		if !h.carries(old) {
			covered, err := h.coveredBy(ctx, old)
			if err != nil {
				return nil, err
			}
			platforms = append(platforms, covered...)
		} else if old.Count(lockfile.H1) > left.Count(lockfile.H1) {
			platforms = append(platforms, h.guess()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(platforms))), nil
}

// guess stands in for platforms that cannot be learned. It returns all the common platforms, since a spare hash does no harm.
func (h *hasher) guess() []platform.Platform {
	h.guessed = true
	return platform.Common()
}

// narrowed fails if the entry covers fewer platforms than an old entry did, because a mirror lacks the other packages.
func (h *hasher) narrowed(q *registry.Inquiry, mirror string) error {
	wider := func(old lockfile.Entry) bool { return old.Count(lockfile.H1) > h.entry.Count(lockfile.H1) }
	if !h.guessed || len(q.Signed) > 0 || len(q.Packages) == 0 || !slices.ContainsFunc(h.old, wider) {
		return nil
	}
	return refusal("run it with a CLI config file that reaches every platform; or, if the others are not needed, delete the entry",
		"%s has %s %s for fewer platforms than the lock covers now", mirror, h.name, h.entry.Version)
}

// coveredBy returns the platforms that an old entry has an h1 for.
func (h *hasher) coveredBy(ctx context.Context, old lockfile.Entry) ([]platform.Platform, error) {
	if !hashed(old) {
		return nil, nil
	}
	q, err := h.explain(ctx, old)
	if err != nil && old.Provider == h.entry.Provider {
		return nil, err
	}
	switch unknown := err != nil || len(q.Packages) == 0; { // the other engine's registry is out of reach, or the version is withdrawn
	case unknown && old.Count(lockfile.H1) > 0:
		return h.guess(), nil
	case unknown:
		return nil, nil
	case !q.Recognises(old.Hashes):
		return nil, h.mismatch(old, noPackage)
	case len(q.Signed) == 0 && len(q.Unexplained(old.Hashes)) > 0: // a mirror may hold only some platforms
		return h.guess(), nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(q.Packages)), func(on platform.Platform) bool { return !q.Packages[on].In(old.Hashes) }), nil
}

func (h *hasher) explain(ctx context.Context, old lockfile.Entry) (*registry.Inquiry, error) {
	catalog, err := h.catalogOf(ctx, old.Provider)
	if err != nil {
		return nil, err
	}
	q, err := catalog.Inquire(ctx, old.Version, h.required)
	if err == nil {
		err = q.Attribute(ctx, &old, h.required, "")
	}
	if err == nil && q.Recognises(old.Hashes) {
		err = q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(old.Hashes)) == 0 })
	}
	return q, err
}
