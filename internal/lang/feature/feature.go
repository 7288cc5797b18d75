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

	patch   int  // zero, unless a check has changed since 1.N.0
	unusual bool // it is a pre-release or older than 1.0, so what is listed for 1.N may not hold
}

const (
	// Never is the minor version of a feature that no known release of an engine has.
	Never = math.MaxInt
	// Newest is the minor version that is assumed where the real one is not known.
	Newest = Never - 1
)

// ReleaseOf returns the release that a version belongs to. The zero version stands for the newest.
func ReleaseOf(engine lockfile.Engine, v versions.Version) Release {
	switch {
	case v == versions.Unspecified || v.Major > 1:
		return Release{Engine: engine, Minor: Newest}
	case v.Major == 0:
		return Release{Engine: engine, unusual: true}
	}
	r, line := Release{Engine: engine, Minor: int(min(v.Minor, Newest)), unusual: v.Prerelease != ""}, lineOf(engine)
	if i := line.find(r.Minor, int(min(v.Patch, Newest))); i >= 0 {
		r.patch = line.starts[i].patch
	}
	return r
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
	Actions         = Since{14, Never}
	LanguageBlocks  = Since{Never, 12} // from the source
	TofuFiles       = Since{Never, 8}  // from the documentation
	ProviderForEach = Since{Never, 9}

	ImportFollowsTarget = Since{7, Never}

	EphemeralOverrides = Since{Never, 11} // without it, an override of an ephemeral block is ignored
	ImportsInChildren  = Since{16, 14}    // from the source, which for OpenTofu ends at 1.13

	ParallelInstalls = Since{15, Never} // without it, modules are installed in the order of their names

	ComputedSources = Since{15, 8}
	ConstVariables  = Since{15, Never} // only const variables may be used in a source
	NullVersions    = Since{15, 10}    // version = null is allowed beside a source that takes no version

	TestFiles             = Since{6, 0}
	HiddenTestFiles       = Since{13, Never} // in tests/ only
	MockProviders         = Since{7, Never}
	TestProvidersIgnored  = Since{9, Never}
	RemoteSourcesForTests = Since{Never, 10}
)

// The releases that make a check across files. Package shape has the checks of one file.
var (
	CheckedInputs     = Terraform.From(15) // a call's arguments must fit the module's variables
	CheckedValues     = Terraform.From(15) // a variables file must give constants
	CheckedAliases    = Terraform.From(3) | OpenTofu.All()
	CheckedImportKeys = Terraform.From(7) | OpenTofu.All()    // an import of one instance is held against its resource too
	PlainNamespaces   = Terraform.Before(16) | OpenTofu.All() // a provider's namespace must not have an underscore

	// ValidatedConstants hold a const variable against its validation blocks during init.
	ValidatedConstants = Terraform.From(15)

	// These are about the record of the backend in .terraform. Terraform 1.8 and OpenTofu 1.12 were not run.
	CurrentBackendFormat = Terraform.From(9) | OpenTofu.From(12) // it must not be in an older format
	StrictBackendRecords = Terraform.From(9)                     // nor be empty, or have Terraform 0.8's remote state

	// UncheckedEnabled let a call have enabled although its module configures a provider. The boundary is from the source.
	UncheckedEnabled = OpenTofu.From(11) &^ OpenTofu.FromPatch(11, 4)

	// UncheckedImports let an import block pass in a module that is called, although they do not have [ImportsInChildren].
	UncheckedImports = Terraform.From(15) &^ Terraform.FromPatch(15, 9)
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

// Refuses reports whether the release is known to lack a feature. One that is not listed may have gained what only the other engine had.
func (r Release) Refuses(f Since) bool { return !r.Has(f) && (r.First(f) != Never || r.In(Listed)) }

// Needs words what it takes to have a feature that this release lacks.
func (r Release) Needs(f Since) string {
	switch {
	case r.First(f) != Never:
		return fmt.Sprintf("%s 1.%d or later", r.Engine.Title(), r.First(f))
	case r.IsTofu():
		return lockfile.Terraform.Title()
	}
	return lockfile.OpenTofu.Title()
}
