package setup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// usualCI is where nearly every pipeline runs, and where the jobs that setup writes do.
const usualCI platform.Platform = "linux_amd64"

// mostSamples bounds the downloads, since placing one lock entry's hashes can take a package for each platform.
const mostSamples = 3

// platforms is a choice of platforms, with its grounds.
type platforms struct {
	list   []platform.Platform
	origin string
	doubt  string // a sentence, where the lock files suggest that the list is too short
}

func choosePlatforms(ctx context.Context, roots []*facts.Root, opts Options) (platforms, error) {
	if opts.Platforms != nil {
		return platforms{list: opts.Platforms, origin: "from --platform"}, nil
	}
	chosen := platforms{list: sorted(usualCI, platform.Host), origin: "for CI and this machine"}
	samples := sample(roots)
	switch {
	case len(samples) == 0:
	case opts.Registry != nil:
		shown, err := commonPlatforms(ctx, opts.Registry, samples)
		if err != nil {
			return chosen, err
		}
		if len(shown) > 0 {
			chosen.list, chosen.origin = sorted(append(shown, chosen.list...)...), "from the hashes in the lock files"
		}
		if len(chosen.list) > len(shown) && len(shown) > 0 {
			chosen.origin += ", and for CI and this machine"
		}
	case samples[0][0].entry.Count(lockfile.H1) > len(chosen.list):
		chosen.doubt = fmt.Sprintf("The lock files have hashes for %d platforms. Add those that people use, or let "+
			"setup --online find them.", samples[0][0].entry.Count(lockfile.H1))
	}
	return chosen, nil
}

func sorted(list ...platform.Platform) []platform.Platform {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// witness is the entry that speaks for the lock file of a root.
type witness struct {
	root  *facts.Root
	entry *lockfile.Entry
}

func (w witness) key() string { return fmt.Sprint(w.entry.Provider, w.entry.Version, w.entry.Hashes) }

// sample takes from each lock file the entry that most other lock files have too. It groups equal ones, the largest
// group first.
func sample(roots []*facts.Root) [][]witness {
	byRoot, copies := make([][]witness, len(roots)), map[string]int{}
	for i, r := range roots {
		for _, p := range r.Providers {
			if p.Entry != nil && p.Entry.Count(lockfile.H1) > 0 {
				w := witness{r, p.Entry}
				byRoot[i] = append(byRoot[i], w)
				copies[w.key()]++
			}
		}
	}
	var chosen []witness
	for _, entries := range byRoot {
		if len(entries) > 0 {
			chosen = append(chosen, slices.MaxFunc(entries, func(a, b witness) int {
				return cmp.Compare(copies[a.key()], copies[b.key()])
			}))
		}
	}
	groups := screen.GroupBy(chosen, witness.key)
	slices.SortStableFunc(groups, func(a, b []witness) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// commonPlatforms returns the platforms that at least half of the sampled lock files have an h1 for.
// It fails only if no sample could be looked up.
func commonPlatforms(ctx context.Context, g *gather.Gatherer, samples [][]witness) ([]platform.Platform, error) {
	votes, voters, placed := map[platform.Platform]int{}, 0, 0
	var failure error
	for _, alike := range samples[:min(len(samples), 2*mostSamples)] {
		covered, err := alike[0].platforms(ctx, g)
		failure = cmp.Or(failure, err)
		if len(covered) == 0 {
			continue
		}
		for _, on := range covered {
			votes[on] += len(alike)
		}
		voters += len(alike)
		placed++
		if placed == mostSamples {
			break
		}
	}
	if placed == 0 {
		return nil, failure
	}
	maps.DeleteFunc(votes, func(_ platform.Platform, n int) bool { return 2*n < voters })
	return slices.Sorted(maps.Keys(votes)), context.Cause(ctx)
}

func (w witness) platforms(ctx context.Context, g *gather.Gatherer) ([]platform.Platform, error) {
	catalog, err := g.Providers.Catalog(ctx, w.root, w.entry.Provider)
	if err != nil {
		return nil, err
	}
	q, err := catalog.LookUpRelease(ctx, w.entry.Version, []platform.Platform{usualCI})
	if err != nil {
		return nil, err
	}
	// An entry with more hashes than there are common platforms was locked for all, which says nothing of who uses the
	// rare ones.
	if w.entry.Count(lockfile.H1) > len(platform.Common())+1 {
		return platform.Common(), nil
	}
	if err := q.MeasureUntil(ctx, func() bool { return len(q.Unexplained(w.entry.Hashes)) == 0 }); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.Packages)), func(on platform.Platform) bool {
		return !q.Packages[on].In(w.entry.Hashes)
	}), nil
}

func (p platforms) remark() string { return "platforms: " + text.Join(p.list) + " (" + p.origin + ")" }
