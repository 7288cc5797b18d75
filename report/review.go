package report

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// changeLine is a change to a provider or a module, as it is shown.
type changeLine struct {
	Summary string
	Roots   []string
}

// changeList is the changes of one kind, under their heading.
type changeList struct {
	Title string
	Lines []changeLine
}

// changeLists returns what a reviewer should know of a change, beside its findings.
// That includes the findings that it brings and an ignore excuses, since the run is green only on that ignore's word.
func (t *table) changeLists() []changeList {
	if t.Base == nil {
		return nil
	}
	locks := changeList{Title: "Lock changes"}
	modules := changeList{Title: "Module changes"}
	ignored := changeList{Title: "New, and ignored"}
	for _, c := range t.Base.Changes {
		locks.Lines = append(locks.Lines, changeLine{c.Summary, c.Roots})
	}
	for _, c := range t.Base.ModuleChanges {
		modules.Lines = append(modules.Lines, changeLine{c.Summary, c.Roots})
	}
	for _, f := range t.Report.Suppressed {
		if !t.All && f.Severity.Compare(t.From) >= 0 {
			ignored.Lines = append(ignored.Lines,
				changeLine{Summary: string(f.Severity) + "[" + f.Rule + "] " + f.where() + ": " + f.Ignored})
		}
	}
	return slices.DeleteFunc([]changeList{ignored, locks, modules}, func(l changeList) bool {
		return len(l.Lines) == 0
	})
}

func (f Finding) where() string {
	if folders := slices.Concat(f.Roots, f.Libraries); len(folders) > 0 {
		return "in " + text.Some(folders, 3)
	}
	return "at " + f.Location.String()
}

func (t *table) changes() {
	for _, list := range t.changeLists() {
		t.page.Break()
		t.page.Line(screen.Span{Style: screen.Bold, Text: strings.ToLower(list.Title) + ":"})
		limit := t.limit(len(list.Lines), changesInTable)
		for _, line := range list.Lines[:limit] {
			t.page.Linef("  %s", line.Summary)
			if t.All {
				t.page.Linef("    %s", text.Join(line.Roots))
			}
		}
		if rest := len(list.Lines) - limit; rest > 0 {
			t.page.Linef("  and %d more (--show all)", rest)
		}
	}
}

func (t comment) changeSections() (sections string) {
	for _, list := range t.changeLists() {
		var items []string
		for _, line := range list.Lines {
			items = append(items, "- "+prose(line.Summary)+"\n")
		}
		sections += section(list.Title, "change", items, sectionLimit)
	}
	return sections
}
