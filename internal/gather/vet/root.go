package vet

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
)

// Idle reports whether there is no policy to obey.
func (v *Vetter) Idle() bool { return v.policies.IsZero() }

// Root gives a resolved root its objections. If a change is under review, the root from before it gets its own too.
func (v *Vetter) Root(ctx context.Context, r *facts.Root) {
	var held []pick
	r.Violations = nil // a root may be vetted for more than one patch
	if r.Before != nil {
		for _, use := range usesOf(r.Before) {
			p := v.identify(ctx, v.policies, r.Before, use)
			held, r.Before.Violations = append(held, p),
				append(r.Before.Violations, v.object(v.before, r.Before, use, p)...)
		}
	}
	for _, use := range usesOf(r) {
		p := v.identify(ctx, v.policies, r, use)
		found := v.object(v.policies, r, use, p)
		if !slices.ContainsFunc(held, p.sameAs) {
			found = append(found, v.objectToAge(ctx, r, use, p, found)...)
			v.vetUpgrade(ctx, r, use.Provider)
		}
		r.Violations = append(r.Violations, found...)
	}
	if r.Kind == facts.Stack && r.Whole() && v.policies.AboutModules() {
		v.unseenCalls(r)
	}
}

// objectToAge looks up no date for a release that is forbidden already, or that another root had before the change
// under review.
func (v *Vetter) objectToAge(
	ctx context.Context, r *facts.Root, use facts.Use, p pick, others []facts.Violation,
) []facts.Violation {
	forbidden := slices.ContainsFunc(others, func(o facts.Violation) bool { return !o.Waived && !o.Kind.IsGap() })
	if forbidden || p.local || !selects(r, use) || v.isSettled(p) {
		return nil
	}
	if o, _ := v.onAge(ctx, p); o != nil { // the objection tells of a failure too
		return []facts.Violation{v.waivers.mark(r, facts.Violation{Violation: o, Use: use})}
	}
	return nil
}

func (v *Vetter) isSettled(p pick) bool {
	return v.settled != nil && p.address.IsProvider() && len(p.versions) > 0 && v.policies.AgeOf(p.address) > 0 &&
		v.settled()[release{p.address, p.versions[0]}]
}

// unseenCalls notes the modules of a Stack that were not seen. They are no gaps otherwise, since they have no bearing
// on its lock.
func (v *Vetter) unseenCalls(r *facts.Root) {
	hint := "pass --online, or run lockaudit lock-modules"
	if r.Online {
		hint = "call a source that lockaudit can download, and that the policy allows"
	}
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			if call.Target == nil {
				o := &policy.Violation{
					Kind:   policy.CallsUnknown,
					Reason: "the modules that " + call.Name + " calls, against the policy",
					Hint:   hint,
				}
				r.Violations = append(r.Violations,
					v.waivers.mark(r, facts.Violation{Violation: o, Use: facts.Use{Call: call}}))
			}
		}
	}
}

// vetUpgrade notes what the policy has against the version that init -upgrade would take, and whether it permits a
// lesser move.
func (v *Vetter) vetUpgrade(ctx context.Context, r *facts.Root, p *facts.Provider) {
	if p == nil || !p.LookedUp() || p.Entry == nil {
		return
	}
	demands := p.Constraints.Set()
	for _, version := range slices.Backward(p.Published.Versions) {
		if !p.Entry.Version.LessThan(version) || !demands.Admits(version) {
			continue
		}
		o, _ := v.Provider(ctx, r, p.Address, version) // advice is not worth a gap
		if o == nil {
			p.Published.Permitted = &version
			return
		}
		p.Published.Violation = cmp.Or(p.Published.Violation, o)
	}
}

// usesOf leaves out a lock entry that nothing needs, unless a part of the root that was not seen may need it.
func usesOf(r *facts.Root) []facts.Use {
	uses := make([]facts.Use, 0, len(r.Providers)+len(r.Calls))
	for _, p := range r.Providers {
		if !p.Address.BuiltIn() && (len(p.Requirements) > 0 || !r.Whole()) {
			uses = append(uses, facts.Use{Provider: p})
		}
	}
	for _, call := range r.Calls {
		uses = append(uses, facts.Use{Call: call.Call})
	}
	return uses
}

// selects reports whether a use has a version of its own. A library leaves the versions of providers to its callers.
func selects(r *facts.Root, use facts.Use) bool { return use.Call != nil || !r.Library }

// identify is [Vetter.pickOf], but also asks which tags a commit has, where a deny block makes that matter.
func (v *Vetter) identify(ctx context.Context, policies *policy.InForce, r *facts.Root, use facts.Use) pick {
	p := v.pickOf(use)
	if call := use.Call; call != nil && call.Source.Kind.HasTags() && !p.local && len(p.versions) == 0 {
		if pkg, o := packageOf(call), p.denial(policies); o != nil && o.Kind.IsGap() && pkg != nil &&
			pkg.From == modules.Downloaded {
			p.versions = versionsOf(v.tags(ctx, r, call)...)
		}
	}
	return p
}

// object returns the objections that need no date.
func (v *Vetter) object(policies *policy.InForce, r *facts.Root, use facts.Use, p pick) (found []facts.Violation) {
	if p.local {
		return nil
	}
	for _, o := range [...]*policy.Violation{policies.OnSource(p.address), p.denial(policies)} {
		if o != nil && (!o.Kind.IsGap() || selects(r, use)) {
			found = append(found, v.waivers.mark(r, facts.Violation{Violation: o, Use: use}))
		}
	}
	return found
}
