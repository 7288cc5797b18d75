package render

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

func TestMarkdownRendersAsTheSameText(t *testing.T) {
	pieces := append(strings.Split(
		"a 1 * _ ` ~ [ ] ( ) < > & ; # ! | \\ - + = . : / @ $ www. http:// a.example &amp; :+1:", " "), " ", "\n")
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), "")
		var out strings.Builder
		if err := renderer.Convert([]byte(Markdown(s)), &out); err != nil {
			t.Fatal(err)
		}
		inner, isParagraph := strings.CutPrefix(strings.TrimSuffix(out.String(), "</p>\n"), "<p>")
		shown := strings.ReplaceAll(html.UnescapeString(inner), "\u2060", "")
		if !isParagraph || strings.Contains(inner, "<") || shown != strings.TrimRight(Line(s), " ") {
			t.Fatalf("%q is written as %s, and rendered as %s", s, Markdown(s), out.String())
		}
	})
}

// GitHub and GitLab act on these texts after rendering, so an escape alone would not stop them.
func TestMarkdownBreaksUpWhatAForgeActsOn(t *testing.T) {
	for _, s := range []string{"@team", "#12", "!12", ":tada:", ":white_check_mark:", "/merge"} {
		if got := Markdown(s); !strings.Contains(got, "&#8288;") {
			t.Errorf("%s is written as %s", s, got)
		}
	}
	for _, s := range []string{"main.tf:3", "= 1.2.3", "1.2.3", "h1: hashes"} {
		if got := Markdown(s); got != s {
			t.Errorf("%s is needlessly written as %s", s, got)
		}
	}
}
