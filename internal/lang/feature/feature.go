// Package feature is the table of what differs between releases of Terraform and OpenTofu in how they read configuration.
package feature

import (
	"fmt"
	"math"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Release is as much of an engine's version as decides how it reads configuration.
type Release struct {
	Engine lockfile.Engine
	Minor  int // the N of 1.N
}

const (
	never = math.MaxInt
	// Newest is the minor version that is assumed where the real one is not known.
	Newest = never - 1
)

// ReleaseOf returns the release that a version belongs to. The zero version stands for the newest.
func ReleaseOf(engine lockfile.Engine, v versions.Version) Release {
	switch {
	case v == versions.Unspecified || v.Major > 1:
		return Release{engine, Newest}
	case v.Major == 0:
		return Release{engine, 0}
	}
	return Release{engine, int(min(v.Minor, Newest))}
}

// IsTofu reports whether the engine is OpenTofu.
func (r Release) IsTofu() bool { return r.Engine == lockfile.OpenTofu }

// ModuleDialect returns the dialect of a module call's version.
func (r Release) ModuleDialect() constraint.Dialect { return constraint.ForModules(r.IsTofu()) }

// Since stands for a feature. It holds the N of the first release 1.N of each engine that has the feature.
type Since struct {
	Terraform, Tofu int
}

// The features. Each boundary was found by running releases on both sides of it, except where a comment says otherwise.
// A release that was not run is assumed to be on the side that accepts more.
var (
	NullConstraints = Since{4, 0}
	ImportBlocks    = Since{5, 0}
	CheckBlocks     = Since{5, 0}
	EphemeralBlocks = Since{10, 11}
	ActionBlocks    = Since{14, never}
	LanguageBlocks  = Since{never, 12} // from the documentation
	TofuFiles       = Since{never, 8}  // from the documentation
	ProviderForEach = Since{never, 9}

	ImportFollowsTarget = Since{7, never}

	EphemeralOverrides = Since{never, 11} // without it, an override of an ephemeral block is ignored
	ImportsInChildren  = Since{15, 12}

	ParallelInstalls = Since{15, never} // without it, modules are installed in the order of their names

	ComputedSources = Since{15, 8}
	ConstVariables  = Since{15, never} // only const variables may be used in a source
	ConstArguments  = Since{15, 12}    // for OpenTofu, from the documentation
	NullVersions    = Since{15, 10}    // version = null is allowed beside a source that takes no version

	TestFiles             = Since{6, 0}
	HiddenTestFiles       = Since{13, never} // in tests/ only
	MockProviders         = Since{7, never}
	TestProvidersIgnored  = Since{9, never}
	UniqueRunNames        = Since{6, never}
	RemoteSourcesForTests = Since{never, 10}
)

// First returns the first minor version of this engine that has a feature.
func (r Release) First(f Since) int {
	if r.IsTofu() {
		return f.Tofu
	}
	return f.Terraform
}

// Has reports whether the release has a feature.
func (r Release) Has(f Since) bool { return r.Minor >= r.First(f) }

// Needs words what it takes to have a feature that this release lacks.
func (r Release) Needs(f Since) string {
	switch {
	case r.First(f) != never:
		return fmt.Sprintf("%s 1.%d or later", r.Engine.Title(), r.First(f))
	case r.IsTofu():
		return lockfile.Terraform.Title()
	}
	return lockfile.OpenTofu.Title()
}
