package config

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/policy"
)

func (p *parser) readPolicy(block *hclsyntax.Block, _ string) error {
	if p.hasPolicy {
		return errorAtBlock(block, errors.New("there is a policy block already"))
	}
	p.hasPolicy = true
	return readKeys(block.Body, keyReaders{
		"allow_providers":     into(&p.Policy.Providers, p.patternsOf(policy.Providers)),
		"allow_modules":       into(&p.Policy.Modules, p.patternsOf(policy.Modules)),
		"minimum_release_age": into(&p.Policy.MinimumAge, readAge),
		"release_age_exempt":  into(&p.Policy.AgeExempt, p.patternsOf(policy.Anything)),
	})
}

// patternsOf returns the reader of a list of the policy's patterns.
func (p *parser) patternsOf(scope policy.Scope) func(*hcl.Attribute) (*policy.List, error) {
	return func(attr *hcl.Attribute) (*policy.List, error) {
		words, err := readList(attr)
		patterns := &policy.List{Pos: p.place(attr.Range)}
		for i, written := range words {
			pattern, err := policy.ParsePattern(written, scope)
			if err != nil {
				return nil, errorAtItem(attr, i, err)
			}
			patterns.Patterns = append(patterns.Patterns, pattern)
		}
		return patterns, err
	}
}

func readAge(attr *hcl.Attribute) (policy.Age, error) {
	written, err := readString(attr)
	if err != nil {
		return 0, errors.New(`minimum_release_age must be a quoted age, as in "7d"`)
	}
	return policy.ParseAge(written)
}

func (p *parser) readDenial(block *hclsyntax.Block, written string) (err error) {
	d := policy.Denial{Pos: p.place(block.DefRange())}
	d.Pattern, err = policy.ParseDenied(written)
	if err != nil {
		return errorAtBlock(block, err)
	}
	err = readKeys(block.Body, keyReaders{
		"versions": into(&d.Versions, readDeniedVersions),
		"reason":   into(&d.Reason, readReason),
	})
	if err == nil && d.Reason == "" {
		return errorAtBlock(block, errors.New(`a deny block needs a reason, as in reason = "Drops tags on update"`))
	}
	p.Policy.Denials = append(p.Policy.Denials, d)
	return err
}

func readDeniedVersions(attr *hcl.Attribute) (*constraint.Constraint, error) {
	const example = `"5.99.1" or ">= 5.90, < 5.99.2"`
	written, err := readStrictString(attr)
	if err != nil {
		return nil, errors.New("versions must be one constraint in quotes, as in " + example)
	}
	c, err := policy.ParseVersions(written)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q is not a constraint such as %s: %w", constraint.Abbreviate(written), example, err)
	case c.Range().Empty():
		const hint = "write a deny block for each version, or a range as in " + example
		return nil, fmt.Errorf("%q denies nothing, since a version has to meet every term: %s", c, hint)
	}
	return c, nil
}
