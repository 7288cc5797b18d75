// Package platform names the systems that providers are built for.
package platform

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Platform is an operating system and an architecture, such as linux_amd64.
type Platform string

// Host is the platform of this machine.
const Host = Platform(runtime.GOOS + "_" + runtime.GOARCH)

// known lists the valid platforms. The common ones come first, since an error message lists the first few.
var known = []Platform{
	"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64", "windows_arm64",
	"linux_386", "linux_arm", "linux_loong64", "linux_ppc64le", "linux_riscv64", "linux_s390x",
	"windows_386", "windows_arm", "freebsd_386", "freebsd_amd64", "freebsd_arm", "freebsd_arm64",
	"openbsd_386", "openbsd_amd64", "openbsd_arm", "openbsd_arm64", "netbsd_amd64", "netbsd_arm64",
	"solaris_amd64", "illumos_amd64", "aix_ppc64", Host,
}

// Common returns the platforms that nearly every provider is built for.
func Common() []Platform { return slices.Clone(known[:5]) }

// likely lists the platforms that lock files most often have hashes for, the most frequent first.
var likely = []Platform{"linux_amd64", "darwin_arm64", "darwin_amd64", "linux_arm64", "windows_amd64"}

// CommonFirst returns each platform once, with those first that a hash in a lock file most likely belongs to.
func CommonFirst(platforms []Platform) []Platform {
	rank := func(p Platform) uint { return uint(slices.Index(likely, p)) } // the others come last
	return slices.Compact(slices.SortedFunc(slices.Values(platforms), func(a, b Platform) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	}))
}

// otherNames maps the words of uname, Docker and CI runners to Go's.
var otherNames = strings.NewReplacer(
	"-", "_", "/", "_", "x86_64", "amd64", "x86-64", "amd64", "x64", "amd64", "aarch64", "arm64",
	"macos", "darwin", "osx", "darwin", "ubuntu", "linux",
)

// Parse reads a list of platforms, and returns it sorted with no repeats.
func Parse(names []string) ([]Platform, error) {
	var platforms []Platform
	for _, name := range names {
		name = strings.TrimSpace(name)
		meant := Platform(otherNames.Replace(strings.ToLower(name)))
		if string(meant) != name && slices.Contains(known, meant) {
			return nil, text.Misspelt("platform", name, meant)
		}
		p, err := text.Choose("platform", name, known)
		if err != nil {
			return nil, err
		}
		platforms = append(platforms, p)
	}
	slices.Sort(platforms)
	return slices.Compact(platforms), nil
}
