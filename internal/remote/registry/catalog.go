package registry

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Catalog is the versions and packages of one provider that Terraform or OpenTofu would find from one root module.
type Catalog struct {
	client   *Client
	provider lockfile.Address
	origins  []origin // a package comes from the first origin that has it

	// elsewhere is the provider's registry, if only a folder of this machine, such as an implied mirror, keeps it from
	// being asked. Machines of other platforms would not have that folder, so their packages are looked up in the
	// registry.
	elsewhere origin
}

// Catalog is [Client.Catalog] for the newest release of an engine.
func (s *Session) Catalog(
	ctx context.Context, engine lockfile.Engine, dir string, provider lockfile.Address,
) (*Catalog, error) {
	c, err := s.For(engine)
	if err != nil {
		return nil, err
	}
	return c.Catalog(ctx, dir, provider)
}

// Catalog returns a provider's catalog for the root module in dir, a path of the operating system.
func (c *Client) Catalog(ctx context.Context, dir string, provider lockfile.Address) (*Catalog, error) {
	catalog := &Catalog{client: c, provider: provider}
	if len(c.config.PluginDirs) > 0 {
		catalog.usePluginDirs(dir)
		return catalog, nil
	}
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
			return nil, diag.Unanswered.Errorf("set TF_CLI_CONFIG_FILE to a file with another method, for this run",
				"lockaudit cannot read an %s", m.Kind)
		}
	}
	return catalog, nil
}

// OnlyMirror returns the first mirror that provider_installation has for a provider, unless it has the provider's own
// registry too.
func (c *Client) OnlyMirror(provider lockfile.Address) (first cliconfig.Method) {
	for _, m := range c.config.Installation {
		switch {
		case !m.Covers(provider):
		case m.Kind == cliconfig.Direct:
			return cliconfig.Method{}
		case first.Kind == "":
			first = m
		}
	}
	return first
}

// usePluginDirs takes the folders of init's -plugin-dir, which replace the registry and every mirror.
func (c *Catalog) usePluginDirs(dir string) {
	for _, written := range c.client.config.PluginDirs {
		mirror := mirrorAt(dir, written)
		mirror.byFlag = true
		c.origins = append(c.origins, mirror)
	}
	if !slices.ContainsFunc(c.client.config.PluginDirs, func(written string) bool { return !filepath.IsAbs(written) }) {
		c.elsewhere = direct{c.client}
	}
}

// imply chooses the origins as the engines do without a provider_installation block:
// a provider that an implied mirror holds is never looked up in its registry.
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

// Where names the catalog's registries and mirrors. It is empty if the CLI config leaves none for this provider.
func (c *Catalog) Where() string {
	names := make([]string, len(c.origins))
	for i, o := range c.origins {
		names[i] = o.name(c.provider)
	}
	return strings.Join(names, " or ")
}

// Mirrored reports whether the provider's own registry is not asked, so that a version which the catalog lacks may
// still be published.
func (c *Catalog) Mirrored() bool { return !slices.Contains(c.origins, origin(direct{c.client})) }

func (c *Catalog) list(ctx context.Context, o origin) (listing, error) {
	return c.client.listings.Get(listingKey{o, c.provider}, func() (listing, error) { return o.list(ctx, c.provider) })
}

// Versions returns every version that can be installed, the oldest first.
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

// VersionsFor returns the versions that are listed with a package for each of the platforms, the oldest first.
// It asks for nothing but the lists of versions, and a network mirror's list names no platforms.
func (c *Catalog) VersionsFor(ctx context.Context, platforms []platform.Platform) ([]constraint.Version, error) {
	all := listing{}
	for _, o := range c.origins {
		listed, err := c.list(ctx, o)
		if err != nil {
			return nil, err
		}
		for v, built := range listed {
			all[v] = append(all[v], built...)
		}
	}
	maps.DeleteFunc(all, func(_ constraint.Version, built []platform.Platform) bool {
		return slices.ContainsFunc(platforms, func(on platform.Platform) bool { return !slices.Contains(built, on) })
	})
	return slices.SortedFunc(maps.Keys(all), constraint.Compare), nil
}

// offer asks the origins for a package in turn. As in init, an origin is asked even if it does not list the version.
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
