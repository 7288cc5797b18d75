package dependency

import (
	"errors"
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Target is what the user has asked to move, and where to.
type Target struct {
	Name    string
	Version string // a version, its first numbers, or a tag; empty for the newest release
}

// withVersion splits NAME@VERSION. It passes over the @ of a login, as in git@host:path and ssh://git@host/path.
var withVersion = lazyregexp.New(`^((?:.*://[^/]*/|git@)?[^@]*)@([^@:]*)$`)

// ParseTarget reads NAME or NAME@VERSION.
func ParseTarget(word string) (Target, error) {
	t := Target{Name: word}
	match := withVersion.FindStringSubmatch(word)
	if match != nil && (!strings.Contains(word, "://") || strings.Count(match[1], "/") > 2) {
		t = Target{match[1], match[2]}
		if t.Version == "" {
			// More likely an unset variable than a request for the newest.
			return t, errors.New("the version after @ is empty")
		}
	}
	if t.Version == "latest" {
		t.Version = ""
	}
	if t.Name == "" {
		return t, errors.New("name what to upgrade, as in: lockaudit upgrade aws")
	}
	return t, nil
}

// String returns the target as it is typed, with any credentials hidden.
func (t Target) String() string { return strings.TrimSuffix(source.Redact(t.Name)+"@"+t.Version, "@") }

// matcher returns a test for the releases that the user has asked for. A pre-release has to be named in full.
func (t Target) matcher() func(Release) bool {
	v, err := constraint.ParseVersion(t.Version)
	isExact := t.isExact()
	return func(r Release) bool {
		switch {
		case t.Version == "":
			return r.Version.Prerelease == ""
		case err != nil:
			return r.Name == t.Version
		case isExact:
			return r.Version == v || v.Metadata == "" && r.Version.Same(v)
		}
		return r.Version.Prerelease == "" && r.Version.Major == v.Major &&
			(!strings.Contains(t.Version, ".") || r.Version.Minor == v.Minor)
	}
}

// isExact reports whether the user has named one release, and not a series such as 6 or 6.4.
func (t Target) isExact() bool {
	_, err := constraint.ParseVersion(t.Version)
	return strings.Count(t.Version, ".") > 1 || t.Version != "" && err != nil
}

// SeriesOf returns how the major of a version is named after an @: 6 for 6.4.0, and 0.3 for 0.3.1.
func SeriesOf(v constraint.Version) string {
	if v.Major == 0 {
		return fmt.Sprintf("0.%d", v.Minor)
	}
	return fmt.Sprint(v.Major)
}
