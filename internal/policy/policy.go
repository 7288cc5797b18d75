// Package policy is a team's own rules on what may be used: the sources that are allowed, the versions that are denied,
// and how old a release must be. It works on values alone.
package policy

import (
	"errors"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Policy is the policy and deny blocks of a config file. Its zero value allows everything.
type Policy struct {
	Providers, Modules *List // what is allowed; nil if everything is
	Denials            []Denial

	MinimumAge Age
	AgeExempt  *List // nil if nothing is
}

// List is the patterns of one key.
type List struct {
	Patterns []Pattern
	Pos      diag.Span
}

func (l *List) matches(a Address) bool {
	return l != nil && slices.ContainsFunc(l.Patterns, func(p Pattern) bool { return p.Matches(a) })
}

// Denial is a deny block.
type Denial struct {
	Pattern  Pattern
	Versions *constraint.Constraint // nil for every version
	Reason   string
	Pos      diag.Span
}

var leadingV = lazyregexp.New(`(^|[\s,<>=])v(\d)`)

// ParseVersions reads the versions of a deny block. They are a provider's constraint, except that a version may start
// with v, as tags do.
func ParseVersions(written string) (*constraint.Constraint, error) {
	if strings.TrimSpace(written) == "" {
		return nil, errors.New("it is empty")
	}
	return constraint.Parse(constraint.Provider, leadingV.ReplaceAllString(written, "$1$2"))
}

// IsZero reports whether the policy allows everything.
func (p *Policy) IsZero() bool {
	return p.Providers == nil && p.Modules == nil && p.Denials == nil && p.MinimumAge == 0
}

// OnSource returns the violation of a source that is not allowed, or nil.
func (p *Policy) OnSource(a Address) *Violation {
	allowed := p.Modules
	if a.IsProvider() {
		allowed = p.Providers
	}
	if allowed == nil || !a.ambiguous && allowed.matches(a) {
		return nil
	}
	return &Violation{Kind: NotAllowed, Address: a, Pos: allowed.Pos}
}

// OnVersion returns the violation of a version that is denied, or nil. A pre-release counts by its order, so "< 2.0"
// denies 1.5.0-rc1. Build metadata counts only where the block names it.
func (p *Policy) OnVersion(a Address, v constraint.Version) *Violation {
	plain := v
	plain.Metadata = ""
	for _, d := range p.Denials {
		switch {
		case !d.Pattern.Matches(a):
		case d.Versions == nil:
			return d.violation(Denied, a, "")
		case d.Versions.Bounds(v) || d.Versions.Bounds(plain):
			return d.violation(Denied, a, v.String())
		}
	}
	return nil
}

// OnRange is [Policy.OnVersion] for a version of which only the constraints are known. There may be none. The violation
// is [Denied] if they admit only denied versions, and [VersionUnknown] if they admit some.
func (p *Policy) OnRange(a Address, constraints constraint.Set) (unknown *Violation) {
	for _, d := range p.Denials {
		if !d.Pattern.Matches(a) {
			continue
		}
		if d.Versions == nil {
			return d.violation(Denied, a, "")
		}
		switch {
		case d.deniedPart(constraints).Empty():
		case d.Covers(constraints):
			return d.violation(Denied, a, constraints.Range().String())
		case unknown == nil:
			unknown = d.violation(VersionUnknown, a, "")
		}
	}
	return unknown
}

// Covers reports whether the block denies every version that some constraints admit.
func (d Denial) Covers(constraints constraint.Set) bool {
	return d.Versions == nil || d.deniedPart(constraints).String() == constraints.Range().String()
}

// deniedPart returns the versions that the constraints admit and the block denies.
func (d Denial) deniedPart(constraints constraint.Set) constraint.Range {
	return append(slices.Clip(constraints), d.Versions).Range()
}

func (d Denial) violation(kind Kind, a Address, version string) *Violation {
	return &Violation{Kind: kind, Address: a, Version: version, Reason: d.Reason, Denial: &d, Pos: d.Pos}
}

// AgeOf returns how old the releases of a source must be. It is zero if their age does not matter.
func (p *Policy) AgeOf(a Address) Age {
	if p.MinimumAge == 0 || !a.ambiguous && p.AgeExempt.matches(a) {
		return 0
	}
	return p.MinimumAge
}
