package registry

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
)

// rootMirror is the implied mirror in a root module's own folder.
const rootMirror = "terraform.d/plugins"

// Mirrored reports whether only mirrors are asked. A version that the catalog lacks may then still be published.
func (c *Catalog) Mirrored() bool {
	return !slices.Contains(c.sources, providerSource(direct{c.client}))
}

// Mirror describes the catalog's mirrors. It returns nil if there are none, or if the registry is asked too.
func (c *Catalog) Mirror() *release.Mirror {
	if len(c.sources) == 0 || !c.Mirrored() {
		return nil
	}
	m := &release.Mirror{Name: c.Describe()}
	_, m.Served = c.sources[0].(networkMirror)
	if folder, isLocal := c.sources[0].(localMirror); isLocal && len(c.implied) == 0 {
		m.Folder = folder.written
	}
	switch {
	case len(c.implied) > 0:
		folders := make([]string, len(c.implied))
		for i, written := range c.implied {
			folders[i] = filepath.Join(written, c.provider.String())
		}
		m.Bypass = "remove the folder " + strings.Join(folders, " and ") + ", which hides the registry from init"
		m.InRoot = c.implied[0] == rootMirror
	case len(c.client.config.PluginDirs) > 0:
		m.Bypass = "run without -plugin-dir"
	default:
		m.Bypass = "run with a CLI config file that reaches the registry"
	}
	return m
}

// mayBePublished reports whether a package that the catalog lacks may still be found by a machine of that platform.
func (c *Catalog) mayBePublished(ctx context.Context, v Version, on platform.Platform) bool {
	if m := c.Mirror(); m == nil || m.Serves(on) {
		return false
	}
	if c.otherPlatforms == nil {
		return true
	}
	// A provider that is handed round as files is in no registry, so only one that lists the version can deny it.
	listed, _ := c.list(ctx, c.otherPlatforms)
	return !listed.has(v.Number)
}
