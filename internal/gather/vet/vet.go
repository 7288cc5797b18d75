// Package vet checks providers and modules against the team's policy, and looks up the dates and tags that this takes.
//
// A command that chooses a version asks [Vetter.Provider] or [Vetter.Module]. An audit has [Vetter.Root] look at all
// that a root uses.
package vet

import (
	"context"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Vetter checks releases against the policy of one run. With no policy, it allows everything and looks nothing up. It
// is safe for concurrent use.
type Vetter struct {
	policies     *policy.InForce
	before       *policy.InForce         // for the roots at the base of a change
	lockedAtBase func() map[release]bool // by any root; nil unless a change is reviewed
	ignores      *ignores
	ages         *ageChecker
	tags         Tags

	providers once.Map[lockfile.Address, policy.Address]
	calls     once.Map[callKey, selection]
}

// Tags returns the tags of a git call's repository that name the commit which the call was downloaded at.
type Tags func(ctx context.Context, r *facts.Root, call *modules.Call) []string

type release struct {
	address policy.Address
	version constraint.Version
}

// New returns the vetter for a config file. now decides which releases are old enough, and which ignores have expired.
func New(ws *workspace.Workspace, c *config.Config, dates *registry.ReleaseDates, tags Tags, now time.Time) *Vetter {
	return &Vetter{
		policies: &policy.InForce{Own: inEffect(c.Policy, c.Severities)},
		before:   new(policy.InForce),
		ignores:  &ignores{ws: ws, blocks: c.Ignores, now: now},
		ages:     &ageChecker{dates: dates, now: now},
		tags:     tags,
	}
}

// Base is what the policy needs to know of the commit that a change is compared with.
type Base struct {
	Gate config.Gate
	// Locked returns the lock entries of the commit's roots. It is called only if a provider's age matters.
	Locked func() []lockfile.Entry
}

// Against returns a vetter for the review of a change, for which the policy at the base counts too.
func (v *Vetter) Against(base Base) *Vetter {
	now, then, severities := base.Gate.Head, base.Gate.Base, base.Gate.Severities()
	return &Vetter{
		policies: &policy.InForce{Own: inEffect(now.Policy, severities), Base: inEffect(then.Policy, severities)},
		before:   &policy.InForce{Own: inEffect(then.Policy, then.Severities).Without(policy.AgeRule)},
		lockedAtBase: sync.OnceValue(func() map[release]bool {
			releases := map[release]bool{}
			for _, e := range base.Locked() {
				releases[release{v.addressOf(e.Provider), e.Version}] = true
			}
			return releases
		}),
		ignores: v.ignores,
		ages:    &ageChecker{dates: v.ages.dates, now: v.ages.now},
		tags:    v.tags,
	}
}

// inEffect returns a policy without the settings of the rules that are turned off.
func inEffect(p policy.Policy, severities map[string]report.Severity) policy.Policy {
	for rule, severity := range severities {
		if severity == config.Off {
			p = p.Without(rule)
		}
	}
	return p
}

// Provider returns the violation that a root would have after moving to a version of a provider, or nil. One that an
// ignore covers does not count. The error, a [*diag.Diagnostic], is for a date whose look-up has failed.
func (v *Vetter) Provider(
	ctx context.Context, r *facts.Root, provider lockfile.Address, version constraint.Version,
) (*policy.Violation, error) {
	if v.HasNoPolicy() {
		return nil, nil
	}
	sel := selection{address: v.addressOf(provider), versions: []constraint.Version{version}}
	return v.firstViolation(ctx, r, useOf(r, provider), sel)
}

// Module is [Vetter.Provider] for one of a root's calls, and a version in its registry or a tag. For anything else,
// such as a branch, the violation may be that the version is not known.
func (v *Vetter) Module(
	ctx context.Context, r *facts.Root, call *modules.Call, version string,
) (*policy.Violation, error) {
	address, remote := policy.OfCall(call.Source)
	if v.HasNoPolicy() || !remote {
		return nil, nil
	}
	sel := selection{address: address, label: version, versions: versionsOf(version)}
	if v.policies.AboutFolders() {
		sel.parts = sel.byFolder(call.Source.Actual().Subdir, source.SeriesOf(version))
	}
	return v.firstViolation(ctx, r, facts.Use{Call: call}, sel)
}

// Source returns the violation of a provider that is not allowed in a root, or nil. Nothing may be
// looked up of such a provider.
func (v *Vetter) Source(r *facts.Root, provider lockfile.Address) *policy.Violation {
	if v.HasNoPolicy() {
		return nil
	}
	return v.unlessIgnored(r, provider, v.policies.OnSource(v.addressOf(provider)))
}

// Denial is [Vetter.Provider] for the deny blocks alone. It is for a version that is locked already.
func (v *Vetter) Denial(r *facts.Root, provider lockfile.Address, version constraint.Version) *policy.Violation {
	if v.HasNoPolicy() {
		return nil
	}
	return v.unlessIgnored(r, provider, v.policies.OnVersion(v.addressOf(provider), version))
}

// DeniesModule reports whether a deny block covers a release of a registry module, whatever ignores there are.
func (v *Vetter) DeniesModule(s source.Source, version constraint.Version) bool {
	if v.HasNoPolicy() {
		return false
	}
	key := callKey{source: source.Intern(s)}
	return v.policies.OnVersion(v.calls.Get(key, key.selection).address, version) != nil
}

// unlessIgnored returns a provider's violation, or nil if an ignore covers it. found may be nil.
func (v *Vetter) unlessIgnored(r *facts.Root, provider lockfile.Address, found *policy.Violation) *policy.Violation {
	if found == nil || v.ignores.cover(r, useOf(r, provider), found) {
		return nil
	}
	return found
}

// useOf returns a root's use of a provider, even of one that it does not have yet.
func useOf(r *facts.Root, provider lockfile.Address) facts.Use {
	if p := r.Provider(provider); p != nil {
		return facts.Use{Provider: p}
	}
	return facts.Use{Provider: &facts.Provider{Address: provider}}
}

func (v *Vetter) addressOf(provider lockfile.Address) policy.Address {
	return v.providers.Get(provider, func() policy.Address { return policy.OfProvider(provider) })
}

// firstViolation checks the source, then the version and then the age, and returns the first violation
// that no ignore covers.
func (v *Vetter) firstViolation(
	ctx context.Context, r *facts.Root, use facts.Use, sel selection,
) (*policy.Violation, error) {
	counts := func(violation *policy.Violation) bool { return violation != nil && !v.ignores.cover(r, use, violation) }
	for _, violation := range []*policy.Violation{v.policies.OnSource(sel.address), sel.denial(v.policies)} {
		if counts(violation) {
			return violation, nil
		}
	}
	switch violation, err := v.ages.check(ctx, v.policies, sel); {
	case !counts(violation):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return violation, nil
	}
}
