// Package jsonout writes the JSON of every command, and keeps the promises that they share:
// a format version comes first, no list is null, and nothing in it acts on a terminal or a CI log.
package jsonout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
)

// FormatVersion changes only if a field is removed or changes its meaning.
const FormatVersion = 1

var (
	// In indented JSON a line end is never inside a string, so this cannot match text.
	nullField = regexp.MustCompile(`": null(,?\n)`)
	// These are the control characters that encoding/json lets through.
	controls = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	// A CI runner acts on this anywhere in a line of its log.
	logCommand = regexp.MustCompile(`(##(?:vso)?)\[`)
)

// Write writes a struct that has at least one field. Its optional objects must be omitted when nil, since null is taken for an empty list.
func Write[T any](w io.Writer, document T) error {
	encoded, err := encode(document)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "{\n  \"format_version\": %d,%s", FormatVersion, bytes.TrimPrefix(encoded, []byte("{")))
	return err
}

// WriteForeign is [Write] for a format that someone else defines, and so has no version of ours.
func WriteForeign[T any](w io.Writer, document T) error {
	encoded, err := encode(document)
	if err != nil {
		return err
	}
	_, err = w.Write(encoded)
	return err
}

func encode[T any](document T) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // constraints are full of < and >
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return nil, err
	}
	fields := nullField.ReplaceAll(encoded.Bytes(), []byte(`": []$1`))
	fields = logCommand.ReplaceAll(fields, []byte(`$1\u005b`))
	return controls.ReplaceAllFunc(fields, func(found []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(found)[0]) }), nil
}
