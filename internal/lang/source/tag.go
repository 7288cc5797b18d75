package source

import (
	"cmp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// VersionTag is a tag that is read as a version or as a date.
type VersionTag struct {
	Version constraint.Version
	// What stands before the version, such as vpc/ in vpc/v1.2.0; a repository has one for each of its modules.
	Series  string
	Numbers int // how many the tag has; people move a tag such as v1 or v1.2 along with each release

	// Ambiguous is set for a lone number that may as well be a date or a build, as in net-2 and 20240101.
	Ambiguous bool
	// DateForm tells the spellings of a date apart. It is "" for a tag that is not dated.
	DateForm string
}

// IsDated reports whether the tag is a date, or a version that starts with a year.
func (t VersionTag) IsDated() bool { return t.DateForm != "" }

var (
	// Each pattern captures the series, the numbers, and a pre-release or metadata. The first that matches counts.
	versionForms = []*lazyregexp.Regexp{
		lazyregexp.New(`^(|.*?[/_@-])[vV]?(\d+(?:\.\d+){1,2})([-+][\w.+-]+)?$`),
		lazyregexp.New(`^(|.*?[/_@-])[vV](\d+)()$`),
		lazyregexp.New(`^()(\d{1,6})()$`),
	}
	loneNumber = lazyregexp.New(`^(|.*?[/_@-])[vV]?(\d+)([-+][\w.+-]+)?$`)

	// holdsVersion matches what only seems to be a series, as in 3.5.1_0 and v1.2.0-20240301.
	holdsVersion = lazyregexp.New(`\d\.\d`)

	tagPrefix = lazyregexp.New(`^(refs/)?tags/`)
)

// ParseTag reads the version or the date that ends a tag, as in v1.2.0, modules/network/v1.2.0-rc1 and net-20240301.
// It reports false for a tag that ends in neither.
func ParseTag(name string) (VersionTag, bool) {
	parsed := parsedTags.Get(name, func(name string) parsedTag {
		tag, ok := parseDate(name)
		if !ok {
			tag, ok = ParseNumbers(name)
		}
		return parsedTag{tag, ok}
	})
	return parsed.tag, parsed.ok
}

// parsedTags has the results of [ParseTag], since a monorepo has thousands of tags, and each module looks at them all.
var parsedTags = once.Texts[parsedTag]{Limit: 16 << 20}

type parsedTag struct {
	tag VersionTag
	ok  bool
}

// ParseNumbers is [ParseTag] with the numbers taken as they are written, as a constraint has them: to it, 2024.3.1 is
// a version like any other.
func ParseNumbers(name string) (VersionTag, bool) {
	for _, form := range versionForms {
		if match := form.FindStringSubmatch(name); match != nil {
			return tagOf(match, false)
		}
	}
	if match := loneNumber.FindStringSubmatch(name); match != nil && !holdsVersion.MatchString(match[1]) {
		return tagOf(match, true)
	}
	return VersionTag{}, false
}

// tagOf builds a tag from the submatches of one of the patterns above.
func tagOf(match []string, ambiguous bool) (VersionTag, bool) {
	series, numbers, suffix := match[1], match[2], match[3]
	v, err := constraint.ParseVersion(numbers + suffix)
	if err != nil {
		return VersionTag{}, false
	}
	return VersionTag{Version: v, Series: series, Numbers: 1 + strings.Count(numbers, "."), Ambiguous: ambiguous}, true
}

// VersionOf reads a module's version, or a tag. It reports false unless that clearly names a version, and no date.
func VersionOf(name string) (constraint.Version, bool) {
	if tag, ok := ParseTag(name); ok && !tag.Ambiguous && !tag.IsDated() {
		return tag.Version, true
	}
	return constraint.Version{}, false
}

func isVersion(name string) bool {
	_, ok := VersionOf(name)
	return ok
}

// isRelease reports whether a tag is a version or a date.
func isRelease(name string) bool {
	_, ok := ParseTag(name)
	return ok
}

// CompareTags orders tags or versions, the oldest first. Dates come after versions, and any other name before both.
func CompareTags(a, b string) int {
	tagA, _ := ParseTag(a)
	tagB, _ := ParseTag(b)
	isDated := func(name string) bool {
		tag, _ := ParseTag(name)
		return tag.IsDated()
	}
	return cmp.Or(prefer(a, b, isDated, isVersion), constraint.Compare(tagA.Version, tagB.Version), cmp.Compare(a, b))
}

// SplitRef cuts refs/tags/ or tags/ from the front of a ref.
func SplitRef(ref string) (prefix, name string) {
	prefix = tagPrefix.FindString(ref)
	return prefix, ref[len(prefix):]
}
