package policy

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// InForce is the policies that a run obeys: its own, and the one from before the change under review. It works out each
// answer once, and is safe for concurrent use.
type InForce struct {
	Own  Policy
	Base Policy // at the base of the change under review, so that a change cannot allow what it brings

	sources  once.Map[Address, *Violation]
	versions once.Map[release, *Violation]
}

type release struct {
	Address
	version constraint.Version
}

// IsZero reports whether both policies allow everything.
func (f *InForce) IsZero() bool { return f.Own.IsZero() && f.Base.IsZero() }

// AboutModules reports whether either policy has a setting that may forbid a module.
func (f *InForce) AboutModules() bool {
	about := func(p Policy) bool { return p.Modules != nil || p.Denials != nil || p.MinimumAge != 0 }
	return about(f.Own) || about(f.Base)
}

// AboutFolders reports whether either policy has a deny block for a folder.
func (f *InForce) AboutFolders() bool {
	hasFolder := func(d Denial) bool { return d.Pattern.folder != "" }
	return slices.ContainsFunc(f.Own.Denials, hasFolder) || slices.ContainsFunc(f.Base.Denials, hasFolder)
}

// OnSource is [Policy.OnSource] for both policies.
func (f *InForce) OnSource(a Address) *Violation {
	return f.sources.Get(a, func() *Violation { return stricter(f.Own.OnSource(a), f.Base.OnSource(a)) })
}

// OnVersion is [Policy.OnVersion] for both policies.
func (f *InForce) OnVersion(a Address, v constraint.Version) *Violation {
	return f.versions.Get(release{a, v}, func() *Violation {
		return stricter(f.Own.OnVersion(a, v), f.Base.OnVersion(a, v))
	})
}

// OnRange is [Policy.OnRange] for both policies.
func (f *InForce) OnRange(a Address, constraints constraint.Set) *Violation {
	return stricter(f.Own.OnRange(a, constraints), f.Base.OnRange(a, constraints))
}

// AgeOf is [Policy.AgeOf] for both policies.
func (f *InForce) AgeOf(a Address) Age { return max(f.Own.AgeOf(a), f.Base.AgeOf(a)) }

// stricter chooses between the violations of the two policies, either of which may be nil. A definite one wins over a
// gap, and otherwise the run's own wins.
func stricter(own, base *Violation) *Violation {
	if base == nil || own != nil && (base.Kind.IsGap() || !own.Kind.IsGap()) {
		return own
	}
	base.OfBase = true
	return base
}

// Without returns the policy less the settings of the rules that are turned off.
func (p Policy) Without(rules ...string) Policy {
	if slices.Contains(rules, SourceRule) {
		p.Providers, p.Modules = nil, nil
	}
	if slices.Contains(rules, VersionRule) {
		p.Denials = nil
	}
	if slices.Contains(rules, AgeRule) {
		p.MinimumAge = 0
	}
	return p
}
