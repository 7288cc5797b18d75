package fix

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
)

// firstViolation returns the first objection that any of the lock's roots has.
func (j *job) firstViolation(ask func(*facts.Root) *policy.Violation) *policy.Violation {
	for _, r := range j.roots {
		if o := ask(r); o != nil {
			return o
		}
	}
	return nil
}

// sourceViolation returns the objection to a provider that is not allowed, of which nothing may be looked up.
func (j *job) sourceViolation(provider lockfile.Address) *policy.Violation {
	return j.firstViolation(func(r *facts.Root) *policy.Violation { return j.gatherer.Vetter.Source(r, provider) })
}

func (w *entryPlan) sourceViolation() *policy.Violation { return w.job.sourceViolation(w.address) }

func (w *entryPlan) denial(v constraint.Version) *policy.Violation {
	return w.job.firstViolation(func(r *facts.Root) *policy.Violation {
		return w.job.gatherer.Vetter.Denial(r, w.address, v)
	})
}

// keepWithoutLookup keeps the entry of a provider that is not allowed, if that takes no look-up. The rest of the lock can
// then be mended.
func (w *entryPlan) keepWithoutLookup(o *policy.Violation) error {
	held := w.newestLocked(func(constraint.Version) bool { return true })
	if held != nil {
		w.startEntry(choice{version: held.Version})
	}
	if held == nil || w.newHasher().completeFromCache(w.job.gatherer.Session.Cache) != nil {
		return diag.Refused.Errorf(o.Remedy(), "%s, so nothing of it was looked up", o)
	}
	w.warnings.addf("%s, so its entry was not looked at", o)
	return nil
}

// policyResult is some candidates, sorted by what the policy says of them.
type policyResult struct {
	permitted []constraint.Version // the oldest first
	forbidden []forbidden          // the newest first
}

type forbidden struct {
	version constraint.Version
	*policy.Violation
}

// applyPolicy fails if release dates were asked for in vain, since an older version would then be chosen for no good reason.
func (c chooser) applyPolicy(ctx context.Context, candidates []constraint.Version) (s policyResult, err error) {
	for _, v := range slices.Backward(candidates) {
		o := c.job.firstViolation(func(r *facts.Root) (o *policy.Violation) {
			if err == nil {
				o, err = c.job.gatherer.Vetter.Provider(ctx, r, c.address, v)
			}
			return o
		})
		if o != nil {
			s.forbidden = append(s.forbidden, forbidden{v, o})
		} else {
			s.permitted = append(s.permitted, v)
		}
	}
	slices.Reverse(s.permitted)
	return s, err
}

// passedOver words the objections to the versions above the one that was taken.
func (s policyResult) passedOver(taken constraint.Version) []string {
	var above []*policy.Violation
	for _, f := range s.forbidden {
		if taken.LessThan(f.version) {
			above = append(above, f.Violation)
		}
	}
	said := policy.PassedOver(above)
	for i, line := range said {
		said[i] = "passed over: " + line
	}
	return said
}

// allForbiddenError is the obstacle where the policy forbids every candidate. It names the one that will be old enough first, or
// else the newest.
func (c chooser) allForbiddenError(s policyResult) error {
	o := s.forbidden[0].Violation
	for _, f := range s.forbidden {
		if f.Kind == policy.TooNew && (o.Kind != policy.TooNew || f.From.Before(o.From)) {
			o = f.Violation
		}
	}
	remedy := o.Remedy()
	switch {
	case o.Kind == policy.Denied && o.Version != "":
		remedy = "change the constraints, or run lockaudit upgrade " + c.name() + "@VERSION"
	case o.Kind == policy.AgeUnknown && o.Address.PublicRegistry() != "" && c.job.gatherer.Session.Web == nil:
		remedy = edit.GoOnlineRemedy
	}
	kind := diag.Refused
	if o.Unanswered {
		kind = diag.Unanswered
	}
	return kind.Errorf(remedy, "the policy leaves no version of %s that fits: %s", c.name(), o)
}

// leaveDenied moves off a version that fits and is denied. The roots may pass with it, so the move may not lose a
// platform.
func (c chooser) leaveDenied(ctx context.Context, denied constraint.Version) (*choice, error) {
	why := c.denial(denied)
	s, err := c.applyPolicy(ctx, without(c.candidates(nil), []constraint.Version{denied}))
	if err != nil {
		return nil, err
	} else if len(s.permitted) == 0 {
		s.forbidden = slices.Insert(s.forbidden, 0, forbidden{denied, why})
		return nil, c.allForbiddenError(s)
	}
	platforms, err := c.platformsToKeep(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := c.newestFor(ctx, s.permitted, platforms)
	switch {
	case err != nil:
		return nil, err
	case chosen == nil:
		return nil, diag.Refused.Errorf("delete the entry and run lockaudit fix, if the root can do without a platform",
			"%s; no other version has a package for each of %s", why, text.Join(platforms))
	case chosen.version.LessThan(denied):
		c.warnings.addf("%s goes back to %s, which may refuse a state that %s has written",
			c.name(), chosen.version, denied)
	}
	chosen.reasons = slices.Concat([]string{why.String()}, s.passedOver(chosen.version), chosen.reasons)
	return chosen, nil
}
