package dependency

import (
	"context"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
)

// Catalog is the solver's one door to registries, mirrors, git and the policy. It looks each fact up once, and is safe
// for concurrent use.
type Catalog struct {
	gatherer *gather.Gatherer

	available once.Map[Use, *Available]
	lists     releaseLists
	required  once.ErrMap[moduleRelease, []requirement]
	trials    once.ErrMap[trialKey, *Obstacle]

	editing sync.Mutex
	scratch *edit.Files // takes the edits that are only tried
}

// NewCatalog returns a catalog for the files and the policy of a gatherer.
func NewCatalog(g *gather.Gatherer) *Catalog { return &Catalog{gatherer: g} }

// violation returns the reason why the policy forbids a release for a use, or nil. It fails if the release's date
// cannot be looked up.
func (c *Catalog) violation(ctx context.Context, u Use, r Release) (*policy.Violation, error) {
	switch u.Kind {
	case Provider:
		return c.gatherer.Vetter.Provider(ctx, u.Root, u.Provider.Address, r.Version)
	case Module:
		return c.gatherer.Vetter.Module(ctx, u.Root, u.Call, r.Name)
	default:
		return nil, nil
	}
}

// absentPlatforms returns those of some platforms that a provider's release has no package for. With byList, it takes
// the word of the list of versions where that lacks one, which saves a request for each.
func (c *Catalog) absentPlatforms(
	ctx context.Context, u Use, r Release, platforms []platform.Platform, byList bool,
) ([]platform.Platform, error) {
	packages, err := c.gatherer.Providers.Catalog(ctx, u.Root, u.Provider.Address)
	if err != nil {
		return nil, err
	}
	listed, err := packages.ListedPlatforms(ctx, r.Version)
	absent := slices.DeleteFunc(slices.Clone(platforms), func(p platform.Platform) bool {
		return slices.Contains(listed, p)
	})
	if err != nil || byList && len(listed) > 0 && len(absent) > 0 {
		return absent, err
	}
	lookup, err := packages.LookUpRelease(ctx, r.Version, platforms)
	if err != nil {
		return nil, err
	}
	return lookup.Absent, nil
}

// tryEdit returns why an edit cannot be made, or nil. It changes nothing.
func (c *Catalog) tryEdit(change func(*edit.Files) error) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	if c.scratch == nil {
		c.scratch = NewFiles(c.gatherer)
	}
	return change(c.scratch)
}

// NewFiles returns a gatherer's files, ready for edits.
func NewFiles(g *gather.Gatherer) *edit.Files {
	isIgnored := func(name string) bool { return g.Finder.Repository(name).Ignores(name) }
	return edit.New(g.Workspace, edit.Repositories(g.Workspace, g.Request), isIgnored, g.Finder.OwnerOf)
}
