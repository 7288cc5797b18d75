package render_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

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

func TestJSONIsIndentedAsTheStandardLibraryDoes(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune(`a"\{}[],: é`)))
	type item struct {
		Text   string
		Number float64
		Flags  map[string]bool
	}
	items := rapid.Custom(func(t *rapid.T) item {
		flags := rapid.MapOf(texts, rapid.Bool()).Draw(t, "flags")
		return item{texts.Draw(t, "text") + ":null", rapid.Float64Range(-1e30, 1e30).Draw(t, "number"), flags}
	})
	rapid.Check(t, func(t *rapid.T) {
		document := rapid.SliceOf(rapid.SliceOfN(items, 0, 3)).Draw(t, "document")
		var got strings.Builder
		want, err := json.MarshalIndent(document, "", "  ")
		err = errors.Join(err, render.ForeignJSON(&got, document))
		if err != nil || got.String() != string(want)+"\n" {
			t.Fatalf("got %s, want %s: %v", &got, want, err)
		}
	})
}
