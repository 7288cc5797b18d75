package source

import (
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

// VersionTag is a tag that is read as a version.
type VersionTag struct {
	Version constraint.Version
	// What stands before the version, such as vpc/ in vpc/v1.2.0; a repository has one for each of its modules.
	Series  string
	Numbers int // how many the tag has; people move a tag such as v1 or v1.2 along with each release

	// Ambiguous is set for a lone number that may as well be a date or a build, as in net-2 and 20240101.
	Ambiguous bool
}

var (
	// Each pattern captures the series, the numbers, and a pre-release or metadata. The first that matches counts.
	versionForms = []*regexp.Regexp{
		regexp.MustCompile(`^(|.*?[/_@-])[vV]?(\d+(?:\.\d+){1,2})([-+][\w.+-]+)?$`),
		regexp.MustCompile(`^(|.*?[/_@-])[vV](\d+)()$`),
		regexp.MustCompile(`^()(\d{1,6})()$`),
	}
	loneNumber = regexp.MustCompile(`^(|.*?[/_@-])[vV]?(\d+)([-+][\w.+-]+)?$`)

	tagPrefix = regexp.MustCompile(`^(refs/)?tags/`)
)

// ParseTag reads the version that ends a tag, as in v1.2.0, network-1.2.0 and modules/network/v1.2.0-rc1.
// It reports false for a tag that ends in no number.
func ParseTag(name string) (VersionTag, bool) {
	for _, form := range versionForms {
		if match := form.FindStringSubmatch(name); match != nil {
			return tagOf(match, false)
		}
	}
	if match := loneNumber.FindStringSubmatch(name); match != nil {
		return tagOf(match, true)
	}
	return VersionTag{}, false
}

// tagOf builds a tag from the submatches of one of the patterns above.
func tagOf(match []string, ambiguous bool) (VersionTag, bool) {
	series, numbers, suffix := match[1], match[2], match[3]
	v, err := constraint.ParseVersion(numbers + suffix)
	tag := VersionTag{Version: v, Series: series, Numbers: 1 + strings.Count(numbers, "."), Ambiguous: ambiguous}
	return tag, err == nil
}

// VersionOf reads a module's version, or a tag. It reports false unless that clearly names a version.
func VersionOf(name string) (constraint.Version, bool) {
	if tag, ok := ParseTag(name); ok && !tag.Ambiguous {
		return tag.Version, true
	}
	return constraint.Version{}, false
}

// SplitRef cuts refs/tags/ or tags/ from the front of a ref.
func SplitRef(ref string) (prefix, name string) {
	prefix = tagPrefix.FindString(ref)
	return prefix, ref[len(prefix):]
}
