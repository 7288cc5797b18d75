package fix

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// exactChoice returns the version that the caller has chosen for an entry, or nil if the choice is left to fix.
func (w *entryPlan) exactChoice() *choice {
	if w.job.Exactly == nil {
		return nil
	}
	for _, r := range w.job.roots {
		if v, chosen := w.job.Exactly(r, w.address); chosen {
			return &choice{version: v}
		}
	}
	return nil
}

// PlatformsToKeep returns those that another version of a provider must have for a root to lose none:
// the ones that it requires, and the ones that its lock file covers. Placing the locked hashes can take downloads.
func PlatformsToKeep(
	ctx context.Context, g *gather.Gatherer, r *facts.Root, provider lockfile.Address,
) ([]platform.Platform, error) {
	w := &entryPlan{
		job: &job{jobConfig: &jobConfig{gatherer: g}, roots: []*facts.Root{r}}, address: provider, platforms: r.Platforms,
	}
	if r.Lock.Valid() {
		w.old = slices.DeleteFunc(slices.Clone(r.Lock.File.Entries), func(e lockfile.Entry) bool {
			return e.Provider != provider
		})
	}
	return chooser{entryPlan: w}.platformsToKeep(ctx)
}
