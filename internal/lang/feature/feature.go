// Package feature is the table of what differs between releases of Terraform and OpenTofu.
// Its rows are in table.go. Package shape has what each block of the language may hold, in the same terms.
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
	unusual bool // it is a pre-release or older than 1.0, so what is listed for 1.N may not apply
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
	r := Release{Engine: engine, Minor: int(min(v.Minor, Newest)), unusual: v.Prerelease != ""}
	line := lineOf(engine)
	if i := line.find(r.Minor, int(min(v.Patch, Newest))); i >= 0 {
		r.patch = line.starts[i].patch
	}
	return r
}

// IsTofu reports whether the engine is OpenTofu.
func (r Release) IsTofu() bool { return r.Engine == lockfile.OpenTofu }

// ModuleDialect returns the dialect in which an engine reads the version of a module call.
func ModuleDialect(engine lockfile.Engine) constraint.Dialect {
	return constraint.ForModules(engine == lockfile.OpenTofu)
}

// Since stands for a feature. It holds the N of the first release 1.N of each engine that has the feature.
type Since struct {
	Terraform, Tofu int
}

// First returns the first minor version of this engine that has a feature.
func (r Release) First(f Since) int {
	if r.IsTofu() {
		return f.Tofu
	}
	return f.Terraform
}

// Has reports whether the release has a feature.
func (r Release) Has(f Since) bool { return r.Minor >= r.First(f) }

// Refuses reports whether the release is known to lack a feature.
// A release that is not listed may have gained what only the other engine had.
func (r Release) Refuses(f Since) bool { return !r.Has(f) && (r.First(f) != Never || r.In(Listed)) }

// Needs names the engine and release that has a feature which this one lacks, as in "Terraform 1.7 or later".
func (r Release) Needs(f Since) string {
	switch {
	case r.First(f) != Never:
		return fmt.Sprintf("%s 1.%d or later", r.Engine.Title(), r.First(f))
	case r.IsTofu():
		return lockfile.Terraform.Title()
	}
	return lockfile.OpenTofu.Title()
}
