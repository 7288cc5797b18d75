package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// FormatVersion changes only if a field is removed or changes its meaning.
const FormatVersion = 1

// jsonEscapes escapes, in a string, what a terminal or a CI log would act on.
var jsonEscapes = strings.NewReplacer(append(controlEscapes(),
	"##[", `##\u005b`, "##vso[", `##vso\u005b`, // a CI runner acts on these anywhere in a line of its log
)...)

// controlEscapes pairs each control character that encoding/json lets through with its escape.
func controlEscapes() (pairs []string) {
	for _, span := range [][2]rune{{0x7f, 0x9f}, {0x61c, 0x61c}, {0x200e, 0x200f}, {0x202a, 0x202e}, {0x2066, 0x2069}} {
		for r := span[0]; r <= span[1]; r++ {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return pairs
}

// JSON writes a struct that has at least one field, with format_version first and no list null. A field for an optional
// object must be omitted when nil, since every null is written as an empty list.
func JSON[T any](w io.Writer, document T) error {
	return writeJSON(w, document, fmt.Sprintf(`{"format_version":%d,`, FormatVersion))
}

// ForeignJSON is [JSON] without format_version, for a format that someone else defines.
func ForeignJSON[T any](w io.Writer, document T) error { return writeJSON(w, document, "") }

// writeJSON encodes the document. If opening is not empty, it replaces the first brace.
func writeJSON[T any](w io.Writer, document T, opening string) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // constraints are full of < and >
	if err := encoder.Encode(document); err != nil {
		return err
	}
	out := indenter{Writer: bufio.NewWriterSize(w, 64<<10)}
	out.add(opening)
	out.add(encoded.String()[min(len(opening), len("{")):])
	return out.Flush()
}

// indenter lays out compact JSON as [json.Indent] does. On the way it escapes the strings, and turns each field's null
// into []. Doing those one after another would take three passes, over text that is mostly indentation.
type indenter struct {
	*bufio.Writer // whose Flush returns the first failure
	depth         int
}

// add takes the next whole tokens of the document.
func (out *indenter) add(compact string) {
	for compact != "" {
		token := firstToken(compact)
		compact = compact[len(token):]
		switch token {
		case "{", "[":
			out.depth++
			out.put(token)
			out.newLine()
		case "}", "]":
			out.depth--
			out.newLine()
			out.put(token)
		case ",":
			out.put(token)
			out.newLine()
		case ":":
			out.put(": ")
		case ":null":
			out.put(": []")
		default:
			out.put(escapeJSON(token))
		}
	}
}

func (out *indenter) put(s string) { _, _ = out.WriteString(s) }

func (out *indenter) newLine() {
	out.put("\n")
	out.put(strings.Repeat(" ", 2*out.depth))
}

// firstToken returns the string that some compact JSON starts with, or else its first byte. An empty list or object is
// one token, and so is a colon with a null.
func firstToken(compact string) string {
	switch {
	case compact[0] == '"':
		end := 1
		for ; compact[end] != '"'; end++ {
			if compact[end] == '\\' {
				end++
			}
		}
		return compact[:end+1]
	case strings.HasPrefix(compact, "[]"), strings.HasPrefix(compact, "{}"):
		return compact[:2]
	case strings.HasPrefix(compact, ":null"):
		return ":null"
	}
	return compact[:1]
}

// escapeJSON applies [jsonEscapes], unless a token has no byte that could start one of those.
func escapeJSON(token string) string {
	for i := range len(token) {
		if token[i] == '#' || token[i] > '~' {
			return jsonEscapes.Replace(token)
		}
	}
	return token
}
