package download

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// This file has what a registry lists of a module, and which of those versions a call gets.

type listingKey struct {
	client  *registry.Client
	address string
}

// listing is a registry's list of a module's versions, parsed once, since each call in each root needs it.
type listing struct {
	versions     []*goversion.Version
	deprecations map[string]string // by the normal form of a version
}

func (f *Fetcher) listing(ctx context.Context, by Caller, s source.Source) (listing, error) {
	client, err := f.session.ClientFor(by.Program)
	if err != nil {
		return listing{}, err
	}
	return f.listings.Get(listingKey{client, s.Address}, func() (listing, error) {
		listed, err := client.ModuleVersions(ctx, s.Address)
		l := listing{deprecations: map[string]string{}}
		for _, entry := range slices.Backward(listed) {
			if v, err := goversion.NewVersion(entry.Name); err == nil {
				l.versions = append(l.versions, v)
				l.deprecations[v.String()] = entry.Deprecation
			}
		}
		slices.SortStableFunc(l.versions, (*goversion.Version).Compare)
		return l, err
	})
}

// Versions returns the published versions of a registry module, the oldest first. Those that differ only in build
// metadata come in the reverse of the registry's order, since the engines take the first of them.
// The caller must not change the result.
func (f *Fetcher) Versions(ctx context.Context, by Caller, s source.Source) ([]*goversion.Version, error) {
	l, err := f.listing(ctx, by, s)
	return l.versions, err
}

// Deprecation returns the registry's own words if it has deprecated a version of a module, and otherwise "".
func (f *Fetcher) Deprecation(ctx context.Context, by Caller, s source.Source, version string) string {
	l, _ := f.listing(ctx, by, s) // a notice is not worth a gap
	return l.deprecations[version]
}

// selectVersion returns the version of a registry module that init would install under a constraint.
func (f *Fetcher) selectVersion(
	ctx context.Context, by Caller, s source.Source, allowed string,
) (*goversion.Version, error) {
	versions, err := f.Versions(ctx, by, s)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 {
		return nil, &diag.Diagnostic{
			Kind:    diag.Unavailable,
			Message: "its registry has no such module",
			Hint:    "correct the source, or supply a token that can see it",
		}
	}
	c, _ := constraint.Parse(feature.ModuleDialect(by.Engine), allowed)
	for _, v := range slices.Backward(versions) {
		if c == nil && v.Prerelease() == "" || c != nil && c.Selects(v) {
			return v, nil
		}
	}
	hint := fmt.Sprintf("name a published one: the newest is %s", versions[len(versions)-1])
	if c == nil {
		return nil, diag.Unavailable.Errorf(hint, "only pre-releases are published")
	}
	return nil, diag.Unavailable.Errorf(hint, "no published version satisfies %s", allowed)
}

// isGone reports whether a download has failed since its server has no such thing.
func isGone(err error) bool {
	return web.IsGone(err) || errors.Is(err, errNoRef) || errors.Is(err, errNoObject)
}

// explainGone returns the error for a version whose download [isGone], as it was asked for. allowed is the call's own
// constraint. The version may be listed under another spelling, or not at all, or its files may have been deleted.
func (f *Fetcher) explainGone(ctx context.Context, by Caller, s source.Source, asked, allowed string) error {
	listed, err := f.selectVersion(ctx, by, s, allowed)
	switch {
	case err != nil:
		return err
	case by.spelling(listed) != asked:
		return diag.Unavailable.Errorf("write ?version="+listed.Original(),
			"its registry has no version %s, and Terragrunt asks for a version just as it is written", asked)
	}
	if listed.Original() != asked {
		if _, err := f.fetchFromRegistry(ctx, by, s, listed.Original(), ""); err == nil {
			return diag.Unavailable.Errorf("ask whoever runs that registry to serve it as "+asked,
				"its registry serves that release only as %s, and init asks for %s", listed.Original(), asked)
		}
	}
	hint := "name another release, or ask its publisher to restore this one"
	if other := f.nearestPresent(ctx, by, s, listed); other != nil {
		hint = fmt.Sprintf("name %s, the nearest release that can be downloaded", other)
	}
	host, name, _ := strings.Cut(s.Address, "/")
	return diag.Unavailable.ServerErrorf(hint, "%s still lists %s %s, but its files are gone", host, name, listed)
}

// maxNeighbours is how many other releases are tried, since a module's whole repository may have been deleted.
const maxNeighbours = 2

// nearestPresent returns the release nearest to one that is gone which can be downloaded, or nil. It takes a newer one
// of the same major if there is one, and then an older one.
func (f *Fetcher) nearestPresent(
	ctx context.Context, by Caller, s source.Source, gone *goversion.Version,
) *goversion.Version {
	versions, _ := f.Versions(ctx, by, s) // gone is from the same list
	versions = slices.DeleteFunc(slices.Clone(versions), func(v *goversion.Version) bool {
		return v == gone || v.Prerelease() != "" || by.Denies != nil && by.Denies(s, constraint.Convert(v))
	})
	at, _ := slices.BinarySearchFunc(versions, gone, (*goversion.Version).Compare)
	older, newer := versions[max(0, at-maxNeighbours):at], versions[at:min(len(versions), at+maxNeighbours)]
	slices.Reverse(older)
	near := slices.Concat(newer, older)
	for _, sameMajor := range []bool{true, false} {
		for _, v := range near {
			if constraint.SameMajor(constraint.Convert(v), constraint.Convert(gone)) != sameMajor {
				continue
			}
			if _, err := f.fetchFromRegistry(ctx, by, s, by.spelling(v), ""); err == nil {
				return v
			}
		}
	}
	return nil
}
