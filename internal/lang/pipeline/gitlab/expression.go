package gitlab

import (
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// knowledge is how much is known of an operand.
type knowledge int

const (
	anything knowledge = iota
	null
	exact
	pattern
	nonEmpty
	sourceBranch // the name of the merge request's branch
	defaultBranch
)

// operand is a variable or a literal in the expression of a rule.
type operand struct {
	known knowledge
	text  string
}

// predefined has the variables that tell the kinds of pipeline apart, by kind. A project may set any other to anything.
var predefined = map[string][2]operand{
	"CI_PIPELINE_SOURCE":                  {{exact, "merge_request_event"}, {exact, "push"}},
	"CI_COMMIT_BRANCH":                    {{known: null}, {known: sourceBranch}},
	"CI_COMMIT_REF_NAME":                  {{known: sourceBranch}, {known: sourceBranch}},
	"CI_COMMIT_REF_SLUG":                  {{known: sourceBranch}, {known: sourceBranch}},
	"CI_COMMIT_TAG":                       {{known: null}, {known: null}},
	"CI_DEFAULT_BRANCH":                   {{known: defaultBranch}, {known: defaultBranch}},
	"CI_EXTERNAL_PULL_REQUEST_IID":        {{known: null}, {known: null}},
	"CI_OPEN_MERGE_REQUESTS":              {{known: nonEmpty}, {known: nonEmpty}},
	"CI_MERGE_REQUEST_ID":                 {{known: nonEmpty}, {known: null}},
	"CI_MERGE_REQUEST_IID":                {{known: nonEmpty}, {known: null}},
	"CI_MERGE_REQUEST_EVENT_TYPE":         {{known: nonEmpty}, {known: null}},
	"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": {{known: sourceBranch}, {known: null}},
	"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": {{known: nonEmpty}, {known: null}},
}

var token = lazyregexp.New(`\$\{?\w+\}?|"[^"]*"|'[^']*'|/(?:\\.|[^/\\])*/[ismU]*|null|[=!][=~]|&&|\|\||\S`)

// maxTokens is above GitLab's own limit, and bounds the recursion.
const maxTokens = 1000

// evaluate says whether an expression holds in a kind of pipeline. One that is not understood may hold.
func evaluate(expression *value, kind Kind) Answer {
	if !expression.is(scalar) {
		return Maybe
	}
	e := evaluator{tokens: token.FindAllString(expression.text, maxTokens), kind: kind}
	truncated := len(e.tokens) == maxTokens
	result := e.or()
	if truncated || e.failed || len(e.tokens) > 0 {
		return Maybe
	}
	return result
}

// evaluator parses and evaluates an expression in one pass.
type evaluator struct {
	tokens []string
	kind   Kind
	failed bool
}

// accept consumes the next token if it is the given one.
func (e *evaluator) accept(token string) bool {
	found := len(e.tokens) > 0 && e.tokens[0] == token
	if found {
		e.tokens = e.tokens[1:]
	}
	return found
}

func (e *evaluator) or() Answer {
	result := e.and()
	for e.accept("||") {
		result = max(result, e.and())
	}
	return result
}

func (e *evaluator) and() Answer {
	result := e.comparison()
	for e.accept("&&") {
		result = min(result, e.comparison())
	}
	return result
}

func (e *evaluator) comparison() Answer {
	if e.accept("!") {
		return e.comparison().not()
	}
	if e.accept("(") {
		result := e.or()
		e.failed = e.failed || !e.accept(")")
		return result
	}
	left := e.operand()
	switch {
	case e.accept("=="):
		return left.equals(e.operand())
	case e.accept("!="):
		return left.equals(e.operand()).not()
	case e.accept("=~"):
		return left.matches(e.operand())
	case e.accept("!~"):
		return left.matches(e.operand()).not()
	case left.known == anything:
		return Maybe
	}
	return answer(left.text != "" || left.known >= nonEmpty)
}

func (e *evaluator) operand() operand {
	if len(e.tokens) == 0 {
		e.failed = true
		return operand{}
	}
	word := e.tokens[0]
	e.tokens = e.tokens[1:]
	switch {
	case word == "null":
		return operand{known: null}
	case len(word) < 2:
	case word[0] == '"' || word[0] == '\'':
		return operand{exact, word[1 : len(word)-1]}
	case word[0] == '/':
		end := strings.LastIndex(word, "/")
		return operand{pattern, "(?" + word[end+1:] + ":" + word[1:end] + ")"}
	case word[0] == '$':
		name := strings.Trim(word, "${}")
		if e.kind == Branch && strings.HasPrefix(name, "CI_MERGE_REQUEST_") {
			return operand{known: null}
		}
		return predefined[name][e.kind]
	}
	e.failed = true
	return operand{}
}

func (a operand) equals(b operand) Answer {
	if a.known > b.known {
		a, b = b, a
	}
	switch {
	case a.known == anything:
		return Maybe
	case a.known == null || b.known == exact:
		return answer(a == b)
	case a == operand{known: exact}:
		return No
	case a.known == exact && b.known == sourceBranch && isDefaultBranch(a.text):
		return No
	case a.known == sourceBranch && b.known == defaultBranch:
		return No
	}
	return Maybe
}

// matches applies a pattern, which GitLab gives to RE2 as Go does. It matches null as the empty string.
func (a operand) matches(b operand) Answer {
	compiled, err := regexp.Compile(b.text)
	if err != nil || b.known != pattern || a.known != exact && a.known != null {
		return Maybe
	}
	return answer(compiled.MatchString(a.text))
}
