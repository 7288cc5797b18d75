// Package constraint reads the version constraints on providers, modules and the engine as Terraform and OpenTofu do.
//
// The two libraries that the engines use, go-version and go-versions, decide what parses and what matches.
// The interval arithmetic here only explains the result: which range is admitted, and which constraints conflict.
package constraint

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Dialect is the place where a constraint stands, which decides its meaning.
type Dialect int

// The dialects.
const (
	Provider   Dialect = iota // required_providers, and the lock file
	Module                    // the version of a module call
	TofuModule                // a module call in OpenTofu, where a pre-release may start with v
	Engine                    // required_version
)

// ForModules returns the dialect of module calls: OpenTofu's if tofu is true, or else Terraform's.
func ForModules(tofu bool) Dialect {
	if tofu {
		return TofuModule
	}
	return Module
}

// Constraint is a list of terms that must all hold. It is never changed once parsed.
type Constraint struct {
	text    string
	dialect Dialect
	terms   []term
	spec    constraints.IntersectionSpec // Provider only
	bounds  versions.Set                 // Provider only: the terms, without the rule on pre-releases
	span    Range                        // the releases that it admits
	traps   func() []Trap
}

// operator is the comparison in a term, such as ">=".
type operator string

// The operators. A term that is written without an operator gets exactly.
const (
	exactly     operator = "="
	not         operator = "!="
	above       operator = ">"
	atLeast     operator = ">="
	below       operator = "<"
	atMost      operator = "<="
	pessimistic operator = "~>"
)

// term is one operator and one version.
type term struct {
	operator operator
	Version  Version
	numbers  int // how many numbers were written: "~> 1.2" has two

	written *goversion.Version
	check   *goversion.Constraint
}

func (t term) String() string { return strings.TrimSpace(t.check.String()) }

// maxLength limits the bytes of a constraint. That is some 40,000 terms, which take a second or two to handle.
const maxLength = 512 << 10

// cacheLimit is how many bytes of constraints are kept parsed in each dialect.
// A repository has thousands of constraints, but only dozens of different texts.
const cacheLimit = 2 * maxLength

var parseCache = [...]once.Texts[parseResult]{
	Provider:   {Limit: cacheLimit},
	Module:     {Limit: cacheLimit},
	TofuModule: {Limit: cacheLimit},
	Engine:     {Limit: cacheLimit},
}

type parseResult struct {
	constraint *Constraint
	err        error
}

// Parse reads text in a dialect. Its error says what is wrong without repeating the text.
func Parse(d Dialect, text string) (*Constraint, error) {
	o := parseCache[d].Get(text, func(text string) parseResult {
		c, err := parse(d, text)
		return parseResult{c, err}
	})
	return o.constraint, o.err
}

// Of is [Parse] for a text that is known to be valid or empty. It returns nil for an empty text.
func Of(d Dialect, text string) *Constraint {
	c, _ := Parse(d, text)
	return c
}

func parse(d Dialect, text string) (*Constraint, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", maxLength>>10)
	}
	terms, err := parseTerms(text)
	if err != nil {
		return nil, err
	}
	c := &Constraint{text: text, dialect: d, terms: terms}
	switch d {
	case Module, TofuModule:
	case Provider:
		// The engines pass a provider's constraint through both libraries, and each refuses texts that the other takes.
		c.spec, err = parseRecovering(constraints.ParseRubyStyleMulti, text)
		if err != nil {
			return nil, errors.New(specPrefix.ReplaceAllString(err.Error(), ""))
		}
		for i := range min(len(terms), len(c.spec)) {
			// The reading of go-versions is the one that counts, and that library takes "1.0-" for a release.
			terms[i].Version.Prerelease = versions.VersionExtra(c.spec[i].Boundary.Prerelease)
		}
		c.bounds = versions.MeetingConstraintsExact(c.spec)
	case Engine:
		for _, t := range terms {
			if t.Version.Prerelease != "" {
				return nil, errors.New("required_version may not name a pre-release")
			}
		}
	}
	c.span, c.traps = c.releases(), sync.OnceValue(c.findTraps)
	return c, nil
}

// parseRecovering calls a parser of go-versions, which panics on a number that is too large.
func parseRecovering[T any](parse func(string) (T, error), text string) (parsed T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a number in it is too large")
		}
	}()
	return parse(text)
}

var specPrefix = lazyregexp.New(`^invalid specification ".*?": `)

// CheckSyntax returns an error if text is invalid in every dialect.
// Terraform and OpenTofu make this check even on a constraint that an override file replaces.
func CheckSyntax(text string) error {
	_, err := Parse(Module, text) // the module dialect adds no rules of its own
	return err
}

var termParts = lazyregexp.New(`^\s*([<>=!~]*)\s*(v?([\d.]*\d)\S*)`)

// parseTerms splits a constraint into its terms with go-version, which every dialect goes through.
func parseTerms(text string) ([]term, error) {
	checks, err := goversion.NewConstraint(text)
	if err != nil {
		return nil, errors.New(explainMistake(text))
	}
	terms := make([]term, len(checks))
	for i, check := range checks {
		parts := termParts.FindStringSubmatch(check.String())
		written, err := goversion.NewVersion(parts[2])
		if err != nil {
			return nil, err
		}
		terms[i] = term{operator(parts[1]), Convert(written), 1 + strings.Count(parts[3], "."), written, check}
		if terms[i].operator == "" {
			terms[i].operator = exactly
		}
	}
	return terms, nil
}

// String returns the text as written, on one line.
func (c *Constraint) String() string { return Abbreviate(strings.Join(strings.Fields(c.text), " ")) }

// Text returns the text exactly as it is written.
func (c *Constraint) Text() string { return c.text }

// Abbreviate shortens a list of terms that is too long for a report, and says how many terms it has left out.
func Abbreviate(terms string) string {
	const most, shown = 1000, 100 // bytes
	if len(terms) <= most {
		return terms
	}
	head := strings.ToValidUTF8(terms[:shown], "")
	if last := strings.LastIndex(head, ","); last > 0 {
		return fmt.Sprintf("%s and %d more", head[:last], strings.Count(terms[last:], ","))
	}
	return head + "..."
}

// Dialect returns the dialect that the constraint was parsed in.
func (c *Constraint) Dialect() Dialect { return c.dialect }

// Range returns what the constraint admits when it stands alone.
func (c *Constraint) Range() Range { return Set{c}.Range() }

// Admits reports whether the engine would take v under this constraint alone.
func (c *Constraint) Admits(v Version) bool { return Set{c}.Admits(v) }

// Bounds reports whether v is within every term. Unlike Admits, it accepts a pre-release that no term names.
func (c *Constraint) Bounds(v Version) bool {
	if c.dialect == Provider {
		return c.bounds.Has(v)
	}
	if c.dialect == Engine {
		v = release(v) // a beta counts as the release that it leads to
	}
	legacy := toGoVersion(v)
	return legacy != nil && c.meetsTerms(legacy)
}

// goVersions has the results of [toGoVersion], since every call to a module tests the same hundreds of releases.
var goVersions = once.Texts[*goversion.Version]{Limit: cacheLimit}

// toGoVersion returns a version as go-version has it, or nil if that does not parse it.
func toGoVersion(v Version) *goversion.Version {
	return goVersions.Get(v.String(), func(text string) *goversion.Version {
		parsed, _ := goversion.NewVersion(text)
		return parsed
	})
}

// Selects is [Constraint.Admits] for a module's version as its registry lists it, which may have a fourth number.
func (c *Constraint) Selects(v *goversion.Version) bool {
	return c.meetsTerms(v) && (v.Prerelease() == "" || c.requestsPrerelease(Convert(v)))
}

// meetsTerms reports whether go-version finds v within every term.
func (c *Constraint) meetsTerms(v *goversion.Version) bool {
	for _, t := range c.terms {
		if !t.check.Check(v) {
			return false
		}
	}
	return true
}

// requestsPrerelease reports whether a module call asks for the pre-release v.
// The engines read the text a second time for this, in npm's syntax, which has no space after "=".
func (c *Constraint) requestsPrerelease(v Version) bool {
	text := c.text
	if c.dialect == TofuModule {
		text = leadingV.ReplaceAllString(text, "$1")
	}
	set, err := parseRecovering(versions.MeetingConstraintsString, text)
	return err == nil && set.Has(v)
}

var leadingV = lazyregexp.New(`^(\s*=?)v`)
