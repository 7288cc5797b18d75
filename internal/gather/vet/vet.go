// Package vet holds releases against the team's policy, with the dates, tags and ignores that this takes.
//
// A command that chooses a version asks [Vetter.Provider] or [Vetter.Module]. An audit has [Vetter.Root] look at all
// that a root uses.
package vet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Vetter answers for the policy of one run. With no policy, it objects to nothing and looks nothing up. It is safe for
// concurrent use.
type Vetter struct {
	policies *policy.InForce
	before   *policy.InForce         // what the roots at the base of a change are held against
	settled  func() map[release]bool // the releases that some root has locked there; nil unless a change is reviewed
	waivers  *waivers
	calendar *registry.ReleaseDates
	tags     Tags
	now      time.Time

	providers once.Map[lockfile.Address, policy.Address]
	calls     once.Map[callKey, pick]
	ages      once.ErrMap[release, *policy.Violation]
}

// Tags returns the tags of a git call's repository that name the commit which the call was downloaded at.
type Tags func(ctx context.Context, r *facts.Root, call *modules.Call) []string

type release struct {
	address policy.Address
	version constraint.Version
}

// New returns the vetter for a config file. now decides which releases are old enough, and which ignores have expired.
func New(ws *workspace.Workspace, c *config.Config, calendar *registry.ReleaseDates, tags Tags, now time.Time) *Vetter {
	return &Vetter{
		policies: &policy.InForce{Own: inEffect(c.Policy, c.Severities)}, before: new(policy.InForce),
		waivers: &waivers{ws: ws, blocks: c.Ignores, now: now}, calendar: calendar, tags: tags, now: now,
	}
}

// Hold makes the policy at the base of a change count too. It must come before any question.
// locked returns the lock entries at that base, and is called only if the age of a provider comes to matter.
func (v *Vetter) Hold(gate config.Gate, locked func() []lockfile.Entry) {
	v.settled = sync.OnceValue(func() map[release]bool {
		settled := map[release]bool{}
		for _, e := range locked() {
			settled[release{v.addressOf(e.Provider), e.Version}] = true
		}
		return settled
	})
	severities := gate.Severities()
	v.policies = &policy.InForce{
		Own: inEffect(gate.Now.Policy, severities), Base: inEffect(gate.Then.Policy, severities),
	}
	v.before = &policy.InForce{Own: inEffect(gate.Then.Policy, gate.Then.Severities).Without(policy.AgeRule)}
}

func inEffect(p policy.Policy, severities map[string]report.Severity) policy.Policy {
	for rule, severity := range severities {
		if severity == config.Off {
			p = p.Without(rule)
		}
	}
	return p
}

// Provider returns what the policy has against a root moving to a version of a provider, or nil.
// An objection that an ignore covers does not count. The error, a [*web.Failure], is for a date that was asked for in
// vain.
func (v *Vetter) Provider(
	ctx context.Context, r *facts.Root, provider lockfile.Address, version constraint.Version,
) (*policy.Violation, error) {
	if v.policies.IsZero() {
		return nil, nil
	}
	return v.first(ctx, r, useOf(r, provider),
		pick{address: v.addressOf(provider), versions: []constraint.Version{version}})
}

// Module is [Vetter.Provider] for one of a root's calls, and a version in its registry or a tag.
// For anything else, such as a branch, the objection may be that the version is not known.
func (v *Vetter) Module(
	ctx context.Context, r *facts.Root, call *modules.Call, version string,
) (*policy.Violation, error) {
	address, remote := policy.OfCall(call.Source)
	if v.policies.IsZero() || !remote {
		return nil, nil
	}
	return v.first(ctx, r, facts.Use{Call: call}, pick{address: address, label: version, versions: versionsOf(version)})
}

// Source returns the objection to a provider that is not allowed in a root, or nil. Nothing may be looked up of such a
// provider.
func (v *Vetter) Source(r *facts.Root, provider lockfile.Address) *policy.Violation {
	if v.policies.IsZero() {
		return nil
	}
	if o := v.policies.OnSource(v.addressOf(provider)); o != nil &&
		!v.waivers.cover(r, facts.Violation{Violation: o, Use: useOf(r, provider)}) {
		return o
	}
	return nil
}

// Denial is [Vetter.Provider] for the deny blocks alone. It is for a version that is locked already, and so is not
// being chosen.
func (v *Vetter) Denial(r *facts.Root, provider lockfile.Address, version constraint.Version) *policy.Violation {
	if v.policies.IsZero() {
		return nil
	}
	if o := v.policies.OnVersion(v.addressOf(provider), version); o != nil &&
		!v.waivers.cover(r, facts.Violation{Violation: o, Use: useOf(r, provider)}) {
		return o
	}
	return nil
}

func useOf(r *facts.Root, provider lockfile.Address) facts.Use {
	if p := r.Provider(provider); p != nil {
		return facts.Use{Provider: p}
	}
	return facts.Use{Provider: &facts.Provider{Address: provider}}
}

func (v *Vetter) addressOf(provider lockfile.Address) policy.Address {
	return v.providers.Get(provider, func() policy.Address { return policy.OfProvider(provider) })
}

func (v *Vetter) first(ctx context.Context, r *facts.Root, use facts.Use, p pick) (*policy.Violation, error) {
	counts := func(o *policy.Violation) bool {
		return o != nil && !v.waivers.cover(r, facts.Violation{Violation: o, Use: use})
	}
	for _, o := range []*policy.Violation{v.policies.OnSource(p.address), p.denial(v.policies)} {
		if counts(o) {
			return o, nil
		}
	}
	switch o, err := v.onAge(ctx, p); {
	case !counts(o):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return o, nil
	}
}

// onAge returns the objection to a release that is too new, or whose age is not known. If a look-up has failed, it
// returns that too.
func (v *Vetter) onAge(ctx context.Context, p pick) (*policy.Violation, error) {
	age := v.policies.AgeOf(p.address)
	switch {
	case age == 0:
		return nil, nil
	case p.address.IsPrivate():
		return p.undated("the source is private, and is named to no other service",
			exempt(p.address.HostPattern())), nil
	case !p.address.InRegistry():
		return p.undated("only a public registry has dates that can be trusted", exempt(p.address.HostPattern())), nil
	case p.address.PublicRegistry() == "":
		return p.undated(p.address.Host+" has no release dates", exempt(p.address.HostPattern())), nil
	case len(p.versions) == 0 && p.address.IsProvider():
		return p.undated("no version is locked", "run lockaudit fix, and commit the lock file"), nil
	case len(p.versions) == 0 && v.calendar.Web == nil:
		return p.undated(offline, goOnline), nil
	case len(p.versions) == 0:
		return p.undated("the version is not known", "name one exact version"), nil
	}
	return v.ages.Get(release{p.address, p.versions[0]}, func() (*policy.Violation, error) {
		return v.date(ctx, p.address, p.versions[0], age)
	})
}

const (
	offline  = "dates need the network"
	goOnline = "run once with --online: later runs use the dates that it has cached"
)

func exempt(pattern string) string {
	return fmt.Sprintf("if you trust that source, add %q to release_age_exempt in the policy block", pattern)
}

func (v *Vetter) date(
	ctx context.Context, address policy.Address, version constraint.Version, age policy.Age,
) (*policy.Violation, error) {
	p := pick{address: address, label: version.String()}
	published, err := v.calendar.Published(ctx,
		registry.Listing{Registry: address.PublicRegistry(), Name: address.Path}, version)
	switch {
	case err == nil:
		o := age.On(address, p.label, published, v.now)
		if o != nil {
			o.OfBase = v.policies.Own.AgeOf(address).On(address, p.label, published, v.now) == nil
		}
		return o, nil
	case errors.Is(err, diag.ErrOffline):
		return p.undated(offline, goOnline), nil
	case errors.Is(err, registry.ErrNotListed):
		o := p.undated("the registry lists no date",
			"try again later, as a new release may not be listed yet; or, "+exempt(address.String()))
		o.Unanswered = true
		return o, nil
	}
	failure := diag.Of(err)
	o := p.undated(failure.Message, failure.Hint)
	o.Unanswered = true
	return o, diag.Unanswered.Errorf(failure.Hint, "the release dates of %s were not learnt: %s",
		address, failure.Message)
}
