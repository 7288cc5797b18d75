package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
)

// platform returns the platform of the installed package, or else that of the machine. They differ where Terraform or
// OpenTofu is built for another platform than the machine's.
func (v view) platform() string { return cmp.Or(v.provider.Package.Platform, v.machine.Platform) }

// findMissingHashes checks that the lock entries for one version have an h1 for every machine's platform.
// A hash does not name its platform, so only the installed packages can show which platform it is for.
func (c *comparison) findMissingHashes(entries, all views) {
	first := entries[0]
	packages := all.where(func(v view) bool {
		return v.provider.Package.Hash != "" && v.provider.Package.Version == first.provider.Locked &&
			v.provider.Address == first.provider.Address
	})
	for _, platform := range distinct(all, view.platform) {
		mayBeH1 := mayBeH1Of(platform, packages)
		// An entry with no hashes at all accepts any package.
		lacking := entries.where(func(v view) bool {
			return len(v.provider.Hashes) > 0 && !slices.ContainsFunc(v.provider.Hashes, mayBeH1)
		})
		if len(lacking) > 0 {
			c.report.MissingHashes = append(c.report.MissingHashes, MissingHash{
				Root:     first.root.Path,
				Subject:  first.provider.Address,
				Version:  first.provider.Locked,
				Platform: platform,
				Locks:    lacking.labels(),
				Command:  command(first.root, c.providersLockArgs(all)),
			})
		}
	}
}

// mayBeH1Of returns a test for whether a hash could be the h1 of a platform's package.
// If no machine has installed that package, any h1 could be, except those known to be for other platforms.
func mayBeH1Of(platform string, packages views) func(lockfile.Hash) bool {
	own := distinct(packages.where(func(v view) bool { return v.platform() == platform }), packageHash)
	if len(own) > 0 {
		return func(h lockfile.Hash) bool { return slices.Contains(own, string(h)) }
	}
	others := distinct(packages, packageHash)
	return func(h lockfile.Hash) bool { return h.Scheme() == lockfile.H1 && !slices.Contains(others, string(h)) }
}

// providersLockArgs returns the "providers lock" arguments that record an h1 for every machine's platform.
func (c *comparison) providersLockArgs(vs views) string {
	words := []string{"providers lock"}
	for _, p := range text.Distinct(append(distinct(vs, view.platform), c.platforms...)) {
		words = append(words, "-platform="+render.ShellWord(p))
	}
	return strings.Join(words, " ")
}
