package dependency

import (
	"slices"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// releaseLists turns each list of versions into releases once, however many roots use the dependency.
type releaseLists struct {
	versions once.Map[sameSlice[constraint.Version], []Release]
	modules  once.Map[sameSlice[*goversion.Version], []Release]
	tags     once.Map[tagListKey, []Release]
}

// sameSlice identifies a list by its place in memory, since a session gives every root the same slice.
type sameSlice[V any] struct {
	first  *V
	length int
}

// tagListKey is equal for the calls that can move to the same tags.
type tagListKey struct {
	refs            *git.Refs
	current, folder string
}

// ofVersions returns the releases of a provider or an engine, whose versions are in order.
func (l *releaseLists) ofVersions(versions []constraint.Version) []Release {
	return convertOnce(&l.versions, versions, ReleaseOf)
}

// ofModule returns the releases of a registry module, which are named as the engines ask for them.
func (l *releaseLists) ofModule(versions []*goversion.Version) []Release {
	return convertOnce(&l.modules, versions, func(v *goversion.Version) Release {
		return Release{Version: constraint.Convert(v), Name: v.String()}
	})
}

func convertOnce[V any](known *once.Map[sameSlice[V], []Release], versions []V, convert func(V) Release) []Release {
	if len(versions) == 0 {
		return nil
	}
	return known.Get(sameSlice[V]{&versions[0], len(versions)}, func() []Release {
		releases := make([]Release, len(versions))
		for i, v := range versions {
			releases[i] = convert(v)
		}
		slices.SortStableFunc(releases, Compare)
		return releases
	})
}
