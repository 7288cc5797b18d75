package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// This file has what a catalog's sources list of its provider.

// list returns the versions that one source has, and asks it once in a run.
func (c *Catalog) list(ctx context.Context, src providerSource) (versionList, error) {
	return c.client.versionLists.Get(versionListKey{src, c.provider}, func() (versionList, error) {
		return src.list(ctx, c.provider)
	})
}

// joinedList is what some sources list together. All roots with those sources share it, since a large provider has
// hundreds of versions to join and sort.
type joinedList struct {
	versionList
	sorted once.Map[string, []constraint.Version] // by the platforms that they have to have
}

type joinedListKey struct {
	earlier *joinedList // of the sources before this one, or nil
	versionListKey
}

// join returns the list of some sources, which may be nil, together with that of one more.
func join(earlier *joinedList, next versionList) *joinedList {
	if earlier == nil {
		return &joinedList{versionList: next}
	}
	all := map[constraint.Version][]platform.Platform{}
	for _, listed := range []versionList{earlier.versionList, next} {
		for v, built := range listed.platforms {
			all[v] = append(all[v], built...)
		}
	}
	return &joinedList{versionList: versionList{platforms: all, whyEmpty: cmp.Or(earlier.whyEmpty, next.whyEmpty)}}
}

// Versions returns every version that can be installed, the oldest first. The caller must not change the result.
func (c *Catalog) Versions(ctx context.Context) ([]constraint.Version, error) {
	return c.VersionsFor(ctx, nil)
}

// VersionsFor is [Catalog.Versions] for those that are listed with a package for each of the platforms.
// It asks for nothing but the lists of versions, and a network mirror's list names no platforms.
func (c *Catalog) VersionsFor(ctx context.Context, platforms []platform.Platform) ([]constraint.Version, error) {
	var all *joinedList
	for _, src := range c.sources {
		listed, err := c.list(ctx, src)
		if err != nil {
			return nil, err
		}
		key := joinedListKey{all, versionListKey{src, c.provider}}
		all = c.client.joinedLists.Get(key, func() *joinedList { return join(all, listed) })
	}
	switch {
	case all == nil:
		return nil, nil
	case len(all.platforms) == 0:
		return nil, all.whyEmpty
	}
	return all.sorted.Get(fmt.Sprint(platforms), func() (versions []constraint.Version) {
		for v, built := range all.platforms {
			if !slices.ContainsFunc(platforms, func(on platform.Platform) bool { return !slices.Contains(built, on) }) {
				versions = append(versions, v)
			}
		}
		slices.SortFunc(versions, constraint.Compare)
		return slices.Clip(versions)
	}), nil
}

// ListedPlatforms returns the platforms that the lists of versions name for one version. It asks for nothing else, and
// some lists name none.
func (c *Catalog) ListedPlatforms(ctx context.Context, v constraint.Version) (all []platform.Platform, _ error) {
	for _, src := range c.sources {
		listed, err := c.list(ctx, src)
		if err != nil || listed.has(v) && len(listed.platforms[v]) == 0 {
			return nil, err
		}
		all = append(all, listed.platforms[v]...)
	}
	return all, nil
}

// Warnings returns what the provider's registry says beside its versions, in its own words. init shows the same.
func (c *Catalog) Warnings(ctx context.Context) (warnings []string) {
	for _, src := range c.sources {
		listed, _ := c.list(ctx, src) // [Catalog.Versions] reports a failure
		warnings = append(warnings, listed.warnings...)
	}
	return warnings
}
