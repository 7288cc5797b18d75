package modules

import (
	"fmt"
	"math"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// release is as much of an engine's version as decides how it reads configuration.
type release struct {
	engine lockfile.Engine
	minor  int // the N of 1.N
}

const (
	never  = math.MaxInt
	newest = never - 1
)

func releaseOf(engine lockfile.Engine, v versions.Version) release {
	switch {
	case v == versions.Unspecified || v.Major > 1:
		return release{engine, newest}
	case v.Major == 0:
		return release{engine, 0}
	}
	return release{engine, int(min(v.Minor, newest))}
}

func (r release) isTofu() bool { return r.engine == lockfile.OpenTofu }

func (r release) moduleDialect() constraint.Dialect { return constraint.ForModules(r.isTofu()) }

// feature is a behaviour, by the first 1.N of each engine that has it.
type feature struct {
	terraform, tofu int
}

// Each was found by running releases on both sides of the change, except where it says otherwise.
// Where a release in between or after was not run, it is assumed to be the one that accepts more.
var (
	nullConstraints = feature{4, 0}
	importBlocks    = feature{5, 0}
	checkBlocks     = feature{5, 0}
	ephemeralBlocks = feature{10, 11}
	actionBlocks    = feature{14, never}
	languageBlocks  = feature{never, 12} // from the documentation
	tofuFiles       = feature{never, 8}  // from the documentation
	providerForEach = feature{never, 9}

	importFollowsTarget = feature{7, never}

	ephemeralOverrides = feature{never, 11} // without it they are ignored
	importsInChildren  = feature{15, 12}

	parallelInstalls = feature{15, never} // else modules are installed in the order of their names

	computedSources = feature{15, 8}
	constVariables  = feature{15, never} // only they may make a source
	constArguments  = feature{15, 12}    // OpenTofu's from the documentation
	nullVersions    = feature{15, 10}    // beside a source that takes no version

	testFiles             = feature{6, 0}
	hiddenTestFiles       = feature{13, never} // in tests/ only
	mockProviders         = feature{7, never}
	testProvidersIgnored  = feature{9, never}
	uniqueRunNames        = feature{6, never}
	remoteSourcesForTests = feature{never, 10}
)

func (r release) first(f feature) int {
	if r.isTofu() {
		return f.tofu
	}
	return f.terraform
}

func (r release) has(f feature) bool { return r.minor >= r.first(f) }

// needs words what it takes to have a feature that this release lacks.
func (r release) needs(f feature) string {
	switch {
	case r.first(f) != never:
		return fmt.Sprintf("%s 1.%d or later", r.engine.Title(), r.first(f))
	case r.isTofu():
		return lockfile.Terraform.Title()
	}
	return lockfile.OpenTofu.Title()
}
