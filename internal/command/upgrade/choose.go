package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/fix"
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
func (p *planner) choiceFor(offers ...*dependency.Available) choice {
	return choice{
		planner:           p,
		uses:              offers,
		wanted:            p.target.matches,
		mayGoBack:         p.target.Version != "",
		ignoresExclusions: p.target.isExact(),
	}
}

// rejection is a reason why one use cannot take one release.
type rejection struct {
	offer          *dependency.Available
	reason, remedy string
	objection      *policy.Violation // if that is the reason
	failure        error             // if a look-up has failed, in place of the rest
}

// newest returns the newest wanted release that every use can take, and notes what it has passed over.
// Where there is none, it stops the draft.
func (c choice) newest(ctx context.Context) (dependency.Release, bool) {
	var passed [][]rejection
	for _, to := range slices.Backward(c.candidates()) {
		moving := slices.DeleteFunc(slices.Clone(c.uses), func(o *dependency.Available) bool {
			return c.stays(ctx, o, to)
		})
		hindrances := c.rejections(ctx, moving, to)
		switch {
		case slices.ContainsFunc(hindrances, func(h rejection) bool { return h.failure != nil }):
			c.logRejections(hindrances)
			return to, false
		case len(hindrances) > 0:
			passed = append(passed, hindrances)
		case len(moving) == 0 && len(passed) > 0 && passed[0][0].objection != nil &&
			passed[0][0].objection.Kind.IsGap():
			c.logRejections(passed[0]) // nothing is known to be wrong with the newer release, so this is no "up to date"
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

// stays reports whether a use keeps what it has, should a release be chosen. One on a denied release never does.
func (c choice) stays(ctx context.Context, o *dependency.Available, to dependency.Release) bool {
	return (o.IsAt(to) || o.IsAhead(to) && !c.mayGoBack) && !o.IsDenied(ctx)
}

// candidates returns the wanted releases that any use is offered, the oldest first.
func (c choice) candidates() (all []dependency.Release) {
	seen := map[string]bool{}
	add := func(r dependency.Release) {
		if !seen[r.Name] && c.wanted(r) {
			seen[r.Name], all = true, append(all, r)
		}
	}
	for _, o := range c.uses {
		for _, r := range o.Releases {
			add(r)
		}
	}
	slices.SortFunc(all, dependency.Compare)
	return all
}

func (c choice) rejections(ctx context.Context, offers []*dependency.Available, to dependency.Release) []rejection {
	found := make([]rejection, len(offers))
	parallel.Each(parallel.Remote, len(offers), func(i int) { found[i] = c.checkRelease(ctx, offers[i], to) })
	return slices.DeleteFunc(found, func(h rejection) bool { return h.offer == nil })
}

// checkRelease returns zero if there is none.
func (c choice) checkRelease(ctx context.Context, o *dependency.Available, to dependency.Release) rejection {
	release := o.Name + " " + to.Name
	if !slices.Contains(o.Releases, to) {
		return rejection{
			offer:  o,
			reason: fmt.Sprintf("%s is not listed for %s", release, o.Address),
			remedy: "wait until it is, or add it to your mirror",
		}
	}
	for _, d := range o.Constraints() {
		if site := o.Root.Site(d.Module, d.Pos); d.Constraint.Bars(to.Version) && !c.ignoresExclusions && !site.Downloaded() {
			return rejection{
				offer:  o,
				reason: fmt.Sprintf("%s is excluded by != at %s", release, site.At),
				remedy: "to take it anyway, name it: " + o.Name + "@" + to.Name,
			}
		}
	}
	switch objection, err := o.Violation(ctx, to); {
	case err != nil:
		return rejection{offer: o, failure: err}
	case objection != nil:
		return rejection{offer: o, reason: objection.String(), remedy: objection.Remedy(), objection: objection}
	}
	switch absent, err := c.absentPlatforms(ctx, o, to); {
	case err != nil:
		return rejection{offer: o, failure: err}
	case len(absent) > 0:
		return rejection{
			offer: o, reason: fmt.Sprintf("%s has no package for %s", release, text.Join(absent)),
			remedy: "name another version; or, if nobody uses that platform, drop it from your settings and delete " +
				"the provider's entry in the lock file",
		}
	}
	return rejection{}
}

// absentPlatforms returns the platforms that a root requires or has locked, and that a provider's release was not built
// for.
func (c choice) absentPlatforms(
	ctx context.Context, o *dependency.Available, to dependency.Release,
) ([]platform.Platform, error) {
	if o.Provider == nil || o.Root.Library {
		return nil, nil
	}
	platforms, err := fix.PlatformsToKeep(ctx, c.Gatherer, o.Root, o.Provider.Address)
	if err != nil {
		return nil, err
	}
	catalog, err := c.Gatherer.Providers.Catalog(ctx, o.Root, o.Provider.Address)
	if err != nil {
		return nil, err
	}
	inquiry, err := catalog.LookUpRelease(ctx, to.Version, platforms)
	if err != nil {
		return nil, err
	}
	return inquiry.Absent, nil
}

func (c choice) logRejections(hindrances []rejection) {
	for _, h := range hindrances {
		switch {
		case h.failure != nil:
			c.Log.AddError(h.offer.Root, h.failure)
		case h.objection != nil && h.objection.Unanswered:
			c.Log.AddError(h.offer.Root, &diag.Diagnostic{Kind: diag.Unanswered, Message: h.reason, Hint: h.remedy})
		default:
			c.Log.Refuse(h.offer.Root, diag.Span{}, h.reason, h.remedy)
		}
	}
}

func (c choice) logUnpublished() {
	for _, o := range c.uses {
		newest, published := o.Newest(nil)
		if !published {
			c.Log.Refuse(o.Root, diag.Span{}, o.Name+" has no releases",
				"correct its source, or supply a token that can see it")
			continue
		}
		c.Log.Refuse(o.Root, diag.Span{}, fmt.Sprintf("%s has no release %s", o.Name, c.target.Version),
			"name a published one: the newest is "+newest.Name)
	}
}

// logPassedOver tells of every objection of the policy, and of the newest release that had some other hindrance.
func (c choice) logPassedOver(passed [][]rejection) {
	var objections []*policy.Violation
	told := false
	for _, hindrances := range passed {
		if h := hindrances[0]; h.objection != nil {
			objections = append(objections, h.objection)
		} else if !told {
			for _, h := range hindrances {
				c.Log.PassOver(h.offer.Root, h.reason)
			}
			told = true
		}
	}
	for _, line := range policy.PassedOver(objections) {
		c.Log.PassOver(c.uses[0].Root, line)
	}
}
