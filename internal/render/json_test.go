package render_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/render"
)

func TestJSON(t *testing.T) {
	type document struct {
		Text string   `json:"text"`
		List []string `json:"list"`
	}
	for text, want := range map[string]string{
		">= 1.0, < 2":   `">= 1.0, < 2"`,
		"\": null\n":    `"\": null\n"`,
		"##[error]":     `"##\u005berror]"`,
		"\x1b\u202e.tf": `"\u001b\u202e.tf"`,
	} {
		var ours, foreign strings.Builder
		doc := document{Text: text}
		if err := errors.Join(render.JSON(&ours, doc), render.ForeignJSON(&foreign, doc)); err != nil {
			t.Fatal(err)
		}
		fields := "\n  \"text\": " + want + ",\n  \"list\": []\n}\n"
		if ours.String() != "{\n  \"format_version\": 1,"+fields || foreign.String() != "{"+fields {
			t.Errorf("%q: got %s and %s", text, &ours, &foreign)
		}
	}
}
