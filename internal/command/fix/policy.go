package fix

import (
	"context"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/solver"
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
	if locked == nil || ep.newHasher().completeFromCache() != nil {
		return diag.Refused.Errorf(violation.Remedy(), "%s, so nothing of it was looked up", violation)
	}
	ep.warnings.addf("%s, so its entry was not looked at", violation)
	return nil
}

// allForbiddenError returns the error for a provider whose candidates the policy all forbids. It names the one that
// will be old enough first, or else the first.
func (c chooser) allForbiddenError(forbidden []*dependency.Obstacle) error {
	violation := forbidden[0].Violation
	for _, o := range forbidden {
		v := o.Violation
		if v.Kind == policy.TooNew && (violation.Kind != policy.TooNew || v.From.Before(violation.From)) {
			violation = v
		}
	}
	remedy := violation.Remedy()
	offline := c.job.gatherer.Session.Web == nil
	switch {
	case violation.Kind == policy.Denied && violation.Version != "":
		upgrade := render.Command(append([]string{"upgrade", c.name() + "@VERSION"}, c.job.roots[0].Rerun.Flags...)...)
		remedy = "change the constraints, or run " + render.CommandForEach(upgrade, c.job.paths())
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
	toKeep := sync.OnceValues(func() ([]platform.Platform, error) { return c.platformsToKeep(ctx) })
	chosen, tried, err := c.solve(ctx, move{&denied, solver.EitherWay}, toKeep)
	switch {
	case err != nil:
		return nil, err
	case chosen != nil:
		chosen.reasons = slices.Insert(chosen.reasons, 0, why.String())
		return chosen, nil
	case slices.ContainsFunc(tried, lacksPackage):
		platforms, _ := toKeep()
		return nil, diag.Refused.Errorf("delete the entry and run lockaudit fix, if the root can do without a platform",
			"%s; no other version has a package for each of %s", why, text.Join(platforms))
	}
	return nil, c.allForbiddenError(slices.Insert(tried, 0, &dependency.Obstacle{Violation: why}))
}
