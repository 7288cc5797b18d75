package registry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Catalog is one provider as the engine would find it from one root.
type Catalog struct {
	client   *Client
	provider lockfile.Address
	origins  []origin // the first that has a package serves it

	// elsewhere serves the other platforms, where only a folder of this one machine keeps the registry from being asked.
	elsewhere origin
}

// Catalog returns where the root in dir, a path of the operating system, looks for a provider.
func (s *Session) Catalog(ctx context.Context, engine lockfile.Engine, dir string, provider lockfile.Address) (*Catalog, error) {
	c, err := s.For(engine)
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{client: c, provider: provider}
	if c.config.Installation == nil {
		catalog.imply(ctx, dir)
	}
	for _, m := range c.config.Installation {
		switch {
		case !m.Covers(provider):
		case m.Kind == cliconfig.Direct:
			catalog.origins = append(catalog.origins, direct{c})
		case m.Kind == cliconfig.NetworkMirror:
			catalog.origins = append(catalog.origins, networkMirror{c, m.Location})
		case m.Kind == cliconfig.FilesystemMirror:
			catalog.origins = append(catalog.origins, mirrorAt(dir, m.Location))
		default:
			return nil, web.Failf("set TF_CLI_CONFIG_FILE to a file with another method, for this run", "lockaudit cannot read an %s", m.Kind)
		}
	}
	return catalog, nil
}

// imply follows the engines' default: a provider that some usual folder holds is never sought in its registry.
func (c *Catalog) imply(ctx context.Context, dir string) {
	const inRoot = "terraform.d/plugins"
	for _, written := range slices.Concat([]string{inRoot}, c.client.implied) {
		if listed, _ := c.list(ctx, mirrorAt(dir, written)); len(listed) > 0 {
			c.origins = append(c.origins, mirrorAt(dir, written))
		}
	}
	switch {
	case len(c.origins) == 0:
		c.origins = []origin{direct{c.client}}
	case c.origins[0] != mirrorAt(dir, inRoot):
		c.elsewhere = direct{c.client}
	}
}

// Where names the registries and mirrors, or is empty if the user's set-up leaves none for this provider.
func (c *Catalog) Where() string {
	names := make([]string, len(c.origins))
	for i, o := range c.origins {
		names[i] = o.name(c.provider)
	}
	return strings.Join(names, " or ")
}

func (c *Catalog) list(ctx context.Context, o origin) (listing, error) {
	return c.client.listings.Get(listingKey{o, c.provider}, func() (listing, error) { return o.list(ctx, c.provider) })
}

// Versions returns all that can be installed, in order.
func (c *Catalog) Versions(ctx context.Context) ([]constraint.Version, error) {
	var versions []constraint.Version
	for _, o := range c.origins {
		listed, err := c.list(ctx, o)
		if err != nil {
			return nil, err
		}
		versions = slices.AppendSeq(versions, maps.Keys(listed))
	}
	slices.SortFunc(versions, constraint.Compare)
	return slices.Compact(versions), nil
}

// offer asks the origins in turn, as init does: each whether or not it lists the version.
func (c *Catalog) offer(ctx context.Context, v Version, on platform.Platform) (*offer, error) {
	origins := c.origins
	if c.elsewhere != nil && on != platform.Host {
		origins = append(slices.Clip(origins), c.elsewhere)
	}
	for _, o := range origins {
		found, err := c.client.offers.Get(offerKey{o, v, on}, func() (*offer, error) { return o.offer(ctx, v, on) })
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func (c *Catalog) platforms(ctx context.Context, v Version) (all []platform.Platform, _ error) {
	for _, o := range c.origins {
		listed, err := c.list(ctx, o)
		if err != nil {
			return nil, err
		}
		if _, has := listed[v.Number]; !has {
			continue
		}
		some, err := o.platforms(ctx, v, listed)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}
