package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
)

// choice is the search for the one release that some uses are to move to.
type choice struct {
	*planner
	uses   []*dependency.Available
	wanted func(dependency.Release) bool

	mayGoBack         bool // a use that has a newer release moves too
	ignoresExclusions bool // the user has named the release, so a != in a constraint gives way
}

// choiceFor returns the search for the release that the user has asked for.
func (p *planner) choiceFor(uses ...*dependency.Available) choice {
	return choice{
		planner:           p,
		uses:              uses,
		wanted:            p.target.matches,
		mayGoBack:         p.target.Version != "",
		ignoresExclusions: p.target.isExact(),
	}
}

// rejection is a reason why one use cannot take one release. The zero value means that it can.
type rejection struct {
	use            *dependency.Available
	reason, remedy string
	violation      *policy.Violation // if that is the reason
	err            error             // if a look-up has failed, in place of the rest
}

// newest returns the newest wanted release that every use can take, and notes what it has passed over.
// Where there is none, it stops the draft.
func (c choice) newest(ctx context.Context) (dependency.Release, bool) {
	var passed [][]rejection
	for _, to := range slices.Backward(c.candidates()) {
		moving := slices.DeleteFunc(slices.Clone(c.uses), func(a *dependency.Available) bool {
			return c.stays(ctx, a, to)
		})
		rejections := c.rejections(ctx, moving, to)
		newerIsUnchecked := len(passed) > 0 && passed[0][0].violation != nil && passed[0][0].violation.Kind.IsGap()
		switch {
		case slices.ContainsFunc(rejections, func(r rejection) bool { return r.err != nil }):
			c.logRejections(rejections)
			return to, false
		case len(rejections) > 0:
			passed = append(passed, rejections)
		case len(moving) == 0 && newerIsUnchecked:
			// Nothing is known to be wrong with the newer release, so the uses cannot be called up to date.
			c.logRejections(passed[0])
			return to, false
		default:
			c.logPassedOver(passed)
			return to, true
		}
	}
	if len(passed) > 0 {
		c.logRejections(passed[0])
	} else {
		c.logUnpublished()
	}
	return dependency.Release{}, false
}

// stays reports whether a use keeps its current release if another is chosen: it has that one, or a newer one and need
// not go back. A use on a release that the policy denies never stays.
func (c choice) stays(ctx context.Context, a *dependency.Available, to dependency.Release) bool {
	return (a.IsAt(to) || a.IsAhead(to) && !c.mayGoBack) && !a.IsDenied(ctx)
}

// candidates returns the wanted releases that are available to any of the uses, the oldest first.
func (c choice) candidates() (all []dependency.Release) {
	seen := map[string]bool{}
	add := func(r dependency.Release) {
		if !seen[r.Name] && c.wanted(r) {
			seen[r.Name] = true
			all = append(all, r)
		}
	}
	for _, a := range c.uses {
		for _, r := range a.Releases {
			add(r)
		}
	}
	slices.SortFunc(all, dependency.Compare)
	return all
}

// rejections checks a release for each use, in parallel, and returns the reasons of those that cannot take it.
func (c choice) rejections(ctx context.Context, uses []*dependency.Available, to dependency.Release) []rejection {
	found := make([]rejection, len(uses))
	parallel.Each(parallel.Remote, len(uses), func(i int) { found[i] = c.checkRelease(ctx, uses[i], to) })
	return slices.DeleteFunc(found, func(r rejection) bool { return r.use == nil })
}

// checkRelease returns why a use cannot take a release: it is not listed, a != or the policy excludes it, or it lacks a
// platform. It returns zero if the use can.
func (c choice) checkRelease(ctx context.Context, a *dependency.Available, to dependency.Release) rejection {
	release := a.Name + " " + to.Name
	if !slices.Contains(a.Releases, to) {
		return rejection{
			use:    a,
			reason: fmt.Sprintf("%s is not listed for %s", release, a.Address),
			remedy: "wait until it is, or add it to your mirror",
		}
	}
	for _, req := range a.Constraints() {
		site := a.Root.Site(req.Module, req.Pos)
		if req.Constraint.ExcludesByName(to.Version) && !c.ignoresExclusions && !site.Downloaded() {
			return rejection{
				use:    a,
				reason: fmt.Sprintf("%s is excluded by != at %s", release, site.At),
				remedy: "to take it anyway, name it: " + a.Name + "@" + to.Name,
			}
		}
	}
	switch violation, err := a.Violation(ctx, to); {
	case err != nil:
		return rejection{use: a, err: err}
	case violation != nil:
		return rejection{use: a, reason: violation.String(), remedy: violation.Remedy(), violation: violation}
	}
	switch absent, err := c.absentPlatforms(ctx, a, to); {
	case err != nil:
		return rejection{use: a, err: err}
	case len(absent) > 0:
		return rejection{
			use: a, reason: fmt.Sprintf("%s has no package for %s", release, text.Join(absent)),
			remedy: "name another version; or, if nobody uses that platform, drop it from your settings and delete " +
				"the provider's entry in the lock file",
		}
	}
	return rejection{}
}

// absentPlatforms returns the platforms that a root requires or has locked, and that a provider's
// release has no package for.
func (c choice) absentPlatforms(
	ctx context.Context, a *dependency.Available, to dependency.Release,
) ([]platform.Platform, error) {
	if a.Provider == nil || a.Root.Library {
		return nil, nil
	}
	platforms, err := fix.PlatformsToKeep(ctx, c.Gatherer, a.Root, a.Provider.Address)
	if err != nil {
		return nil, err
	}
	catalog, err := c.Gatherer.Providers.Catalog(ctx, a.Root, a.Provider.Address)
	if err != nil {
		return nil, err
	}
	lookup, err := catalog.LookUpRelease(ctx, to.Version, platforms)
	if err != nil {
		return nil, err
	}
	return lookup.Absent, nil
}

// logRejections stops the draft with a diagnostic for each rejection.
func (c choice) logRejections(rejections []rejection) {
	for _, r := range rejections {
		switch {
		case r.err != nil:
			c.Log.AddError(r.use.Root, r.err)
		case r.violation != nil && r.violation.Unanswered:
			c.Log.AddError(r.use.Root, &diag.Diagnostic{Kind: diag.Unanswered, Message: r.reason, Hint: r.remedy})
		default:
			c.Log.Refuse(r.use.Root, diag.Span{}, r.reason, r.remedy)
		}
	}
}

// logUnpublished stops the draft because no release is the one that the user has asked for.
func (c choice) logUnpublished() {
	for _, a := range c.uses {
		newest, published := a.Newest(nil)
		if !published {
			c.Log.Refuse(a.Root, diag.Span{}, a.Name+" has no releases",
				"correct its source, or supply a token that can see it")
			continue
		}
		c.Log.Refuse(a.Root, diag.Span{}, fmt.Sprintf("%s has no release %s", a.Name, c.target.Version),
			"name a published one: the newest is "+newest.Name)
	}
}

// logPassedOver logs why newer releases were not taken: every violation of the policy, and of the other rejections only
// those of the newest release.
func (c choice) logPassedOver(passed [][]rejection) {
	var violations []*policy.Violation
	told := false
	for _, rejections := range passed {
		if r := rejections[0]; r.violation != nil {
			violations = append(violations, r.violation)
		} else if !told {
			for _, r := range rejections {
				c.Log.PassOver(r.use.Root, r.reason)
			}
			told = true
		}
	}
	for _, line := range policy.PassedOver(violations) {
		c.Log.PassOver(c.uses[0].Root, line)
	}
}
