package fix

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// PlatformsToKeep returns the platforms that another version of a provider must have for a root to lose
// none: those that the root requires, and those that its lock file covers. Matching the locked hashes to
// platforms can take downloads.
func PlatformsToKeep(
	ctx context.Context, g *gather.Gatherer, r *facts.Root, provider lockfile.Address,
) ([]platform.Platform, error) {
	j := &job{jobConfig: &jobConfig{gatherer: g}, roots: []*facts.Root{r}}
	ep := &entryPlan{job: j, address: provider, platforms: r.Platforms}
	if r.Lock.Valid() {
		ep.old = where(r.Lock.File.Entries, func(e lockfile.Entry) bool { return e.Provider == provider })
	}
	return ep.platformsToKeep(ctx)
}

// platformsToKeep returns the platforms that another version must have: the required ones, and those on which the old
// entry may let a root pass.
func (ep *entryPlan) platformsToKeep(ctx context.Context) ([]platform.Platform, error) {
	own, _, err := ep.inheritedCoverage(ctx, ep.old)
	if own.guessed {
		return text.Union(ep.platforms, own.used, own.optional), err
	}
	return text.Union(ep.platforms, own.used), err
}
