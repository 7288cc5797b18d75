package constraint

import (
	"fmt"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	goversion "github.com/hashicorp/go-version"
)

// Version is a version of a provider, a module or an engine.
type Version = versions.Version

// ParseVersion reads a version as people write it: with or without "v", and with one to three numbers.
func ParseVersion(text string) (Version, error) {
	v, err := goversion.NewSemver(text)
	if err != nil || len(v.Segments64()) > 3 {
		return Version{}, fmt.Errorf("%q is not a version such as 1.2.3", text)
	}
	return Convert(v), nil
}

// ParseListed reads a provider's version in a registry or a mirror, as the engines do. They take no "v".
func ParseListed(text string) (Version, error) {
	if _, err := ParseVersion(text); err != nil { // go-versions panics on a number that is too large
		return Version{}, err
	}
	return versions.ParseVersion(text)
}

// Convert turns a version of go-version into a version of go-versions. Numbers after the third are dropped.
func Convert(v *goversion.Version) Version {
	n := v.Segments64()
	return Version{
		Major: uint64(n[0]), Minor: uint64(n[1]), Patch: uint64(n[2]),
		Prerelease: versions.VersionExtra(v.Prerelease()), Metadata: versions.VersionExtra(v.Metadata()),
	}
}

// Compare orders versions by precedence, and then by build metadata so that the order is total.
func Compare(a, b Version) int {
	switch {
	case a.LessThan(b):
		return -1
	case b.LessThan(a):
		return 1
	}
	return strings.Compare(string(a.Metadata), string(b.Metadata))
}

// release returns v without its pre-release and its build metadata.
func release(v Version) Version { return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch} }

// SameMajor reports whether two versions promise to be compatible. In 0.x, each minor counts as a major.
func SameMajor(a, b Version) bool { return a.Major == b.Major && (a.Major > 0 || a.Minor == b.Minor) }
