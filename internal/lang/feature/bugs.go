package feature

import (
	"slices"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Bug is a behaviour that some releases have, and that a patch release has ended. It lists the ranges that have it.
type Bug []versionRange

// versionRange is the versions of an engine from one on, and below another. A zero from has no floor.
type versionRange struct {
	engine       lockfile.Engine
	from, before versions.Version
}

// v1 returns the version 1.minor.patch.
func v1(minor, patch uint64) versions.Version {
	return versions.Version{Major: 1, Minor: minor, Patch: patch}
}

// Affects reports whether a version of an engine has the bug. A pre-release counts as its release.
// The zero version stands for the newest, which has none of the bugs.
func (b Bug) Affects(engine lockfile.Engine, v versions.Version) bool {
	v.Prerelease, v.Metadata = "", ""
	return v != versions.Unspecified && slices.ContainsFunc(b, func(r versionRange) bool {
		return r.engine == engine && !v.LessThan(r.from) && v.LessThan(r.before)
	})
}
