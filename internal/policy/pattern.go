package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Pattern stands for some addresses. In it, * is any text within one part, and ** is any number of parts.
type Pattern struct {
	written    string
	host, path string // in the form of an [Address]; with no host, the pattern is for the public registries
	folder     string // empty for the whole package
}

const anyParts = "**"

// Scope says what a pattern is about.
type Scope int

// The scopes.
const (
	Providers Scope = iota
	Modules
	Anything
)

var examples = map[Scope]string{
	Providers: `"hashicorp/*" or "registry.example.com/platform/*"`,
	Modules:   `"terraform-aws-modules/*/*" or "git.example.com/platform/**"`,
	Anything:  `"hashicorp/aws", "terraform-aws-modules/vpc/aws" or "git.example.com/platform/**"`,
}

// ParsePattern reads a pattern. It also takes one that is spelt as a source is, with a scheme, a user, a port or .git.
// It refuses a pattern that could match nothing, since a deny block with it would silently deny nothing.
func ParsePattern(written string, scope Scope) (Pattern, error) {
	p, err := parsePattern(written, scope)
	if err != nil {
		return Pattern{}, patternError(written, scope, err)
	}
	return p, nil
}

// ParseDenied reads the pattern of a deny block, which alone may end in //FOLDER. Allowing a folder would mean nothing,
// since init fetches the whole package.
func ParseDenied(written string) (Pattern, error) {
	whole, folder := source.CutSubdir(written)
	if folder == "" {
		return ParsePattern(written, Anything)
	}
	p, err := parsePattern(whole, Modules)
	p.written, p.folder = written, strings.ToLower(folder)
	err = cmp.Or(err, checkParts(p.folder))
	if err != nil {
		return Pattern{}, patternError(written, Modules, err)
	}
	return p, nil
}

func patternError(written string, scope Scope, cause error) error {
	return fmt.Errorf("%q is not a pattern such as %s: %w", source.Redact(written), examples[scope], cause)
}

var (
	urlStart         = lazyregexp.New(`^(?:[a-z0-9]+::)?(?:([a-z][a-z0-9+]*)://(?:[\w.-]+@)?|git@([^/:]+):/?)?`)
	hostShape        = lazyregexp.New(`^(?:[\pL\pN*_.-]+|\[[\da-f:]+\])(?::\d+)?$`)
	invalidCharacter = lazyregexp.New(`[^\pL\pN\pM*/_.~+=@() -]|^ | $|/ | /`)
)

func parsePattern(written string, scope Scope) (p Pattern, err error) {
	host, name, err := cutHost(strings.ToLower(written), scope)
	if err != nil {
		return p, err
	}
	if host != "" && name == "" {
		name = anyParts
	}
	if err := checkParts(name); err != nil {
		return p, err
	}
	p = Pattern{written: written, path: name}
	if host != "" {
		p.host, p.path = normalLocation(normalHost(host), name)
		if p.host == "" || p.path == "" {
			return p, errors.New("a part of it is empty")
		}
	}
	return p, p.checkShape(scope)
}

// cutHost splits a pattern after its host. The host is empty if the pattern has none.
func cutHost(pattern string, scope Scope) (host, name string, err error) {
	start := urlStart.FindStringSubmatch(pattern)
	scheme, scpHost, rest := start[1], start[2], pattern[len(start[0]):]
	host, name, _ = strings.Cut(rest, "/")
	isPath := strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "./") ||
		strings.HasPrefix(pattern, "../")
	isAnyProviderHost := scope == Providers && host == "*" && strings.Count(name, "/") == 1
	switch {
	case scpHost != "":
		host, name = scpHost, rest
	case scheme == "tfr" && host == "": // Terragrunt's way to name the public registry
		return "", name, nil
	case isPath || scheme == "file":
		return "", "", errors.New("a module on this machine is always allowed")
	case scheme == "" && !looksLikeHost(host) && !isAnyProviderHost:
		return "", rest, nil
	}
	if !hostShape.MatchString(host) || strings.Contains(host, anyParts) {
		return "", "", errors.New("it does not start with the name of a host")
	}
	return host, name, nil
}

// looksLikeHost tells a host from a namespace, which has no dot.
func looksLikeHost(part string) bool { return strings.ContainsAny(part, ".:") || part == "localhost" }

// checkParts refuses a path with a version, a subfolder, an empty part or an unknown wildcard in it.
func checkParts(name string) error {
	switch odd := invalidCharacter.FindString(name); {
	case strings.Contains(name, "?ref=") || strings.Contains(name, "?version="):
		return errors.New("it names a source and no version; a deny block has the key versions for that")
	case strings.Contains(name, "//"):
		return errors.New("it covers a whole package, so leave out // and the subfolder")
	case strings.Count(name, anyParts) > 2:
		return errors.New("it has ** more than twice") // each one multiplies the time of a match
	case odd != "":
		return fmt.Errorf("it has %q in it, and the only wildcards are * and **", odd)
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case part == "":
			return errors.New("a part of it is empty")
		case part == "." || part == "..":
			return fmt.Errorf("it has the part %q", part)
		case part != anyParts && strings.Contains(part, anyParts):
			return errors.New("** must stand alone between slashes")
		}
	}
	return nil
}

var registryName = lazyregexp.New(`^[\pL\pN\pM*/_-]+$`)

// checkShape refuses a pattern that no address of its scope has the right parts for.
func (p Pattern) checkShape(scope Scope) error {
	parts := strings.Split(p.path, "/")
	fixed := len(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == anyParts }))
	fits := func(n int) bool { return fixed == n || fixed < n && fixed < len(parts) }
	switch {
	case (scope == Providers || p.host == "") && !registryName.MatchString(p.path):
		return errors.New("a name in a registry has only letters, digits, - and _")
	case scope == Providers && !fits(2):
		return errors.New("a provider is NAMESPACE/TYPE, with its host before that unless it is in a public registry")
	case scope == Modules && p.host == "" && !fits(3):
		return errors.New("a module in a public registry is NAMESPACE/NAME/SYSTEM, and any other starts with its host")
	case scope == Anything && p.host == "" && !fits(2) && !fits(3):
		return errors.New("a provider is NAMESPACE/TYPE, a module in a public registry is NAMESPACE/NAME/SYSTEM, " +
			"and any other source starts with its host")
	case hasFlatRepositories(p.host) && !fits(2):
		return fmt.Errorf("a repository at %s is OWNER/NAME, with no subfolder", p.host)
	}
	return nil
}

// Matches reports whether the pattern stands for an address. A pattern for a folder matches only the address of a
// folder, and any other only that of a whole package.
func (p Pattern) Matches(a Address) bool {
	if p.folder == "" || a.folder == "" {
		return p.folder == a.folder && p.matchesPackage(a)
	}
	return p.matchesPackage(a) && matches(p.folder, a.folder)
}

// matchesPackage is [Pattern.Matches] with no regard to folders.
func (p Pattern) matchesPackage(a Address) bool {
	if p.host == "" && a.PublicRegistry() == "" || p.host != "" && !matches(p.host, a.Host) {
		return false
	}
	return matches(p.path, a.Path)
}

func matches(glob, name string) bool { return doublestar.MatchUnvalidated(glob, name) }

// String returns the pattern as it is written.
func (p Pattern) String() string { return p.written }
