package gitlab

import (
	"slices"
	"strings"
)

// Answer is a truth value. The lesser of two is their "and", and the greater their "or".
type Answer int

// The answers.
const (
	No Answer = iota
	Maybe
	Yes
)

func (a Answer) not() Answer { return Yes - a }

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// Kind is a kind of pipeline that a push to the branch of an open merge request can start.
type Kind int

// The kinds. Merged results and merge trains count as MergeRequest.
const (
	MergeRequest Kind = iota
	Branch
)

// matchRules says whether the first rule that matches lets a job or a pipeline run.
func (c *Config) matchRules(rules *value, kind Kind) Answer {
	outcome := No
	for _, rule := range slices.Backward(c.flatten(rules)) {
		matches := Yes
		if condition := rule.get("if"); condition != nil {
			matches = evaluate(c.follow(condition), kind)
		}
		if rule.get("changes") != nil || rule.get("exists") != nil {
			matches = min(matches, Maybe)
		}
		runs := Maybe
		if when := c.follow(rule.get("when")); !when.is(opaque) {
			runs = answer(!when.equals("never"))
		}
		switch {
		case matches == Yes:
			outcome = runs
		case matches == Maybe && runs != outcome:
			outcome = Maybe
		}
	}
	return outcome
}

// conditions says, for each key of only or of except, whether it matches.
func (c *Config) conditions(policy *value, kind Kind) (answers []Answer) {
	if policy == nil {
		return nil
	}
	if !policy.is(mapping) {
		return []Answer{c.matchRefs(policy, kind)}
	}
	if refs := policy.get("refs"); refs != nil {
		answers = append(answers, c.matchRefs(refs, kind))
	}
	if expressions := policy.get("variables"); expressions != nil {
		matches := No
		for _, expression := range c.flatten(expressions) {
			matches = max(matches, evaluate(expression, kind))
		}
		answers = append(answers, matches)
	}
	if policy.get("changes") != nil || policy.get("kubernetes") != nil {
		answers = append(answers, Maybe)
	}
	return answers
}

// refKeywords has the words of only and except that stand for no branch, with the kind that each matches.
var refKeywords = map[string][]Kind{
	"merge_requests": {MergeRequest}, "merge_request": {MergeRequest},
	"branches": {Branch}, "pushes": {Branch}, "push": {Branch},
	"api": nil, "chat": nil, "external": nil, "external_pull_requests": nil, "pipelines": nil, "schedules": nil,
	"tags": nil, "triggers": nil, "web": nil,
}

// matchRefs says whether any of the refs of only or except matches. A name or a pattern matches no merge request.
func (c *Config) matchRefs(refs *value, kind Kind) Answer {
	outcome := No
	for _, ref := range c.flatten(refs) {
		word, _, inOneProject := strings.Cut(ref.text, "@")
		kinds, isKeyword := refKeywords[word]
		matches := answer(slices.Contains(kinds, kind))
		if !ref.is(scalar) || kind == Branch && !isKeyword && !isDefaultBranch(word) {
			matches = Maybe
		}
		if inOneProject {
			matches = min(matches, Maybe)
		}
		outcome = max(outcome, matches)
	}
	return outcome
}

// isDefaultBranch reports whether a name is one that no merge request is expected to come from.
func isDefaultBranch(name string) bool { return name == "main" || name == "master" }
