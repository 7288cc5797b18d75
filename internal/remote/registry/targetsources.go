package registry

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// This file keeps a mirror that is being filled apart from the places that init installs from.

// CheckTarget fails if filling a folder would change what this machine's init does for other roots.
// roots are the folders of the roots, as paths of the operating system.
func (c *Client) CheckTarget(t Target, roots []string) error {
	if c.config.PluginCache != "" && isSameFolder(c.config.PluginCache, t.Dir) {
		const format = "%s is the plugin cache, and init fails in a root with no lock file if that is a mirror too: " +
			"name another folder"
		return fmt.Errorf(format, t.Shown)
	}
	implied := c.config.ImpliedMirrors()
	for _, dir := range roots {
		implied = append(implied, filepath.Join(dir, rootMirror))
	}
	isTarget := func(dir string) bool { return isSameFolder(dir, t.Dir) }
	if c.config.Installation == nil && slices.ContainsFunc(implied, isTarget) {
		const format = "%s is a mirror that init uses unasked, so init -upgrade would see no release but its own: " +
			"name another folder, and pass that to init with -plugin-dir"
		return fmt.Errorf(format, t.Shown)
	}
	return nil
}

// isSameFolder reports whether two paths lead to one folder, which need not exist yet.
func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	a, b = filepath.Clean(a), filepath.Clean(b)
	hasSameName := a != filepath.Dir(a) && filepath.Base(a) == filepath.Base(b)
	return hasSameName && isSameFolder(filepath.Dir(a), filepath.Dir(b))
}

// Without returns the catalog for filling a mirror, which is never its own source. Where init is set up to use that
// mirror, what init would use otherwise takes its place: the CLI config's methods, or else the provider's registry.
func (c *Catalog) Without(ctx context.Context, target *TargetWriter) (*Catalog, error) {
	rest := *c
	rest.sources = target.otherThan(ctx, c.sources)
	if len(rest.sources) == len(c.sources) {
		return c, nil
	}
	rest.otherPlatforms = nil
	if len(c.client.config.PluginDirs) > 0 {
		configured, err := c.client.configuredCatalog(ctx, c.dir, c.provider)
		if err != nil {
			return nil, err
		}
		others := target.otherThan(ctx, configured.sources)
		rest.sources, rest.otherPlatforms = append(rest.sources, others...), configured.otherPlatforms
		if len(others) == len(configured.sources) {
			return &rest, nil
		}
	}
	isServer := func(src providerSource) bool { _, isLocal := src.(localMirror); return !isLocal }
	if !slices.ContainsFunc(rest.sources, isServer) {
		rest.sources = append(rest.sources, direct{c.client})
	}
	return &rest, nil
}

// otherThan returns the sources that are not this mirror.
func (w *TargetWriter) otherThan(ctx context.Context, sources []providerSource) []providerSource {
	return slices.DeleteFunc(slices.Clone(sources), func(src providerSource) bool {
		switch src := src.(type) {
		case localMirror:
			return isSameFolder(string(src.mirrorDir), w.Dir)
		case networkMirror:
			return w.id != "" && src.servedID(ctx) == w.id
		}
		return false
	})
}

// servedID returns the ID of the packed mirror that a server has, or "". Most servers have no such file.
func (m networkMirror) servedID(ctx context.Context) string {
	var served marker
	_, _, _ = getFromMirror(ctx, m, markerName, "its ID", &served) // a package's look-up reports a server that is down
	return served.ID
}
