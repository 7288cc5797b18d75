package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	notLocked    = "not locked"
	notInstalled = "not installed"
	runInit      = "init -backend=false"
)

// hasProviders reports whether init has installed any provider in a root.
func hasProviders(r *snapshot.Root) bool {
	return slices.ContainsFunc(r.Providers, func(p snapshot.Provider) bool { return p.Package.Version != "" })
}

// compareProviders compares a root's lock files, and for each provider its locked version, installed version,
// hashes and package.
func (c *comparison) compareProviders(vs views) {
	c.compareLockFiles(vs)
	for _, all := range byProvider(vs) {
		subject := all[slices.IndexFunc(all, func(v view) bool { return v.provider != absent })].provider.Address
		c.compareDevOverrides(subject, all)
		c.compareLocked(subject, all)
		c.compareInstalled(subject, all)
		// Each registry has its own builds, so hashes are comparable only under one address.
		for _, entries := range all.groupBy(func(v view) string { return releaseKey(v, v.provider.Locked) }) {
			c.compareHashes(entries)
			c.findMissingHashes(entries, all)
		}
		for _, packages := range all.groupBy(packageKey) {
			c.comparePackages(packages)
		}
	}
}

// absent stands for a provider that a machine neither needs nor locks.
var absent = new(snapshot.Provider)

// byProvider returns, for each provider, its view on every machine.
// Terraform's and OpenTofu's default registries count as the same host.
func byProvider(vs views) []views {
	named := map[string]views{}
	for i, v := range vs {
		for j, p := range v.root.Providers {
			name := strings.TrimPrefix(p.Address, v.root.Engine.Host()+"/")
			if named[name] == nil {
				named[name] = slices.Clone(vs)
				for k := range vs {
					named[name][k].provider = absent
				}
			}
			named[name][i].provider = &v.root.Providers[j]
		}
	}
	var providers []views
	for _, name := range slices.Sorted(maps.Keys(named)) {
		providers = append(providers, named[name])
	}
	return providers
}

// releaseKey returns a key for grouping views by one version of their provider, or "" if there is no version.
func releaseKey(v view, version string) string {
	if version == "" {
		return ""
	}
	return v.provider.Address + " " + version
}

// packageKey returns a key for grouping views by their installed package, or "" if that has no hash. It includes the
// platform, since each platform has a different package.
func packageKey(v view) string {
	if p := v.provider.Package; p.Hash != "" {
		return releaseKey(v, p.Version) + " " + p.Platform
	}
	return ""
}

// installed returns the installed version of a provider. It is "" if the machine does not need the provider, runs its
// own build of it, or has installed none at all.
func installed(v view) string {
	if v.provider == absent || isOverridden(v) || !hasProviders(v.root) {
		return ""
	}
	return cmp.Or(v.provider.Package.Version, notInstalled)
}

// compareInstalled compares the installed versions of one provider. It reports nothing if each machine has installed
// what its lock file names, since then only the lock files differ.
func (c *comparison) compareInstalled(subject string, vs views) {
	behind := vs.where(func(v view) bool {
		return installed(v) != "" && v.provider.Locked != "" && installed(v) != v.provider.Locked
	})
	if len(behind) > 0 && vs.differ(installed) {
		c.addDifference(InstalledVersion, subject, vs, installed, explanation{
			cause:  "init has not been run on " + behind.String() + " since the lock changed",
			advice: "on " + behind.String() + ", run",
			run:    runInit,
			odd:    behind,
		})
	}
}

func packageHash(v view) string { return string(v.provider.Package.Hash) }

// comparePackages compares the hashes of installed packages that are all of one version and platform. The odd ones are
// those that their own lock file does not record.
func (c *comparison) comparePackages(vs views) {
	if !vs.differ(packageHash) {
		return
	}
	why := explanation{
		cause: "one version has different packages on one platform: " +
			"a mirror, a local build or an edit has supplied one",
		advice: "where the package is not the published one, " +
			"delete it from .terraform/providers and any plugin cache or mirror, and run",
		run: runInit,
	}
	refused := vs.where(func(v view) bool { return !v.lockHas(v.provider.Package.Hash) })
	if len(refused) > 0 && len(refused) < len(vs) {
		why.odd = refused
		why.cause = "the package on " + refused.String() +
			" is not the one that the lock records: it was edited, replaced or damaged"
		why.advice = "on " + refused.String() + ", delete it from .terraform/providers and any plugin cache, and run"
	}
	c.addDifference(PackageContent, vs[0].provider.Address, vs, packageHash, why)
}

// lockHas reports whether the provider's lock entry has a hash.
func (v view) lockHas(hash lockfile.Hash) bool { return slices.Contains(v.provider.Hashes, hash) }
