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
	"github.com/lockaudit/lockaudit/lockfile"
)

// ciPlatform is where nearly every pipeline runs, and where the jobs that setup writes do.
const ciPlatform platform.Platform = "linux_amd64"

// maxSamples bounds the downloads, since matching one lock entry's hashes can take a package for each platform.
const maxSamples = 3

// platformChoice is the platforms that the config file will list.
type platformChoice struct {
	list    []platform.Platform
	origin  string // why these were chosen
	warning string // a sentence, where the lock files suggest that the list is too short
}

// choosePlatforms returns the platforms of the flag, or else CI's and this machine's. Online, it adds those that the
// lock files have hashes for. Offline it can only count those hashes, and warns if they outnumber the platforms.
func choosePlatforms(ctx context.Context, roots []*facts.Root, opts Options) (platformChoice, error) {
	if opts.Platforms != nil {
		return platformChoice{list: opts.Platforms, origin: "from --platform"}, nil
	}
	chosen := platformChoice{list: sortedOnce(ciPlatform, platform.Host), origin: "for CI and this machine"}
	samples := sampleEntries(roots)
	if len(samples) == 0 {
		return chosen, nil
	}
	if opts.Registry == nil {
		if hashes := samples[0].entry.Count(lockfile.H1); hashes > len(chosen.list) {
			const warning = "The lock files have hashes for %d platforms. " +
				"Add those that people use, or let setup --online find them."
			chosen.warning = fmt.Sprintf(warning, hashes)
		}
		return chosen, nil
	}
	locked, err := lockedPlatforms(ctx, opts.Registry, samples)
	if err != nil || len(locked) == 0 {
		return chosen, err
	}
	chosen.list = sortedOnce(slices.Concat(locked, chosen.list)...)
	chosen.origin = "from the hashes in the lock files"
	if len(chosen.list) > len(locked) {
		chosen.origin += ", and for CI and this machine"
	}
	return chosen, nil
}

// sortedOnce returns the platforms sorted, each once.
func sortedOnce(list ...platform.Platform) []platform.Platform {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// sample is a lock entry whose hashes are taken to show the platforms of the whole lock file.
type sample struct {
	root  *facts.Root // the first root that has the entry
	entry *lockfile.Entry
	files int // how many lock files it stands for
}

// key is the same for samples with the same provider, version and hashes.
func (s sample) key() string { return fmt.Sprint(s.entry.Provider, s.entry.Version, s.entry.Hashes) }

// sampleEntries takes from each lock file the entry that most other lock files have too, so that few packages have to
// be downloaded. It returns equal entries once, and first those that stand for the most files.
func sampleEntries(roots []*facts.Root) []sample {
	byRoot := make([][]sample, len(roots))
	copies := map[string]int{}
	for i, r := range roots {
		for _, p := range r.Providers {
			if p.Entry != nil && p.Entry.Count(lockfile.H1) > 0 {
				s := sample{root: r, entry: p.Entry}
				byRoot[i] = append(byRoot[i], s)
				copies[s.key()]++
			}
		}
	}
	byCopies := func(a, b sample) int { return cmp.Compare(copies[a.key()], copies[b.key()]) }
	var chosen, samples []sample
	for _, entries := range byRoot {
		if len(entries) > 0 {
			chosen = append(chosen, slices.MaxFunc(entries, byCopies))
		}
	}
	for _, equal := range text.GroupBy(chosen, sample.key) {
		samples = append(samples, sample{equal[0].root, equal[0].entry, len(equal)})
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(b.files, a.files) })
	return samples
}

// lockedPlatforms returns the platforms that at least half of the sampled lock files have an h1 for.
// It fails only if no sample could be looked up.
func lockedPlatforms(ctx context.Context, g *gather.Gatherer, samples []sample) ([]platform.Platform, error) {
	filesWith := map[platform.Platform]int{}
	var files, matched int
	var firstErr error
	for _, s := range samples[:min(len(samples), 2*maxSamples)] {
		platforms, err := s.platforms(ctx, g)
		firstErr = cmp.Or(firstErr, err)
		if len(platforms) == 0 {
			continue
		}
		for _, on := range platforms {
			filesWith[on] += s.files
		}
		files += s.files
		matched++
		if matched == maxSamples {
			break
		}
	}
	if matched == 0 {
		return nil, firstErr
	}
	maps.DeleteFunc(filesWith, func(_ platform.Platform, n int) bool { return 2*n < files })
	return slices.Sorted(maps.Keys(filesWith)), context.Cause(ctx)
}

// platforms returns the platforms that the entry has an h1 for. It downloads packages until it has matched them all.
func (s sample) platforms(ctx context.Context, g *gather.Gatherer) ([]platform.Platform, error) {
	catalog, err := g.Providers.Catalog(ctx, s.root, s.entry.Provider)
	if err != nil {
		return nil, err
	}
	release, err := catalog.LookUpRelease(ctx, s.entry.Version, []platform.Platform{ciPlatform})
	if err != nil {
		return nil, err
	}
	// An entry with more hashes than there are common platforms was locked for all, which says nothing of who uses the
	// rare ones.
	if s.entry.Count(lockfile.H1) > len(platform.Common())+1 {
		return platform.Common(), nil
	}
	if err := release.HashUntilMatched(ctx, s.entry.Hashes); err != nil {
		return nil, err
	}
	return release.PlatformsOf(s.entry.Hashes), nil
}
