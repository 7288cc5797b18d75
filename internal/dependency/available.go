package dependency

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// Release is one version of a dependency.
type Release = solver.Release

// Compare orders releases as the solver does.
func Compare(a, b Release) int { return solver.Compare(a, b) }

// ReleaseOf returns the release that is named by its version.
func ReleaseOf(v constraint.Version) Release { return Release{Version: v, Name: v.String()} }

// Available is the releases that one use could move to.
type Available struct {
	Use
	Current  *Release  // nil if nothing is locked, or a call follows a branch or a commit that no tag names
	Releases []Release // the oldest first; other uses share the slice
	Err      error     // why the releases are not known

	Where    string // the registry or the mirrors of a provider
	Mirrored bool   // only mirrors were asked, so more may be published
	Notice   string // a sentence with the registry's warnings about a provider, or why it has deprecated Current

	mirror   *release.Mirror // nil unless Mirrored is set and there is one
	gatherer *gather.Gatherer
	lists    *releaseLists
	tags     map[string]string // of a git repository: the commit of each
}

// Available looks up the releases of a use's dependency, and which of them the use has. A failure is in the result's
// Err.
func (c *Catalog) Available(ctx context.Context, u Use) *Available {
	return c.available.Get(u, func() *Available { return c.lookUp(ctx, u) })
}

func (c *Catalog) lookUp(ctx context.Context, u Use) *Available {
	g := c.gatherer
	a := &Available{Use: u, gatherer: g, lists: &c.lists}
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

// listProvider fills in the versions that a provider's registry or mirror lists. The current one is the locked one.
func (a *Available) listProvider(ctx context.Context) error {
	if e := a.Provider.Entry; e != nil {
		a.Current = new(ReleaseOf(e.Version))
	}
	if a.gatherer.Vetter.Source(a.Root, a.Provider.Address) != nil {
		return forbiddenSourceError(a.Name)
	}
	catalog, err := a.gatherer.Providers.Catalog(ctx, a.Root, a.Provider.Address)
	if err != nil {
		return err
	}
	versions, err := catalog.Versions(ctx)
	a.Releases = a.lists.ofVersions(versions)
	a.Where, a.Mirrored, a.mirror = catalog.Describe(), catalog.Mirrored(), catalog.Mirror()
	if warnings := catalog.Warnings(ctx); len(warnings) > 0 {
		a.Notice = facts.ProviderNotice(a.Name, warnings)
	}
	return err
}

// listEngine fills in the engine's releases. The binary on this machine does not count as the current one, since it is
// no part of the repository.
func (a *Available) listEngine(ctx context.Context) error {
	if !EngineDependsOnMachine(a.Root) {
		a.Current = new(ReleaseOf(a.Root.Engine.Version))
	}
	versions, err := a.gatherer.Session.EngineReleases(ctx, a.Root.Engine.Name)
	a.Releases = a.lists.ofVersions(versions)
	return err
}

// listRegistryModule fills in the versions that a module's registry lists. The current one is the
// newest that the call admits.
func (a *Available) listRegistryModule(ctx context.Context) error {
	versions, err := a.gatherer.Downloads.Versions(ctx, a.Root, a.Call)
	a.Releases = a.lists.ofModule(versions)
	isDownloaded := func(r Release) bool { return a.Call.Target != nil && r.Name == a.Call.Target.Package.Version }
	if i := slices.IndexFunc(a.Releases, isDownloaded); i >= 0 {
		a.Current = &a.Releases[i]
	} else if selected, ok := a.Newest(a.Constraints().Set()); ok {
		a.Current = &selected
	}
	if a.Current != nil {
		a.Notice = a.DeprecationOf(ctx, *a.Current)
	}
	return err
}

// DeprecationOf returns a sentence with the registry's words if it has deprecated a module's release, and otherwise "".
func (a *Available) DeprecationOf(ctx context.Context, r Release) string {
	if words := a.gatherer.Downloads.Deprecation(ctx, a.Root, a.Call, r.Name); words != "" {
		return facts.ModuleNotice(a.Name, r.Name, words)
	}
	return ""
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

// CurrentName returns the name of the release that the use has, or "" if it has none.
func (a *Available) CurrentName() string {
	if a.Current == nil {
		return ""
	}
	return a.Current.Name
}

// Selected returns the release that the use has, or else the one that init would take for it. It is nil if there is
// neither.
func (a *Available) Selected() *Release {
	if a.Current != nil || a.Kind != Provider {
		return a.Current
	}
	if newest, ok := a.Newest(a.Constraints().Set()); ok {
		return &newest
	}
	return nil
}

// Lists reports whether a release is among the available ones.
func (a *Available) Lists(r Release) bool {
	_, found := slices.BinarySearchFunc(a.Releases, r, Compare)
	return found
}

// SortedNames returns the names of some releases, the oldest first and each once.
func SortedNames(releases []Release) (names []string) {
	for _, r := range slices.SortedFunc(slices.Values(releases), Compare) {
		names = append(names, r.Name)
	}
	return slices.Compact(names)
}
