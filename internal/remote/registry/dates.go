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

// kind returns "provider" or "module", as the URLs of the date services spell it.
func (l Listing) kind() string {
	if strings.Count(l.Name, "/") == 1 {
		return "provider"
	}
	return "module"
}

// ReleaseDates finds out when the releases of providers and modules were published. No registry protocol has that: each
// public registry has a service of its own for it, and other hosts have none.
//
// It asks about each listing at most once, and is safe for concurrent use.
type ReleaseDates struct {
	Web   *web.Client // nil offline
	Cache cache.Dir

	cached  once.Map[Listing, datesByVersion]
	fetched once.ErrMap[Listing, datesByVersion]
}

// datesByVersion has the date of each version, by its normal form.
type datesByVersion map[string]time.Time

// datesBucket keeps the dates of each listing as they were last fetched. A release's date does not change, so they are
// fetched again only for a version that they lack.
const datesBucket cache.Bucket = "dates-1"

// ErrNotListed is the error for a release of which the service has no date.
var ErrNotListed = errors.New("the release is not listed")

// Published returns when a version was published. Its error is [ErrNotListed], [diag.ErrOffline] or another diagnostic.
func (c *ReleaseDates) Published(ctx context.Context, l Listing, v constraint.Version) (time.Time, error) {
	cached := c.cached.Get(l, func() datesByVersion { return c.readCache(l) })
	if at, found := cached[v.String()]; found {
		return at, nil
	}
	if c.Web == nil {
		return time.Time{}, diag.ErrOffline
	}
	fresh, err := c.fetched.Get(l, func() (datesByVersion, error) { return c.fetch(ctx, l) })
	at, found := fresh[v.String()]
	if err == nil && !found {
		err = ErrNotListed
	}
	return at, err
}

func (c *ReleaseDates) readCache(l Listing) datesByVersion {
	u, err := l.datesURL()
	if err != nil {
		return nil
	}
	known, _ := cache.Get[datesByVersion](c.Cache, datesBucket, u.String())
	return known
}

// fetch asks the service for the dates of all versions, and saves them in the cache.
func (c *ReleaseDates) fetch(ctx context.Context, l Listing) (datesByVersion, error) {
	u, err := l.datesURL()
	if err != nil {
		return nil, err
	}
	var answer datesDocument
	r := web.Request{URL: u, What: "the release dates of " + l.Name}.WithNetrc()
	switch _, err := web.GetJSON(ctx, c.Web, r, &answer); {
	case web.IsNotFound(err):
		return nil, ErrNotListed
	case err != nil:
		return nil, withFurtherHint(err, l.urlVariable()+" names another service for release dates")
	}
	dates := answer.dates()
	if len(dates) == 0 {
		return nil, r.Malformed()
	}
	cache.Put(c.Cache, datesBucket, u.String(), dates)
	return dates, nil
}

var dateServices = map[lockfile.Engine]string{
	lockfile.Terraform: "https://registry.terraform.io",
	lockfile.OpenTofu:  "https://api.opentofu.org",
}

// urlVariable returns the name of the environment variable that replaces the registry's date service.
func (l Listing) urlVariable() string {
	return "LOCKAUDIT_" + strings.ToUpper(string(l.Registry)) + "_DATES_URL"
}

func (l Listing) datesURL() (*url.URL, error) {
	base, err := url.Parse(cmp.Or(os.Getenv(l.urlVariable()), dateServices[l.Registry]))
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Host == "" {
		return nil, diag.Unanswered.Errorf("correct it", "%s is not an http or https URL", l.urlVariable())
	}
	base.Path = cmp.Or(base.Path, "/")
	if l.Registry == lockfile.OpenTofu {
		return base.JoinPath("registry/docs", l.kind()+"s", l.Name, "index.json"), nil
	}
	u := base.JoinPath("v2", l.kind()+"s", l.Name)
	u.RawQuery = "include=" + l.kind() + "-versions"
	return u, nil
}

// datesDocument is the answer of either service.
type datesDocument struct {
	Included []struct { // Terraform's
		Attributes struct {
			Version   string
			Published string `json:"published-at"`
		}
	}
	Versions []struct{ ID, Published string } // OpenTofu's
}

// dates returns the date of each version. It skips an entry that it cannot read, so that it does not hide the others.
func (d datesDocument) dates() datesByVersion {
	dates := datesByVersion{}
	add := func(version, published string) {
		v, badVersion := constraint.ParseVersion(version)
		at, badDate := time.Parse(time.RFC3339, published)
		// A service writes the zero time for a date that it lacks. Of two dates for one version, the later is safe.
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
