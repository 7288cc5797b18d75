package fix

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
)

// firstViolation runs a check of the policy on each of the job's roots, and returns the first violation, or nil.
func (j *job) firstViolation(ask func(*facts.Root) *policy.Violation) *policy.Violation {
	for _, r := range j.roots {
		if violation := ask(r); violation != nil {
			return violation
		}
	}
	return nil
}

// sourceViolation returns a violation if the policy does not allow a provider at all, or nil. Nothing of such a
// provider may be looked up.
func (j *job) sourceViolation(provider lockfile.Address) *policy.Violation {
	return j.firstViolation(func(r *facts.Root) *policy.Violation { return j.gatherer.Vetter.Source(r, provider) })
}

// sourceViolation returns a violation if the policy does not allow the entry's provider at all, or nil.
func (ep *entryPlan) sourceViolation() *policy.Violation { return ep.job.sourceViolation(ep.address) }

// denial returns a violation if the policy denies a version of the provider in any of the roots, or nil.
func (ep *entryPlan) denial(v constraint.Version) *policy.Violation {
	return ep.job.firstViolation(func(r *facts.Root) *policy.Violation {
		return ep.job.gatherer.Vetter.Denial(r, ep.address, v)
	})
}

// keepWithoutLookup keeps the entry of a provider that the policy does not allow, so that the rest of the lock file can
// be mended. It fails if the entry needs a look-up.
func (ep *entryPlan) keepWithoutLookup(violation *policy.Violation) error {
	locked := ep.newestLocked(func(constraint.Version) bool { return true })
	if locked != nil {
		ep.startEntry(choice{version: locked.Version})
	}
	if locked == nil || ep.newHasher().completeFromCache(ep.job.gatherer.Session.Cache) != nil {
		return diag.Refused.Errorf(violation.Remedy(), "%s, so nothing of it was looked up", violation)
	}
	ep.warnings.addf("%s, so its entry was not looked at", violation)
	return nil
}

// policyResult is some versions, divided into those that the policy permits and those that it forbids.
type policyResult struct {
	permitted []constraint.Version // the oldest first
	forbidden []forbidden          // the newest first
}

// forbidden is a version, with the reason why the policy forbids it.
type forbidden struct {
	version constraint.Version
	*policy.Violation
}

// applyPolicy divides some versions by whether the policy permits them. It fails if the look-up of their dates does,
// since an older version would then be chosen for no good reason.
func (c chooser) applyPolicy(ctx context.Context, candidates []constraint.Version) (s policyResult, err error) {
	for _, v := range slices.Backward(candidates) {
		violation := c.job.firstViolation(func(r *facts.Root) (violation *policy.Violation) {
			if err == nil {
				violation, err = c.job.gatherer.Vetter.Provider(ctx, r, c.address, v)
			}
			return violation
		})
		if violation != nil {
			s.forbidden = append(s.forbidden, forbidden{v, violation})
		} else {
			s.permitted = append(s.permitted, v)
		}
	}
	slices.Reverse(s.permitted)
	return s, err
}

// passedOver returns sentences that say why the policy forbids the versions above the one that was taken.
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

// allForbiddenError returns the error for a provider whose candidates the policy all forbids. It names the one that
// will be old enough first, or else the newest.
func (c chooser) allForbiddenError(s policyResult) error {
	violation := s.forbidden[0].Violation
	for _, f := range s.forbidden {
		if f.Kind == policy.TooNew && (violation.Kind != policy.TooNew || f.From.Before(violation.From)) {
			violation = f.Violation
		}
	}
	remedy := violation.Remedy()
	offline := c.job.gatherer.Session.Web == nil
	switch {
	case violation.Kind == policy.Denied && violation.Version != "":
		remedy = "change the constraints, or run lockaudit upgrade " + c.name() + "@VERSION"
	case violation.Kind == policy.AgeUnknown && violation.Address.PublicRegistry() != "" && offline:
		remedy = edit.GoOnlineRemedy
	}
	kind := diag.Refused
	if violation.Unanswered {
		kind = diag.Unanswered
	}
	return kind.Errorf(remedy, "the policy leaves no version of %s that fits: %s", c.name(), violation)
}

// leaveDenied chooses another version for an entry whose locked one fits, but is denied by the policy. The roots may
// pass as they are, so it fails if the move would lose a platform.
func (c chooser) leaveDenied(ctx context.Context, denied constraint.Version) (*choice, error) {
	why := c.denial(denied)
	s, err := c.applyPolicy(ctx, without(c.candidates(nil), []constraint.Version{denied}))
	if err != nil {
		return nil, err
	}
	if len(s.permitted) == 0 {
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
