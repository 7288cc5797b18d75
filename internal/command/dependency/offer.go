package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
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

func releaseOf(v constraint.Version) Release { return Release{Version: v, Name: v.String()} }

// Available is the releases that one use could move to.
type Available struct {
	Use
	Current  *Release  // nil if nothing is locked, or a call follows a branch or a commit that no tag names
	Releases []Release // the oldest first
	Err      error     // why the releases are not known, as a [*web.Failure]

	gatherer *gather.Gatherer
}

// ListAvailable looks up the releases for each use. It fails only if ctx ends.
func ListAvailable(ctx context.Context, g *gather.Gatherer, uses []Use) ([]*Available, error) {
	offers := make([]*Available, len(uses))
	return offers, g.Each(ctx, "releases", len(uses), func(i int) { offers[i] = AvailableFor(ctx, g, uses[i]) })
}

// AvailableFor is [Offers] for one use.
func AvailableFor(ctx context.Context, g *gather.Gatherer, u Use) *Available {
	o := &Available{Use: u, gatherer: g}
	switch {
	case u.Kind == Provider:
		o.Err = o.listProvider(ctx)
	case u.Kind == Engine:
		o.Err = o.listEngine(ctx)
	case g.Vetter.Bars(u.Root, u.Call.Source):
		o.Err = forbiddenSourceError(u.Name)
	case u.Call.Source.Kind.HasTags():
		o.Err = o.listTags(ctx)
	default:
		o.Err = o.listRegistryModule(ctx)
	}
	if diag.Is(o.Err, diag.Unavailable) || diag.Is(o.Err, diag.WrongChecksum) {
		refusal := diag.Of(o.Err)
		o.Err = &diag.Diagnostic{Kind: diag.Refused, Message: u.Name + ": " + refusal.Message, Hint: refusal.Hint}
	}
	return o
}

func forbiddenSourceError(name string) error {
	return &diag.Diagnostic{
		Kind:    diag.Refused,
		Message: "the policy does not allow " + name,
		Hint:    "use another source, or allow this one in the policy block",
	}
}

func (o *Available) addVersions(versions []constraint.Version) {
	for _, v := range versions {
		o.Releases = append(o.Releases, releaseOf(v))
	}
}

func (o *Available) listProvider(ctx context.Context) error {
	if e := o.Provider.Entry; e != nil {
		o.Current = new(releaseOf(e.Version))
	}
	if o.gatherer.Vetter.Source(o.Root, o.Provider.Address) != nil {
		return forbiddenSourceError(o.Name)
	}
	catalog, err := o.gatherer.Providers.Catalog(ctx, o.Root, o.Provider.Address)
	if err != nil {
		return err
	}
	versions, err := catalog.Versions(ctx)
	o.addVersions(versions)
	return err
}

// listEngine does not take the binary on this machine for the current release, since it is no part of the repository.
func (o *Available) listEngine(ctx context.Context) error {
	if engine := o.Root.Engine; engine.Source != facts.NotKnown && engine.Source != facts.FromBinary {
		o.Current = new(releaseOf(engine.Version))
	}
	versions, err := o.gatherer.Session.EngineReleases(ctx, o.Root.Engine.Name)
	o.addVersions(versions)
	return err
}

func (o *Available) listRegistryModule(ctx context.Context) error {
	versions, err := o.gatherer.Downloads.Versions(ctx, o.Root, o.Call)
	for _, v := range versions {
		o.Releases = append(o.Releases, Release{Version: constraint.Convert(v), Name: v.String()})
	}
	if selected, ok := o.Newest(o.Constraints().Set()); ok {
		o.Current = &selected
	}
	return err
}

// Newest returns the newest release that some constraints admit, which is the one that init takes where nothing is
// locked.
func (o *Available) Newest(constraints constraint.Set) (Release, bool) {
	for _, r := range slices.Backward(o.Releases) {
		if constraints.Admits(r.Version) {
			return r, true
		}
	}
	return Release{}, false
}

// Violation returns what the team's policy has against a release, or nil.
func (o *Available) Violation(ctx context.Context, to Release) (*policy.Violation, error) {
	switch o.Kind {
	case Provider:
		return o.gatherer.Vetter.Provider(ctx, o.Root, o.Provider.Address, to.Version)
	case Module:
		return o.gatherer.Vetter.Module(ctx, o.Root, o.Call, to.Name)
	default:
		return nil, nil
	}
}

// IsDenied reports whether the policy denies the release that the use has now.
func (o *Available) IsDenied(ctx context.Context) bool {
	if o.Current == nil {
		return false
	}
	objection, _ := o.Violation(ctx, *o.Current) // only the search for a date can fail, and a denial comes before that
	return objection != nil && objection.Kind == policy.Denied
}

// IsAt reports whether the use has a release now.
func (o *Available) IsAt(r Release) bool { return o.Current != nil && o.Current.Version == r.Version }

// IsAhead reports whether the use has a newer release than r now.
func (o *Available) IsAhead(r Release) bool {
	return o.Current != nil && r.Version.LessThan(o.Current.Version)
}

// Compare orders releases by version. Of two tags for one version, such as v2 and v2.0.0, the fuller one counts as the
// newer.
func Compare(a, b Release) int {
	return cmp.Or(constraint.Compare(a.Version, b.Version), cmp.Compare(len(a.Name), len(b.Name)),
		cmp.Compare(a.Name, b.Name))
}
