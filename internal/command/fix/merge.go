package fix

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

// strays returns the hashes that a merge has brought in from another version.
// If one branch upgrades a provider and another adds a platform, git merges the version line cleanly and only the hashes conflict.
// The old version's hashes then stand under the new version.
func (h *hasher) strays(ctx context.Context, q *registry.Inquiry) ([]lockfile.Hash, error) {
	merged := slices.ContainsFunc(h.old, func(e lockfile.Entry) bool { return !slices.Equal(e.Hashes, h.old[0].Hashes) })
	if !merged || len(q.Signed) == 0 { // a mirror may lack some platforms, so a hash that it cannot explain may still be right
		return nil, nil
	}
	hashes := h.entry.Hashes
	err := q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(hashes)) == 0 })
	return slices.Concat(q.Unexplained(hashes), q.Foreign(hashes)), err
}

func (h *hasher) drop(strays []lockfile.Hash) {
	if len(strays) > 0 {
		h.entry.Hashes = without(h.entry.Hashes, strays)
		h.changes.addf("dropped the hashes that a merge had mixed into %s %s", h.name, h.entry.Version)
	}
}

func without[T comparable](all, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(unwanted, item) })
}
