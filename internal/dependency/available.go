package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/policy"
)

// Release is one version of a dependency.
type Release struct {
	Version constraint.Version
	Name    string // as it is written to select the release: a version, or a tag
	Commit  string // of a tag
}

// releaseOf returns the release that is named by its version.
func releaseOf(v constraint.Version) Release { return Release{Version: v, Name: v.String()} }

// Available is the releases that one use could move to.
type Available struct {
	Use
	Current  *Release  // nil if nothing is locked, or a call follows a branch or a commit that no tag names
	Releases []Release // the oldest first
	Err      error     // why the releases are not known

	gatherer *gather.Gatherer
	tags     map[string]string // of a git repository: the commit of each
}

// ListAvailable calls [AvailableFor] for each use, in parallel. It fails only if ctx ends.
func ListAvailable(ctx context.Context, g *gather.Gatherer, uses []Use) ([]*Available, error) {
	all := make([]*Available, len(uses))
	return all, g.Each(ctx, "releases", len(uses), func(i int) { all[i] = AvailableFor(ctx, g, uses[i]) })
}

// AvailableFor looks up the releases of a use's dependency, and which of them the use has. A
// failure is in the result's Err.
func AvailableFor(ctx context.Context, g *gather.Gatherer, u Use) *Available {
	a := &Available{Use: u, gatherer: g}
	switch {
	case u.Kind == Provider:
		a.Err = a.listProvider(ctx)
	case u.Kind == Engine:
		a.Err = a.listEngine(ctx)
	case g.Vetter.ForbidsFetch(u.Root, u.Call.Source):
		a.Err = forbiddenSourceError(u.Name)
	case u.Call.Source.Kind.HasTags():
		a.Err = a.listTags(ctx)
	default:
		a.Err = a.listRegistryModule(ctx)
	}
	if diag.Is(a.Err, diag.Unavailable) || diag.Is(a.Err, diag.WrongChecksum) {
		cause := diag.Of(a.Err)
		a.Err = diag.Refused.Errorf(cause.Hint, "%s: %s", u.Name, cause.Message)
	}
	return a
}

// forbiddenSourceError returns the error for a dependency whose source the policy does not allow.
func forbiddenSourceError(name string) error {
	const hint = "use another source, or allow this one in the policy block"
	return diag.Refused.Errorf(hint, "the policy does not allow %s", name)
}

// addVersions adds a release for each version.
func (a *Available) addVersions(versions []constraint.Version) {
	for _, v := range versions {
		a.Releases = append(a.Releases, releaseOf(v))
	}
}

// listProvider fills in the versions that a provider's registry or mirror lists. The current one is the locked one.
func (a *Available) listProvider(ctx context.Context) error {
	if e := a.Provider.Entry; e != nil {
		a.Current = new(releaseOf(e.Version))
	}
	if a.gatherer.Vetter.Source(a.Root, a.Provider.Address) != nil {
		return forbiddenSourceError(a.Name)
	}
	catalog, err := a.gatherer.Providers.Catalog(ctx, a.Root, a.Provider.Address)
	if err != nil {
		return err
	}
	versions, err := catalog.Versions(ctx)
	a.addVersions(versions)
	return err
}

// listEngine fills in the engine's releases. The binary on this machine does not count as the current one, since it is
// no part of the repository.
func (a *Available) listEngine(ctx context.Context) error {
	if !EngineDependsOnMachine(a.Root) {
		a.Current = new(releaseOf(a.Root.Engine.Version))
	}
	versions, err := a.gatherer.Session.EngineReleases(ctx, a.Root.Engine.Name)
	a.addVersions(versions)
	return err
}

// listRegistryModule fills in the versions that a module's registry lists. The current one is the
// newest that the call admits.
func (a *Available) listRegistryModule(ctx context.Context) error {
	versions, err := a.gatherer.Downloads.Versions(ctx, a.Root, a.Call)
	for _, v := range versions {
		a.Releases = append(a.Releases, Release{Version: constraint.Convert(v), Name: v.String()})
	}
	if selected, ok := a.Newest(a.Constraints().Set()); ok {
		a.Current = &selected
	}
	return err
}

// Newest returns the newest release that some constraints admit, which is the one that init takes where nothing is
// locked. It reports false if they admit none.
func (a *Available) Newest(constraints constraint.Set) (Release, bool) {
	for _, r := range slices.Backward(a.Releases) {
		if constraints.Admits(r.Version) {
			return r, true
		}
	}
	return Release{}, false
}

// Violation returns the reason why the policy forbids a release, or nil. It fails if the release's
// date cannot be looked up.
func (a *Available) Violation(ctx context.Context, to Release) (*policy.Violation, error) {
	switch a.Kind {
	case Provider:
		return a.gatherer.Vetter.Provider(ctx, a.Root, a.Provider.Address, to.Version)
	case Module:
		return a.gatherer.Vetter.Module(ctx, a.Root, a.Call, to.Name)
	default:
		return nil, nil
	}
}

// IsDenied reports whether the policy denies the use's current release.
func (a *Available) IsDenied(ctx context.Context) bool {
	if a.Current == nil {
		return false
	}
	violation, _ := a.Violation(ctx, *a.Current) // only the search for a date can fail, and a denial comes before that
	return violation != nil && violation.Kind == policy.Denied
}

// CurrentName returns the name of the release that the use has, or "" if it has none.
func (a *Available) CurrentName() string {
	if a.Current == nil {
		return ""
	}
	return a.Current.Name
}

// IsAt reports whether r is the use's current release.
func (a *Available) IsAt(r Release) bool { return a.Current != nil && a.Current.Version == r.Version }

// IsAhead reports whether the use's current release is newer than r.
func (a *Available) IsAhead(r Release) bool {
	return a.Current != nil && r.Version.LessThan(a.Current.Version)
}

// Compare orders releases by version. Of two tags for one version, such as v2 and v2.0.0, the longer
// one counts as the newer.
func Compare(a, b Release) int {
	return cmp.Or(constraint.Compare(a.Version, b.Version), cmp.Compare(len(a.Name), len(b.Name)),
		cmp.Compare(a.Name, b.Name))
}
