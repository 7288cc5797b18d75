package dependency

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Obstacle is a reason why a variable cannot take a release, whatever the other variables take.
type Obstacle struct {
	Kind           ObstacleKind
	Reason, Remedy string
	At             *report.Location    // the line to blame, or nil
	Violation      *policy.Violation   // if the policy forbids the release itself
	Platforms      []platform.Platform // those that the release lacks

	Root    *facts.Root // the first in which it stands
	Release Release
}

// ObstacleKind is the sort of an obstacle.
type ObstacleKind int

// The kinds. A release with one of the first four is passed over, as if it were not published.
const (
	Unlisted      ObstacleKind = iota // a registry or a mirror does not have it, or no longer has its files
	Excluded                          // the user's own constraint singles it out, or asks for a newer one
	Forbidden                         // by the policy
	NoPackage                         // it lacks a platform
	Uninstallable                     // the engine would refuse it, or a part of it cannot be seen
	Mismatch                          // the call's arguments do not fit it
	Uneditable                        // it takes an edit that lockaudit may not make
)

// IsPassedOver reports whether a release with this obstacle does not count as the newest.
func (o *Obstacle) IsPassedOver() bool { return o.Kind <= NoPackage }

// Check returns what stands against a release for one use, or nil. It fails if a look-up does.
type Check func(ctx context.Context, u Use, r Release) (*Obstacle, error)

// Listed is the [Check] that the use's registry, mirror or repository has the release.
func (c *Catalog) Listed(ctx context.Context, u Use, r Release) (*Obstacle, error) {
	switch a := c.Available(ctx, u); {
	case a.Err != nil:
		return nil, a.Err
	case a.Lists(r) || r.Commit != "":
		return nil, nil
	case a.mirror != nil:
		reason := fmt.Sprintf("%s has no %s %s", a.Where, u.Name, r.Name)
		return &Obstacle{Kind: Unlisted, Reason: reason, Remedy: a.mirror.Remedy("that version")}, nil
	default:
		reason := fmt.Sprintf("%s has no %s %s", cmp.Or(a.Where, "its source"), u.Name, r.Name)
		return &Obstacle{Kind: Unlisted, Reason: reason, Remedy: "name a release that is published"}, nil
	}
}

// Permitted is the [Check] of the policy.
func (c *Catalog) Permitted(ctx context.Context, u Use, r Release) (*Obstacle, error) {
	violation, err := c.violation(ctx, u, r)
	return forbiddenBy(violation), err
}

// NotDenied is [Catalog.Permitted] for a release that the use has already, whose age no longer counts.
func (c *Catalog) NotDenied(ctx context.Context, u Use, r Release) (*Obstacle, error) {
	if u.Kind == Provider {
		return forbiddenBy(c.gatherer.Vetter.Denial(u.Root, u.Provider.Address, r.Version)), nil
	}
	violation, _ := c.violation(ctx, u, r) // only the search for a date can fail, and a denial comes before that
	if violation == nil || violation.Kind != policy.Denied {
		return nil, nil
	}
	return forbiddenBy(violation), nil
}

// forbiddenBy returns the obstacle for a violation, or nil for nil.
func forbiddenBy(v *policy.Violation) *Obstacle {
	if v == nil {
		return nil
	}
	return &Obstacle{Kind: Forbidden, Reason: v.String(), Remedy: v.Remedy(), Violation: v}
}

// HasPackages returns the [Check] that a provider's release has a package for each of some platforms. Some lists of
// versions are wrong about that, so it believes the list only once the registry has borne it out.
func (c *Catalog) HasPackages(platformsOf func(context.Context, Use) ([]platform.Platform, error)) Check {
	var hasMissed atomic.Bool
	return func(ctx context.Context, u Use, r Release) (*Obstacle, error) {
		platforms, err := platformsOf(ctx, u)
		if err != nil || len(platforms) == 0 {
			return nil, err
		}
		absent, err := c.absentPlatforms(ctx, u, r, platforms, hasMissed.Load())
		if diag.Is(err, diag.Deleted) {
			return &Obstacle{Kind: Unlisted, Reason: err.Error(), Remedy: diag.Of(err).Hint}, nil
		}
		if err != nil || len(absent) == 0 {
			return nil, err
		}
		hasMissed.Store(true)
		o := &Obstacle{
			Kind:      NoPackage,
			Reason:    fmt.Sprintf("%s %s has no package for %s", u.Name, r.Name, text.Join(absent)),
			Platforms: absent,
			Remedy: "name another version; or, if nobody uses that platform, drop it from your settings and delete " +
				"the provider's entry in the lock file",
		}
		if mirror := c.Available(ctx, u).mirror; mirror != nil {
			o.Reason, o.Remedy = o.Reason+" in "+mirror.Name, mirror.Remedy("the packages for "+text.Join(absent))
		}
		return o, nil
	}
}

// OwnConstraints returns those of a use's constraints that stand in the user's own files.
func (u Use) OwnConstraints() modules.VersionRequirements {
	return u.Constraints().Where(func(c modules.VersionRequirement) bool {
		return c.Module.Package == nil || !u.Root.Site(c.Module, c.Pos).Downloaded()
	})
}

// admittedAsWritten is the [Check] that the user's own constraints admit a release with no edit.
func admittedAsWritten(_ context.Context, u Use, r Release) (*Obstacle, error) {
	excluding := u.OwnConstraints().Excluding(r.Version)
	if len(excluding) == 0 {
		return nil, nil
	}
	c := excluding[0]
	reason := fmt.Sprintf("%s %s is excluded by %q at %s", u.Name, r.Name, c.Constraint, u.Root.Locate(c.Pos))
	return &Obstacle{Kind: Excluded, Reason: reason, Remedy: "run lockaudit fix"}, nil
}

// respectsIntent returns the [Check] of what an edit of the user's own constraints must not undo unasked: a != that
// singles a release out, and a floor that the variable has yet to reach.
func respectsIntent(v *Variable) Check {
	return func(_ context.Context, u Use, r Release) (*Obstacle, error) {
		for _, c := range u.OwnConstraints().Excluding(r.Version) {
			o := &Obstacle{Kind: Excluded, Remedy: "to take it anyway, name it: " + u.Name + "@" + r.Name}
			at := u.Root.Locate(c.Pos)
			goesBack := v.Current != nil && Compare(r, *v.Current) < 0
			switch {
			case c.Constraint.ExcludesByName(r.Version) && !v.Target.isExact():
				o.Reason = fmt.Sprintf("%s %s is excluded by != at %s", u.Name, r.Name, at)
			case c.Constraint.IsAbove(r.Version) && !goesBack && v.Target.Version == "":
				o.Reason = fmt.Sprintf("%s %s is below the %q at %s", u.Name, r.Name, c.Constraint, at)
			default:
				continue
			}
			return o, nil
		}
		return nil, nil
	}
}

// editable is the [Check] that the user's own files can be edited so that they select the release.
func (c *Catalog) editable(_ context.Context, u Use, r Release) (*Obstacle, error) {
	if u.Kind == Module {
		if err := c.tryEdit(func(f *edit.Files) error { return f.Select(u.Call, r.Name) }); err != nil {
			return UneditableCall(u, r, r.Name, err), nil
		}
		return nil, nil
	}
	for _, own := range u.OwnConstraints().Excluding(r.Version) {
		from, to := own.Constraint.Text(), own.Constraint.MoveTo(r.Version)
		if err := c.tryEdit(func(f *edit.Files) error { return f.ReplaceString(own.Pos, from, to) }); err != nil {
			return UneditableConstraint(u, own, r, to, err), nil
		}
	}
	return nil, nil
}

// UneditableCall returns the obstacle of a call whose version or ref could not become written, for the reason err.
func UneditableCall(u Use, r Release, written string, err error) *Obstacle {
	_, at := facts.Selector(u.Call)
	return &Obstacle{
		Kind:   Uneditable,
		Reason: fmt.Sprintf("%s has to move to %s, and its version %v", u.Name, r.Name, err),
		Remedy: edit.ManualRemedy(err, written),
		At:     new(u.Root.Locate(at)),
		Root:   u.Root,
	}
}

// UneditableConstraint is [UneditableCall] for a constraint of the user's that excludes a release.
func UneditableConstraint(u Use, own modules.VersionRequirement, r Release, written string, err error) *Obstacle {
	return &Obstacle{
		Kind:   Uneditable,
		Reason: fmt.Sprintf("the constraint \"%s\" excludes %s %s, and %v", own.Constraint, u.Name, r.Name, err),
		Remedy: edit.ManualRemedy(err, written),
		At:     new(u.Root.Locate(own.Pos)),
		Root:   u.Root,
	}
}
