package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// changeLine is a change to a provider, a module or the engine, as it is shown.
type changeLine struct {
	Summary string
	Roots   []string
}

// changeList is the changes of one kind, under their heading.
type changeList struct {
	Title string
	Lines []changeLine
}

// changeLists returns what a reviewer should know of a change, beside its findings. That includes the new findings that
// an ignore suppresses, since the run would not pass without that ignore.
func (v view) changeLists() []changeList {
	if v.report.Base == nil {
		return nil
	}
	locks := changeList{Title: "Lock changes"}
	modules := changeList{Title: "Module changes"}
	engines := changeList{Title: "Engine changes"}
	ignored := changeList{Title: "New, and ignored"}
	for _, c := range v.report.Base.Changes {
		locks.Lines = append(locks.Lines, changeLine{c.Summary, c.Roots})
	}
	for _, c := range v.report.Base.ModuleChanges {
		modules.Lines = append(modules.Lines, changeLine{c.taggedSummary(), c.Roots})
	}
	for _, c := range v.report.Base.EngineChanges {
		engines.Lines = append(engines.Lines, changeLine{c.Summary, c.Roots})
	}
	for _, f := range v.report.Suppressed {
		if !v.opts.All && f.Severity.Compare(v.opts.From) >= 0 {
			summary := fmt.Sprintf("%s[%s] %s: %s", f.Severity, f.Rule, f.where(), f.Ignored)
			ignored.Lines = append(ignored.Lines, changeLine{Summary: summary})
		}
	}
	isEmpty := func(l changeList) bool { return len(l.Lines) == 0 }
	return slices.DeleteFunc([]changeList{ignored, engines, locks, modules}, isEmpty)
}

// taggedSummary returns the summary with each commit named by its tag.
func (c ModuleChange) taggedSummary() string {
	tags := map[string]string{c.From: c.FromTag, c.To: c.ToTag}
	words := strings.Split(c.Summary, " ")
	for i, word := range words {
		commit := strings.TrimSuffix(word, ",")
		words[i] = text.Tagged(commit, tags[commit]) + word[len(commit):]
	}
	return strings.Join(words, " ")
}

// where names the folders of a finding, or else its line.
func (f Finding) where() string {
	if folders := f.folders(); len(folders) > 0 {
		return "in " + text.Some(folders, 3)
	}
	return "at " + f.Location.String()
}

func (t table) drawChanges() {
	for _, list := range t.changeLists() {
		t.page.Break()
		t.page.Line(screen.Span{Style: screen.Bold, Text: strings.ToLower(list.Title) + ":"})
		limit := t.opts.limit(len(list.Lines), changesInTable)
		for _, line := range list.Lines[:limit] {
			t.page.Wrap("      ", screen.Span{Text: "  " + line.Summary})
			if t.opts.All {
				t.page.Wrap("    ", screen.Span{Text: "    " + text.Join(line.Roots)})
			}
		}
		if rest := len(list.Lines) - limit; rest > 0 {
			t.page.Linef("  and %d more (--show all)", rest)
		}
	}
}
