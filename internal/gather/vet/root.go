package vet

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/policy"
)

// HasNoPolicy reports whether there is no policy to obey.
func (v *Vetter) HasNoPolicy() bool { return v.policies.IsZero() }

// Root returns a resolved root with its violations. If a change is under review, the root from before the change has
// its own too, and only the releases that are new are checked for their age.
func (v *Vetter) Root(ctx context.Context, resolved *facts.Root) *facts.Root {
	r := resolved.Clone()
	r.Violations = nil
	var usedBefore []selection
	if r.Before != nil {
		r.Before = r.Before.Clone()
		for _, use := range usesOf(r.Before) {
			sel := v.selectionWithTags(ctx, v.policies, r.Before, use)
			usedBefore = append(usedBefore, sel)
			found := v.checkSourceAndVersion(v.before, r.Before, use, sel)
			r.Before.Violations = append(r.Before.Violations, found...)
		}
	}
	for _, use := range usesOf(r) {
		sel := v.selectionWithTags(ctx, v.policies, r, use)
		found := v.checkSourceAndVersion(v.policies, r, use, sel)
		if !slices.ContainsFunc(usedBefore, sel.sameAs) {
			found = append(found, v.checkAge(ctx, r, use, sel, found)...)
			v.checkUpgrade(ctx, r, use.Provider)
		}
		r.Violations = append(r.Violations, found...)
	}
	if r.Kind == facts.Stack && r.Whole() && v.policies.AboutModules() {
		v.noteUnseenCalls(r)
	}
	return r
}

// checkAge returns the violation of the minimum age, if there is one. It looks up no date for a release that one of the
// others forbids already, or that any root had locked before the change under review.
func (v *Vetter) checkAge(
	ctx context.Context, r *facts.Root, use facts.Use, sel selection, others []facts.Violation,
) []facts.Violation {
	forbids := func(violation facts.Violation) bool { return !violation.Ignored && !violation.Kind.IsGap() }
	if slices.ContainsFunc(others, forbids) || sel.local || !selects(r, use) || v.wasLockedAtBase(sel) {
		return nil
	}
	// The violation tells of a failed look-up too, so the error adds nothing.
	if violation, _ := v.ages.check(ctx, v.policies, sel); violation != nil {
		return []facts.Violation{v.ignores.mark(r, use, violation)}
	}
	return nil
}

// wasLockedAtBase reports whether some root had locked a provider's release before the change under review.
func (v *Vetter) wasLockedAtBase(sel selection) bool {
	if v.lockedAtBase == nil || !sel.address.IsProvider() || len(sel.versions) == 0 {
		return false
	}
	// Reading every lock file at the base is costly, so it is left until an age matters.
	return v.policies.AgeOf(sel.address) > 0 && v.lockedAtBase()[release{sel.address, sel.versions[0]}]
}

// noteUnseenCalls adds a gap for each module of a Stack that was not seen. The graph has none for them, since they have
// no bearing on a Stack's lock.
func (v *Vetter) noteUnseenCalls(r *facts.Root) {
	hint := "pass --online, or run lockaudit lock-modules"
	if r.Online {
		hint = "call a source that lockaudit can download, and that the policy allows"
	}
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			if call.Target == nil {
				violation := &policy.Violation{
					Kind:   policy.CallsUnknown,
					Reason: "the modules that " + call.Name + " calls, against the policy",
					Hint:   hint,
				}
				r.Violations = append(r.Violations, v.ignores.mark(r, facts.Use{Call: call}, violation))
			}
		}
	}
}

// checkUpgrade records whether the policy forbids the version that init -upgrade would move a provider to.
func (v *Vetter) checkUpgrade(ctx context.Context, r *facts.Root, p *facts.Provider) {
	if p == nil || !p.LookedUp() || p.Entry == nil {
		return
	}
	if newest, found := p.Newest(); found && p.Entry.Version.LessThan(newest) {
		p.Published.Violation, _ = v.Provider(ctx, r, p.Address, newest) // advice is not worth a gap
	}
}

// usesOf returns a root's providers and remote calls. It leaves out a lock entry that nothing needs, unless a part of
// the root that was not seen may need it.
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

// selectionWithTags is [Vetter.selectionOf], but also asks which tags a commit has, where a
// deny block makes that matter.
func (v *Vetter) selectionWithTags(
	ctx context.Context, policies *policy.InForce, r *facts.Root, use facts.Use,
) selection {
	sel := v.selectionOf(use)
	if use.Call != nil && !sel.local && (policies.AboutFolders() || v.before.AboutFolders()) {
		sel.parts = v.partsOf(ctx, r, use.Call, sel)
	}
	if use.Call == nil || !use.Call.Source.Kind.HasTags() || sel.local || len(sel.versions) > 0 {
		return sel
	}
	if denial := sel.denialOfAddress(policies); denial != nil && denial.Kind.IsGap() && isDownloaded(use.Call) {
		sel.versions = versionsOf(v.tags(ctx, r, use.Call)...)
	}
	return sel
}

// checkSourceAndVersion returns the violations of the allow lists and the deny blocks, which need no date.
func (v *Vetter) checkSourceAndVersion(
	policies *policy.InForce, r *facts.Root, use facts.Use, sel selection,
) (found []facts.Violation) {
	if sel.local {
		return nil
	}
	for _, violation := range [...]*policy.Violation{policies.OnSource(sel.address), sel.denial(policies)} {
		if violation != nil && (!violation.Kind.IsGap() || selects(r, use)) {
			found = append(found, v.ignores.mark(r, use, violation))
		}
	}
	return found
}
