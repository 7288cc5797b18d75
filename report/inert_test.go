package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/lockaudit/lockaudit/report"
)

// hostileReport has s wherever a repository, a registry or an engine has a say.
func hostileReport(s string) *report.Report {
	lines := []report.Evidence{{Constraint: s, Note: s, Via: s, Location: at(s, 1)}}
	f := report.Finding{
		Rule: "a-rule", Severity: report.Error, Subject: s, Message: s, Remedy: s + "\n" + s, Location: at(s, 2),
		Steps: []report.Step{{Text: s}, {Command: s, Root: s}},
		Roots: []string{s}, Libraries: []string{s}, Conflict: lines, Related: lines, Platforms: []string{s},
	}
	suppressed := f
	suppressed.Ignored = s
	return &report.Report{
		Roots: []report.Root{{
			Path:          s,
			Engine:        "tofu",
			EngineVersion: s,
			Platforms:     []string{s},
			Verdict:       report.Fail,
			Observed:      report.Fail,
			Refusal:       s,
			Providers:     []report.Provider{{Address: s, Constraints: s, Locked: s}},
			Gaps:          []report.Gap{{Kind: report.LookupFailed, Reason: s, Remedy: s, Location: at(s, 3)}},
		}},
		Libraries: []report.Library{{Path: s}}, Findings: []report.Finding{f}, Suppressed: []report.Finding{suppressed},
		Base: &report.Base{
			Revision: s, Commit: s, Changes: []report.Change{{Provider: s, Summary: s, Roots: []string{s}}},
		},
	}
}

var hostile = []string{
	"::add-mask::x", " ::add-mask::x", "a\n::add-mask::x", "a\r::add-mask::x", "a ##[error]x",
	"\x1b[2J\u009b\u202e\x00\xff",
	"<script>alert(1)</script>", `"><img src=x>`, "]]></failure>", "</pre></svg><!--", "```\n# x\n```", "a|b\n---",
	"[a](b) ![a](b)",
	"**a** _a_ ~~a~~ `a`", "https://a.example www.a.example a@a.example", "- a", "1. a", "> a", "    a", "# a", "[ ] a",
	`a\`,
}

func TestNothingActsOnALogOrATerminal(t *testing.T) {
	acts := regexp.MustCompile(`(?m)^\s*::(?:add-mask)|##\[|[\x00-\x08\x0b-\x1f\x{80}-\x{9f}\x{202e}]`)
	for format := range writers {
		for _, s := range hostile {
			for _, opts := range []report.Options{{}, showAll} {
				if found := acts.FindString(written(t, format, hostileReport(s), opts)); found != "" {
					t.Errorf("%s lets %q of %q through", format, found, s)
				}
			}
		}
	}
}

// rendered returns Markdown as a forge would show it, with any raw HTML let through.
func rendered(t *testing.T, markdown string) string {
	var out strings.Builder
	must(t,
		goldmark.New(goldmark.WithExtensions(extension.GFM),
			goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out))
	return out.String()
}

func TestTextAddsNoMarkup(t *testing.T) {
	tag := regexp.MustCompile(`<[/!]?\w*`)
	for format, render := range map[string]func(string) string{
		"markdown": func(s string) string { return rendered(t, s) },
		"html":     func(s string) string { return s },
		"junit":    func(s string) string { return s },
	} {
		tags := func(s string) []string {
			return tag.FindAllString(render(written(t, format, hostileReport(s), showAll)), -1)
		}
		for _, s := range hostile {
			if got, want := tags(s), tags("plain"); !slices.Equal(got, want) {
				t.Errorf("in %s, %q makes\n%v, not\n%v", format, s, got, want)
			}
		}
	}
}
