package registry

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Catalog is the versions and packages of one provider that Terraform or OpenTofu would find from one root module.
type Catalog struct {
	client   *Client
	provider lockfile.Address
	dir      string           // of the root module
	sources  []providerSource // a package comes from the first source that has it
	implied  []string         // the paths of the sources, if they are implied mirrors

	// otherPlatforms is the provider's registry, if only a folder of this machine, such as an implied mirror, keeps it
	// out of sources. Machines of other platforms would not have that folder, so their packages come from the registry.
	otherPlatforms providerSource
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
	if len(c.config.PluginDirs) > 0 {
		catalog := &Catalog{client: c, provider: provider, dir: dir}
		catalog.usePluginDirs(dir)
		return catalog, nil
	}
	return c.configuredCatalog(ctx, dir, provider)
}

// configuredCatalog is [Client.Catalog] for an init with no -plugin-dir.
func (c *Client) configuredCatalog(ctx context.Context, dir string, provider lockfile.Address) (*Catalog, error) {
	catalog := &Catalog{client: c, provider: provider, dir: dir}
	if c.config.Installation == nil {
		catalog.useImpliedMirrors(ctx, dir)
	}
	for _, m := range c.config.Installation {
		switch {
		case !m.Covers(provider):
		case m.Kind == cliconfig.Direct:
			catalog.sources = append(catalog.sources, direct{c})
		case m.Kind == cliconfig.NetworkMirror:
			catalog.sources = append(catalog.sources, networkMirror{c, m.Location})
		case m.Kind == cliconfig.FilesystemMirror:
			catalog.sources = append(catalog.sources, mirrorAt(dir, m.Location))
		case c.Has(feature.OCIRegistries): // other releases complain of an oci_mirror, and go on without it
			repository, err := m.RepositoryOf(provider)
			if err != nil {
				return nil, diag.Uninstallable.Errorf("correct it in the CLI config file", "%v", err)
			}
			catalog.sources = append(catalog.sources, ociMirror{c, repository})
		}
	}
	return catalog, nil
}

// OnlyMirror returns the first mirror that provider_installation has for a provider. It returns the zero Method if
// there is none, or if the provider's own registry is allowed too.
func (c *Client) OnlyMirror(provider lockfile.Address) (first cliconfig.Method) {
	for _, m := range c.config.Installation {
		switch {
		case !m.Covers(provider), m.Kind == cliconfig.OCIMirror && !c.Has(feature.OCIRegistries):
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
		c.sources = append(c.sources, mirror)
	}
	isRelative := func(written string) bool { return !filepath.IsAbs(written) }
	if !slices.ContainsFunc(c.client.config.PluginDirs, isRelative) {
		c.otherPlatforms = direct{c.client}
	}
}

// useImpliedMirrors chooses the sources as the engines do without a provider_installation block:
// a provider that an implied mirror holds is never looked up in its registry.
func (c *Catalog) useImpliedMirrors(ctx context.Context, dir string) {
	for _, written := range slices.Concat([]string{rootMirror}, c.client.impliedMirrors) {
		if listed, _ := c.list(ctx, mirrorAt(dir, written)); len(listed.platforms) > 0 {
			c.sources = append(c.sources, mirrorAt(dir, written))
			c.implied = append(c.implied, written)
		}
	}
	switch {
	case len(c.sources) == 0:
		c.sources = []providerSource{direct{c.client}}
	case c.implied[0] != rootMirror:
		c.otherPlatforms = direct{c.client}
	}
}

// Describe names the catalog's registries and mirrors. It is empty if the CLI config leaves none for this provider.
func (c *Catalog) Describe() string {
	names := make([]string, len(c.sources))
	for i, src := range c.sources {
		names[i] = src.name(c.provider)
	}
	return strings.Join(names, " or ")
}

// describe returns a package's metadata from the first source that has it, or nil. As in init, a source is asked even
// if it does not list the version.
func (c *Catalog) describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	sources := c.sources
	if c.otherPlatforms != nil && on != platform.Host {
		sources = append(slices.Clip(sources), c.otherPlatforms)
	}
	for _, src := range sources {
		found, err := c.client.metas.Get(packageKey{src, Package{v, on}}, func() (*packageMeta, error) {
			meta, err := src.describe(ctx, v, on)
			if meta != nil {
				meta.of, meta.source = Package{v, on}, src
			}
			return meta, err
		})
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// platforms returns the platforms for which some source has a package of a version. One may come more than once.
func (c *Catalog) platforms(ctx context.Context, v Version) (all []platform.Platform, _ error) {
	for _, src := range c.sources {
		listed, err := c.list(ctx, src)
		if err != nil {
			return nil, err
		}
		if !listed.has(v.Number) {
			continue
		}
		some, err := src.platforms(ctx, v, listed)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}
