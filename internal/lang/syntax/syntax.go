// Package syntax parses HCL and its JSON form, and says in plain words why a file does not parse.
package syntax

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Parse reads src as native syntax or as JSON. With a fault, the body holds what could be made out.
// Only the first fault is given, since the rest are mostly caused by it.
func Parse(name string, src []byte, isJSON bool) (hcl.Body, *diag.Diagnostic) {
	if fault := Encoding(name, src); fault != nil {
		return hcl.EmptyBody(), fault
	}
	if fault := checkLimits(name, src, formOf(isJSON)); fault != nil {
		return hcl.EmptyBody(), fault
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	if isJSON {
		file, diags = hcljson.Parse(src, name)
	} else {
		file, diags = hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	}
	if !diags.HasErrors() {
		return file.Body, nil
	}
	if fault := commonCause(name, src, isJSON); fault != nil {
		return file.Body, fault
	}
	return file.Body, firstDiagnostic(name, diags)
}

// ParseExpression reads an expression that was held in a string.
func ParseExpression(text string) (hcl.Expression, *diag.Diagnostic) {
	if fault := checkLimits("", []byte(text), native); fault != nil {
		return nil, fault
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, firstDiagnostic("", diags)
	}
	return expr, nil
}

// DecodeJSON is json.Unmarshal with the line and the cause of a failure.
func DecodeJSON[T any](name string, src []byte, into *T) *diag.Diagnostic {
	err := json.Unmarshal(src, into)
	if err == nil {
		return nil
	}
	if fault := Encoding(name, src); fault != nil {
		return fault
	}
	if fault := commonCause(name, src, true); fault != nil {
		return fault
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &diag.Diagnostic{Pos: diag.At(name, src, int(bad.Offset)), Message: "unexpected JSON " + bad.Value}
	}
	fault := &diag.Diagnostic{Pos: diag.Start(name), Message: "not valid JSON: " + err.Error()}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		fault.Pos = diag.At(name, src, max(int(bad.Offset)-1, 0))
	}
	return fault
}

// firstDiagnostic converts the first error among the parser's diagnostics. There must be one.
func firstDiagnostic(name string, diags hcl.Diagnostics) *diag.Diagnostic {
	first := slices.IndexFunc(diags, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })
	return &Diagnostics(name, diags[first:first+1])[0]
}

// otherPlace matches the parser's pointer to a second line, once the file's name is taken out of it.
// A message must not name its file, since that name is not yet in the form that the user is shown.
var otherPlace = lazyregexp.New(` at :(\d+),[-\d,]*\d`)

// Diagnostics converts the errors among the parser's diagnostics for the file called name, and drops the warnings.
func Diagnostics(name string, diags hcl.Diagnostics) []diag.Diagnostic {
	var faults []diag.Diagnostic
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		message := strings.ReplaceAll(Describe(d), " at "+name+":", " at :")
		fault := diag.Diagnostic{Pos: diag.Start(name), Message: otherPlace.ReplaceAllString(message, " on line $1")}
		if otherPlace.MatchString(message) {
			fault.Key = otherPlace.ReplaceAllString(message, "")
		}
		if d.Subject != nil && d.Subject.Start.Line > 0 {
			fault.Pos = diag.SpanOf(*d.Subject)
		}
		faults = append(faults, fault)
	}
	return faults
}

// Describe words a diagnostic on one line.
func Describe(d *hcl.Diagnostic) string {
	message := d.Summary
	if detail, _, _ := strings.Cut(d.Detail, "\n"); detail != "" {
		message += ": " + strings.TrimSuffix(detail, ".")
	}
	return strings.ToLower(message[:1]) + message[1:]
}

// AsString converts a value as the engines do where they want a string: numbers count, null does not.
func AsString(v cty.Value) (string, bool) {
	if v.Type() == cty.Number && v.IsKnown() && !v.IsNull() {
		if exponent := v.AsBigFloat().MantExp(nil); max(exponent, -exponent) > 1024 {
			return "", false // spelling out 1e99999999 would take minutes
		}
	}
	v, err := convert.Convert(v, cty.String)
	if err != nil || v.IsNull() || !v.IsKnown() {
		return "", false
	}
	return v.AsString(), true
}

// InOrder returns arguments as they were written, which the parser's maps forget.
func InOrder(attrs hcl.Attributes) []*hcl.Attribute {
	return slices.SortedFunc(maps.Values(attrs), func(a, b *hcl.Attribute) int {
		return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte)
	})
}
