package constraint

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// mistakes are the habits that people bring from other package managers. An error names the first mistake that matches.
var mistakes = []struct {
	pattern *lazyregexp.Regexp
	reason  string
}{
	{lazyregexp.New(`^\s*$`), "it is empty"},
	{lazyregexp.New(`\|`), "there is no || operator: every term must hold"},
	{lazyregexp.New(`\^`), "^ is npm's operator"},
	{lazyregexp.New(`~=`), "~= is pip's operator"},
	{lazyregexp.New(`(^|[\s,])~\s*v?\d`), "~ is npm's operator"},
	{lazyregexp.New(`\*|\.[xX]\b|^\s*[xX]\s*$`), "there are no wildcards"},
	{lazyregexp.New(`==|=>|=<|<>`), "the operators are =, !=, >, >=, <, <= and ~>"},
	{lazyregexp.New(`\d\s+-\s+v?\d`), "there are no hyphen ranges"},
	{lazyregexp.New(`^\s*,|,\s*(,|$)`), "a comma must stand between two terms"},
	{lazyregexp.New(`\d\s*(&&)?\s*[<>=!~]|\d\s+\d`), "terms must be separated by commas"},
	{lazyregexp.New(`\d{19}`), "a number is too large"},
}

// explainMistake says why a constraint does not parse, in more useful words than the library has.
func explainMistake(text string) string {
	for _, m := range mistakes {
		if m.pattern.MatchString(text) {
			return m.reason
		}
	}
	return "each term must be a version, with or without an operator"
}

var (
	hyphenRange = lazyregexp.New(`(\S+)\s+-\s+(\S+)`)
	looseTerm   = lazyregexp.New(`([<>=!~^]*)\s*v?(\d+(?:\.\d+){0,2})((?:\.[xX*])*)([-+][\w.+-]+)?`)
	separators  = lazyregexp.New(`^(\s|,|&&)*$`)
	operators   = map[string]string{"==": "=", "=>": ">=", "=<": "<=", "<>": "!=", "~=": "~>"}
)

// SuggestValid returns a valid constraint that means what an invalid text seems to mean, or "" if there is none.
func SuggestValid(d Dialect, text string) string {
	if len(text) > maxLength {
		return ""
	}
	text = hyphenRange.ReplaceAllString(text, ">= $1, <= $2")
	if !separators.MatchString(looseTerm.ReplaceAllString(text, "")) {
		return ""
	}
	var terms []string
	for _, parts := range looseTerm.FindAllStringSubmatch(text, -1) {
		operator, numbers, wildcard, suffix := parts[1], parts[2], parts[3] != "", parts[4]
		if d == Engine {
			suffix = ""
		}
		if right, ok := operators[operator]; ok {
			operator = right
		}
		terms = append(terms, respellTerm(operator, numbers, suffix, wildcard))
	}
	respelt := strings.Join(terms, ", ")
	if _, err := Parse(d, respelt); err != nil {
		return ""
	}
	return respelt
}

// respellTerm translates one term of npm or pip, such as ^1.2 or 1.x.
func respellTerm(operator, numbers, suffix string, wildcard bool) string {
	count := 1 + strings.Count(numbers, ".")
	switch {
	case operator == "^":
		v, _ := ParseVersion(numbers)
		return fmt.Sprintf(">= %s%s, < %s", v, suffix, caretCeiling(v, count))
	case operator == "~" || wildcard && (operator == "" || operator == "=" || operator == "~>"):
		if count < 3 {
			numbers += ".0"
		}
		return "~> " + numbers + suffix
	}
	return strings.TrimSpace(operator + " " + numbers + suffix)
}

// caretCeiling returns the first version that npm's ^ excludes: the first number that is not zero may not change.
func caretCeiling(v Version, numbers int) Version {
	switch {
	case v.Major > 0 || numbers == 1:
		return Version{Major: v.Major + 1}
	case v.Minor > 0 || numbers == 2:
		return Version{Minor: v.Minor + 1}
	}
	return nextPatch(v)
}
