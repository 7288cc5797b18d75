// Package syntax parses HCL and its JSON form, and says in plain words why a file does not parse.
package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/token"
	"io/fs"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Problem is one reason why a file cannot be used.
type Problem struct {
	Pos     token.Position
	Message string
	Hint    string // how to mend it, where more can be said than the message does
}

// Parse reads src as native syntax or as JSON.
// With a problem, the body holds what could be made out.
// Only the first problem is given, since the rest are mostly its echoes.
func Parse(name string, src []byte, isJSON bool) (hcl.Body, *Problem) {
	if p := Encoding(name, src); p != nil {
		return hcl.EmptyBody(), p
	}
	if p := tooDeep(name, src, isJSON); p != nil {
		return hcl.EmptyBody(), p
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
	if p := accident(name, src, isJSON); p != nil {
		return file.Body, p
	}
	return file.Body, &Problems(name, diags)[0]
}

// ParseExpression reads an expression that was held in a string.
func ParseExpression(text string) (hcl.Expression, *Problem) {
	if p := tooDeep("", []byte(text), false); p != nil {
		return nil, p
	}
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, &Problems("", diags)[0]
	}
	return expr, nil
}

// DecodeJSON is json.Unmarshal with the line and the cause of a failure.
func DecodeJSON[T any](name string, src []byte, into *T) *Problem {
	err := json.Unmarshal(src, into)
	if err == nil {
		return nil
	}
	if p := Encoding(name, src); p != nil {
		return p
	}
	if p := accident(name, src, true); p != nil {
		return p
	}
	if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &Problem{Pos: at(name, src, int(bad.Offset)), Message: "unexpected JSON " + bad.Value}
	}
	p := &Problem{Pos: Start(name), Message: "not valid JSON: " + err.Error()}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		p.Pos = at(name, src, max(int(bad.Offset)-1, 0))
	}
	return p
}

// Unreadable is the problem of a file that a folder lists and that cannot be read.
func Unreadable(name string, err error) Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return Problem{Start(name), "the file is a link that leads nowhere", "correct the link, or remove it"}
	}
	return Problem{Start(name), "the file cannot be read: " + err.Error(), "put a readable file in its place, or remove it"}
}

const bom = "\uFEFF"

// TrimBOM drops the byte order mark that Windows editors put before UTF-8.
func TrimBOM(src []byte) []byte { return bytes.TrimPrefix(src, []byte(bom)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Plain undoes what editors do to a text file. It is not for the files that an engine reads, since that undoes less.
func Plain(src []byte) []byte { return []byte(lineEnds.Replace(string(TrimBOM(src)))) }

// Encoding reports a file saved as UTF-16, with or without a byte order mark.
func Encoding(name string, src []byte) *Problem {
	marked := bytes.HasPrefix(src, []byte{0xFF, 0xFE}) || bytes.HasPrefix(src, []byte{0xFE, 0xFF})
	bare := len(src) >= 4 && (src[0] == 0 && src[2] == 0) != (src[1] == 0 && src[3] == 0)
	if !marked && !bare {
		return nil
	}
	return &Problem{Start(name), "the file is UTF-16, and only UTF-8 is read", "save it as UTF-8"}
}

var mergeMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |\r?$)|^={7}\r?$`)

// Conflict reports the markers of an unfinished merge.
// Ask only of a file that failed to parse: a heredoc may hold such lines.
func Conflict(name string, src []byte) *Problem {
	found := mergeMarker.FindIndex(TrimBOM(src))
	if found == nil {
		return nil
	}
	return &Problem{
		at(name, TrimBOM(src), found[0]),
		"the file holds an unresolved merge conflict",
		"keep one side of each conflict and delete the marker lines",
	}
}

func accident(name string, src []byte, isJSON bool) *Problem {
	if isJSON && bytes.HasPrefix(src, []byte(bom)) {
		return &Problem{Start(name), "the file starts with a byte order mark, which the engines refuse in JSON", "save it as UTF-8 without a BOM"}
	}
	if !isJSON && bytes.Contains(src, []byte("\r")) && !bytes.Contains(src, []byte("\n")) {
		return &Problem{Start(name), "the file's lines end in CR alone, which the engines do not take for a line end", "save it with LF or CRLF"}
	}
	return Conflict(name, src)
}

// Problems words the errors among diags.
func Problems(name string, diags hcl.Diagnostics) []Problem {
	var problems []Problem
	for _, d := range diags {
		if d.Severity != hcl.DiagError {
			continue
		}
		p := Problem{Pos: Start(name), Message: Describe(d)}
		if d.Subject != nil && d.Subject.Start.Line > 0 {
			p.Pos = Pos(*d.Subject)
		}
		problems = append(problems, p)
	}
	return problems
}

// Describe words a diagnostic on one line.
func Describe(d *hcl.Diagnostic) string {
	message := d.Summary
	if detail, _, _ := strings.Cut(d.Detail, "\n"); detail != "" {
		message += ": " + strings.TrimSuffix(detail, ".")
	}
	return strings.ToLower(message[:1]) + message[1:]
}

// Pos returns the start of a range.
func Pos(r hcl.Range) token.Position {
	return token.Position{Filename: r.Filename, Line: r.Start.Line, Column: r.Start.Column}
}

// Start is the position of a problem that concerns the whole file.
func Start(name string) token.Position {
	return token.Position{Filename: name, Line: 1, Column: 1}
}

func at(name string, src []byte, offset int) token.Position {
	before := src[:min(offset, len(src))]
	return token.Position{
		Filename: name,
		Line:     1 + bytes.Count(before, []byte("\n")),
		Column:   len(before) - bytes.LastIndexByte(before, '\n'),
	}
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
