// Package dates finds out when the releases of providers and modules were published.
//
// No registry protocol has that. Each public registry has a service of its own for it, and other hosts have none.
package registry

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Listing is a provider or a module in a public registry.
type Listing struct {
	Registry lockfile.Engine
	Name     string // NAMESPACE/TYPE of a provider, or NAMESPACE/NAME/SYSTEM of a module
}

func (s Listing) noun() string {
	if strings.Count(s.Name, "/") == 1 {
		return "provider"
	}
	return "module"
}

// ReleaseDates has the dates of one run. It asks about each subject at most once, and is safe for concurrent use.
type ReleaseDates struct {
	Web   *web.Client // nil offline
	Cache cache.Dir

	recalled once.Map[Listing, list]
	fetched  once.ErrMap[Listing, list]
}

// list has the date of each version, by its normal form.
type list map[string]time.Time

// shelf keeps each list as it was last fetched. A release's date does not change, so a list is fetched again only for a
// version that it lacks.
const shelf cache.Bucket = "dates-1"

// ErrNotListed is the error for a release of which the service has no date.
var ErrNotListed = errors.New("the release is not listed")

// Published returns when a version was published. Its error is [ErrNotListed], [web.ErrOffline] or another
// [*web.Failure].
func (c *ReleaseDates) Published(ctx context.Context, s Listing, v constraint.Version) (time.Time, error) {
	if at, found := c.recalled.Get(s, func() list { return c.recall(s) })[v.String()]; found {
		return at, nil
	} else if c.Web == nil {
		return at, diag.ErrOffline
	}
	fresh, err := c.fetched.Get(s, func() (list, error) { return c.fetch(ctx, s) })
	at, found := fresh[v.String()]
	if err == nil && !found {
		err = ErrNotListed
	}
	return at, err
}

func (c *ReleaseDates) recall(s Listing) list {
	u, err := s.url()
	if err != nil {
		return nil
	}
	known, _ := cache.Get[list](c.Cache, shelf, u.String())
	return known
}

func (c *ReleaseDates) fetch(ctx context.Context, s Listing) (list, error) {
	u, err := s.url()
	if err != nil {
		return nil, err
	}
	var answer document
	r := web.Request{URL: u, What: "the release dates of " + s.Name}.WithNetrc()
	switch _, err := web.GetJSON(ctx, c.Web, r, &answer); {
	case web.IsNotFound(err):
		return nil, ErrNotListed
	case err != nil:
		failure := *diag.Of(err)
		failure.Hint += "; " + s.variable() + " names another service for release dates"
		return nil, &failure
	}
	dates := answer.dates()
	if len(dates) == 0 {
		return nil, r.Malformed()
	}
	cache.Put(c.Cache, shelf, u.String(), dates)
	return dates, nil
}

var services = map[lockfile.Engine]string{
	lockfile.Terraform: "https://registry.terraform.io",
	lockfile.OpenTofu:  "https://api.opentofu.org",
}

func (s Listing) variable() string {
	return "LOCKAUDIT_" + strings.ToUpper(string(s.Registry)) + "_DATES_URL"
}

func (s Listing) url() (*url.URL, error) {
	base, err := url.Parse(cmp.Or(os.Getenv(s.variable()), services[s.Registry]))
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Host == "" {
		return nil, diag.Unanswered.Errorf("correct it", "%s is not an http or https URL", s.variable())
	}
	base.Path = cmp.Or(base.Path, "/")
	if s.Registry == lockfile.OpenTofu {
		return base.JoinPath("registry/docs", s.noun()+"s", s.Name, "index.json"), nil
	}
	u := base.JoinPath("v2", s.noun()+"s", s.Name)
	u.RawQuery = "include=" + s.noun() + "-versions"
	return u, nil
}

// document is the answer of either service.
type document struct {
	Included []struct { // Terraform's
		Attributes struct {
			Version   string
			Published string `json:"published-at"`
		}
	}
	Versions []struct{ ID, Published string } // OpenTofu's
}

// dates leaves out an entry that it cannot read, so that one odd release does not hide the others.
func (d document) dates() list {
	dates := list{}
	add := func(version, published string) {
		v, badVersion := constraint.ParseVersion(version)
		at, badDate := time.Parse(time.RFC3339, published)
		// A service writes the zero time for a date that it lacks. Where it lists a version twice, the later date is
		// the safe one.
		if badVersion == nil && badDate == nil && at.Unix() > 0 && at.After(dates[v.String()]) {
			dates[v.String()] = at
		}
	}
	for _, entry := range d.Included {
		add(entry.Attributes.Version, entry.Attributes.Published)
	}
	for _, entry := range d.Versions {
		add(entry.ID, entry.Published)
	}
	return dates
}
