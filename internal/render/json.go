package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// FormatVersion changes only if a field is removed or changes its meaning.
const FormatVersion = 1

// jsonEscapes turns null into [], and escapes what a terminal or a CI log would act on.
// It works on indented JSON, where a line end is never inside a string, so it cannot mistake a string's text for null.
var jsonEscapes = strings.NewReplacer(slices.Concat(
	[]string{`": null` + "\n", `": []` + "\n", `": null,` + "\n", `": [],` + "\n"},
	[]string{"##[", `##\u005b`, "##vso[", `##vso\u005b`}, // a CI runner acts on these anywhere in a line of its log
	controlEscapes(),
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
	return writeJSON(w, document, fmt.Sprintf("{\n  \"format_version\": %d,", FormatVersion))
}

// ForeignJSON is [JSON] without format_version, for a format that someone else defines.
func ForeignJSON[T any](w io.Writer, document T) error { return writeJSON(w, document, "") }

// writeJSON encodes the document. If opening is not empty, it replaces the first brace.
func writeJSON[T any](w io.Writer, document T, opening string) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // constraints are full of < and >
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(opening) // Flush returns the first failure
	_, _ = jsonEscapes.WriteString(out, encoded.String()[min(len(opening), len("{")):])
	return out.Flush()
}
