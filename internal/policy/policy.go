// Package policy is a team's own rules on what may be used: the sources that are allowed, the versions that are denied,
// and how old a release must be. It works on values alone.
package policy

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Policy is the policy and deny blocks of a config file. Its zero value objects to nothing.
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

var leadingV = regexp.MustCompile(`(^|[\s,<>=])v(\d)`)

// ParseVersions reads the versions of a deny block. They are a provider's constraint, in which a version may start with
// v, as tags do.
func ParseVersions(written string) (*constraint.Constraint, error) {
	if strings.TrimSpace(written) == "" {
		return nil, errors.New("it is empty")
	}
	return constraint.Parse(constraint.Provider, leadingV.ReplaceAllString(written, "$1$2"))
}

// IsZero reports whether the policy objects to nothing.
func (p *Policy) IsZero() bool {
	return p.Providers == nil && p.Modules == nil && p.Denials == nil && p.MinimumAge == 0
}

// OnSource returns the objection to a source that is not allowed, or nil.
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

// OnVersion returns the objection to a version that is denied, or nil.
// A pre-release counts by its order, so "< 2.0" denies 1.5.0-rc1. Build metadata counts only where the block names it.
func (p *Policy) OnVersion(a Address, v constraint.Version) *Violation {
	plain := v
	plain.Metadata = ""
	for _, d := range p.Denials {
		if d.Pattern.Matches(a) && (d.Versions == nil || d.Versions.Bounds(v) || d.Versions.Bounds(plain)) {
			if d.Versions == nil {
				return d.objection(Denied, a, "")
			}
			return d.objection(Denied, a, v.String())
		}
	}
	return nil
}

// OnRange is [Policy.OnVersion] for a version of which only its constraints are known. There may be none.
// The objection is [Denied] if they admit only denied versions, and [VersionUnknown] if they admit some.
func (p *Policy) OnRange(a Address, demands constraint.Set) (doubt *Violation) {
	for _, d := range p.Denials {
		if !d.Pattern.Matches(a) {
			continue
		}
		if d.Versions == nil {
			return d.objection(Denied, a, "")
		}
		switch {
		case d.within(demands).Empty():
		case d.Covers(demands):
			return d.objection(Denied, a, demands.Range().String())
		case doubt == nil:
			doubt = d.objection(VersionUnknown, a, "")
		}
	}
	return doubt
}

// Covers reports whether the block denies every version that some constraints admit.
func (d Denial) Covers(demands constraint.Set) bool {
	return d.Versions == nil || d.within(demands).String() == demands.Range().String()
}

func (d Denial) within(demands constraint.Set) constraint.Range {
	return append(slices.Clip(demands), d.Versions).Range()
}

func (d Denial) objection(kind Kind, a Address, version string) *Violation {
	return &Violation{Kind: kind, Address: a, Version: version, Reason: d.Reason, Denial: &d, Pos: d.Pos}
}

// AgeOf returns how old the releases of a source must be. It is zero if their age does not matter.
func (p *Policy) AgeOf(a Address) Age {
	if p.MinimumAge == 0 || !a.ambiguous && p.AgeExempt.matches(a) {
		return 0
	}
	return p.MinimumAge
}
