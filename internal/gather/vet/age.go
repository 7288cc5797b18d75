package vet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
)

// ageChecker compares releases with the policy's minimum age, and looks up the date of each only once.
type ageChecker struct {
	dates *registry.ReleaseDates
	now   time.Time
	known once.ErrMap[release, *policy.Violation]
}

// check returns the violation of a release that is too new, or whose age is not known. If a look-up has failed, it
// returns that error too.
func (c *ageChecker) check(ctx context.Context, policies *policy.InForce, sel selection) (*policy.Violation, error) {
	undatedHost := func(reason string) *policy.Violation {
		return sel.ageUnknown(reason, exemptHint(sel.address.HostPattern()))
	}
	switch {
	case policies.AgeOf(sel.address) == 0:
		return nil, nil
	case sel.address.IsPrivate():
		return undatedHost("the source is private, and is named to no other service"), nil
	case !sel.address.InRegistry():
		return undatedHost("only a public registry has dates that can be trusted"), nil
	case sel.address.PublicRegistry() == "":
		return undatedHost(sel.address.Host + " has no release dates"), nil
	case len(sel.versions) == 0 && sel.address.IsProvider():
		return sel.ageUnknown("no version is locked", "run lockaudit fix, and commit the lock file"), nil
	case len(sel.versions) == 0 && c.dates.Web == nil:
		return sel.ageUnknown(offline, goOnline), nil
	case len(sel.versions) == 0:
		return sel.ageUnknown("the version is not known", "name one exact version"), nil
	}
	return c.known.Get(release{sel.address, sel.versions[0]}, func() (*policy.Violation, error) {
		return c.lookUp(ctx, policies, sel.address, sel.versions[0])
	})
}

const (
	offline  = "dates need the network"
	goOnline = "run once with --online: later runs use the dates that it has cached"
)

func exemptHint(pattern string) string {
	return fmt.Sprintf("if you trust that source, add %q to release_age_exempt in the policy block", pattern)
}

// lookUp is [ageChecker.check] for a release of a public registry, whose date the cache or the registry has.
func (c *ageChecker) lookUp(
	ctx context.Context, policies *policy.InForce, address policy.Address, version constraint.Version,
) (*policy.Violation, error) {
	sel := selection{address: address, label: version.String()}
	listing := registry.Listing{Registry: address.PublicRegistry(), Name: address.Path}
	published, err := c.dates.Published(ctx, listing, version)
	switch {
	case err == nil:
		violation := policies.AgeOf(address).On(address, sel.label, published, c.now)
		if violation != nil {
			violation.OfBase = policies.Own.AgeOf(address).On(address, sel.label, published, c.now) == nil
		}
		return violation, nil
	case errors.Is(err, diag.ErrOffline):
		return sel.ageUnknown(offline, goOnline), nil
	case errors.Is(err, registry.ErrNotListed):
		hint := "try again later, as a new release may not be listed yet; or, " + exemptHint(address.String())
		violation := sel.ageUnknown("the registry lists no date", hint)
		violation.Unanswered = true
		return violation, nil
	}
	cause := diag.Of(err)
	violation := sel.ageUnknown(cause.Message, cause.Hint)
	violation.Unanswered = true
	const message = "the release dates of %s were not learnt: %s"
	return violation, diag.Unanswered.Errorf(cause.Hint, message, address, cause.Message)
}
