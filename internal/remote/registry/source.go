package registry

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// providerSource is a registry or a mirror. What it lacks gives an empty result, and as a rule no error.
type providerSource interface {
	// name returns what messages call the source.
	name(provider lockfile.Address) string
	// list returns a provider's versions.
	list(ctx context.Context, provider lockfile.Address) (versionList, error)
	// platforms returns the platforms that a listed version has packages for.
	platforms(ctx context.Context, v Version, listed versionList) ([]platform.Platform, error)
	// describe returns a package's metadata, or nil if the source has no such package.
	describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error)
}

// Version is one version of one provider.
type Version struct {
	Provider lockfile.Address
	Number   constraint.Version
}

func (v Version) String() string {
	return fmt.Sprintf("%s/%s %s", v.Provider.Namespace, v.Provider.Type, v.Number)
}

// Package is one version of one provider, for one platform.
type Package struct {
	Version
	Platform platform.Platform
}

// PackageOf returns the package that a lock entry stands for on a platform.
func PackageOf(e lockfile.Entry, on platform.Platform) Package {
	return Package{Version{e.Provider, e.Version}, on}
}

func (p Package) String() string { return p.Version.String() + " for " + string(p.Platform) }

// Dir returns the package's folder in an unpacked mirror, in a plugin cache and in .terraform/providers.
func (p Package) Dir() string {
	return path.Join(p.Provider.String(), p.Number.String(), string(p.Platform))
}

// zipName returns the package's file in a packed mirror.
func (p Package) zipName() string {
	return path.Join(p.Provider.String(), zipPrefix(p.Provider)+p.Number.String()+"_"+string(p.Platform)+".zip")
}

// versionList is a source's answer about a provider's versions. Its zero value has none.
type versionList struct {
	// platforms has each version. Its value is empty if the source's list of versions does not name the platforms.
	platforms map[constraint.Version][]platform.Platform
	warnings  []string // the registry's own words
	whyEmpty  error    // a fault of the source's address, which matters only if no source has the provider
}

// add skips a version that the engines do not parse, and reports whether they do.
func (l *versionList) add(version string, platforms ...platform.Platform) bool {
	v, err := constraint.ParseListed(version)
	if err != nil {
		return false
	}
	if l.platforms == nil {
		l.platforms = map[constraint.Version][]platform.Platform{}
	}
	l.platforms[v] = append(l.platforms[v], platforms...)
	return true
}

func (l *versionList) has(v constraint.Version) bool {
	_, listed := l.platforms[v]
	return listed
}

// notFoundBelow returns the list for a source that has answered 404 below a base URL, which a setting gives.
func notFoundBelow(base *url.URL, setting string) versionList {
	if !losesLastPart(base) {
		return versionList{}
	}
	return versionList{whyEmpty: diag.Uninstallable.ServerErrorf("end that address with a slash",
		"%s does not end in a slash, so init drops its last part and finds no provider", setting)}
}

// packageMeta is what a source says about a package before that is downloaded.
type packageMeta struct {
	release.Package
	of      Package
	source  providerSource
	request web.Request // for a package on a server
	size    int64       // the size of the zip, or 0 if the server does not give it
	path    string      // for a package on this machine

	signed   []lockfile.Hash                       // see [release.Release.Signed]
	listed   map[platform.Platform][]lockfile.Hash // see [release.Release.Listed]
	siblings map[platform.Platform]release.Package // what the same description says about other platforms
}

// packageFromHashes makes a package from the hashes that a server lists for it. Each h1 counts only as a claim.
func packageFromHashes(hashes []lockfile.Hash) release.Package {
	var p release.Package
	for _, h := range hashes {
		switch h.Scheme() {
		case lockfile.ZH:
			p.ZH = h
		case lockfile.H1:
			p.Claimed = append(p.Claimed, h)
		}
	}
	return p
}

// cutZipName reads terraform-provider-TYPE_VERSION_OS_ARCH.zip.
func cutZipName(name string) (version string, on platform.Platform, ok bool) {
	stem, isZip := strings.CutSuffix(name, ".zip")
	parts := strings.Split(stem, "_")
	if n := len(parts); isZip && n >= 4 {
		return parts[n-3], platform.Platform(parts[n-2] + "_" + parts[n-1]), true
	}
	return "", "", false
}

type versionListKey struct {
	source   providerSource
	provider lockfile.Address
}

type packageKey struct {
	source providerSource
	Package
}
