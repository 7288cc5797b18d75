package config

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// readString reads a string, and converts a number or a truth value to one.
func readString(attr *hcl.Attribute) (string, error) {
	value, _ := eval.Evaluate(attr.Expr, nil)
	if word, ok := syntax.AsString(value); ok {
		return word, nil
	}
	return "", fmt.Errorf("%s must be a quoted string", attr.Name)
}

// readStrictString is [readString] for a version, which may not be a number: as a number, 1.10 is 1.1.
func readStrictString(attr *hcl.Attribute) (string, error) {
	if value, _ := eval.Evaluate(attr.Expr, nil); value.Type() != cty.String {
		return "", fmt.Errorf("%s must be a quoted string", attr.Name)
	}
	return readString(attr)
}

// readOneOf returns the reader of a key whose value is one of some words.
func readOneOf[S ~string](words ...S) func(*hcl.Attribute) (S, error) {
	return func(attr *hcl.Attribute) (S, error) {
		word, err := readString(attr)
		if err != nil {
			return "", err
		}
		return text.Choose(attr.Name, word, words)
	}
}

// readList reads a list of strings.
func readList(attr *hcl.Attribute) ([]string, error) {
	wrong := fmt.Errorf(`%s must be a list of quoted strings, as in ["a", "b"]`, attr.Name)
	value, diags := eval.Evaluate(attr.Expr, nil)
	if diags.HasErrors() || !value.Type().IsTupleType() || value.IsNull() {
		return nil, wrong
	}
	var words []string
	for _, item := range value.AsValueSlice() {
		word, ok := syntax.AsString(item)
		if !ok {
			return nil, wrong
		}
		words = append(words, word)
	}
	return words, nil
}

// readMap reads an object whose values are strings. example is shown in the error.
func readMap(attr *hcl.Attribute, example string) (map[string]string, error) {
	wrong := fmt.Errorf("%s must map names to quoted strings, as in %s", attr.Name, example)
	value, diags := eval.Evaluate(attr.Expr, nil)
	if diags.HasErrors() || !value.Type().IsObjectType() || value.IsNull() {
		return nil, wrong
	}
	words := map[string]string{}
	for name, item := range value.AsValueMap() {
		word, ok := syntax.AsString(item)
		if !ok {
			return nil, wrong
		}
		words[name] = word
	}
	return words, nil
}
