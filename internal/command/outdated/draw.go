package outdated

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// With these limits, the table fits a screen however many roots there are.
const (
	maxRows  = 30
	maxNotes = 4
)

// ShowAll makes [Result.Draw] show every row and every note.
func (r *Result) ShowAll() { r.showAll = true }

// Failed reports whether a look-up has failed, so that more may be behind.
func (r *Result) Failed() bool {
	return slices.ContainsFunc(r.Unchecked, func(u Unchecked) bool { return u.Failed })
}

// Draw writes one row for each dependency, with the one that most roots are behind on first.
func (r *Result) Draw(page *screen.Page) {
	rows := []screen.Row{screen.Cells("DEPENDENCY", "CURRENT", "ALLOWED", "NEWEST", "ROOTS", "TO MOVE IT")}
	for i := range rows[0] {
		rows[0][i].Style = screen.Dim
	}
	for _, d := range shown(r, r.Dependencies, maxRows) {
		newest := screen.Span{Text: d.Newest}
		if d.Major {
			newest = screen.Span{Style: screen.Yellow, Text: d.Newest + " (major)"}
		}
		rows = append(rows, screen.Row{
			{Text: d.name}, {Text: versionSpan(d.Current)}, {Text: cmp.Or(d.Allowed, "-")}, newest,
			{Text: fmt.Sprint(len(d.Roots))}, {Text: d.Command},
		})
	}
	if len(rows) > 1 {
		page.Table(rows)
	}
	page.Break()
	for _, line := range shown(r, r.PassedOver, maxNotes) {
		page.Line(screen.Span{Style: screen.Cyan, Text: "passed over"}, screen.Span{Text: ": " + line})
	}
	for _, u := range shown(r, r.Unchecked, maxNotes) {
		page.Line(screen.Span{Style: screen.Yellow, Text: "not checked"}, screen.Span{Text: ": " + u.Reason},
			screen.Span{Style: screen.Dim, Text: " (" + text.Some(u.Roots, 3) + ")"})
		page.Linef("  remedy: %s", u.Remedy)
	}
	page.Break()
	page.Line(screen.Span{Style: screen.Bold, Text: r.summary()})
}

// shown returns the items of a list that are to be drawn: the first few, or all of them if the user has asked for that.
func shown[T any](r *Result, items []T, limit int) []T {
	if r.showAll {
		return items
	}
	return items[:min(len(items), limit)]
}

// versionSpan lists one or two versions. Of more, it gives the oldest and the newest.
func versionSpan(versions []string) string {
	if len(versions) <= 2 {
		return cmp.Or(text.Join(versions), "not locked")
	}
	return versions[0] + " to " + versions[len(versions)-1]
}

// summary returns the last line of the output, which counts the dependencies that are behind and up to date.
func (r *Result) summary() string {
	summary := fmt.Sprintf("%s: %d behind, %d up to date.",
		text.Count(len(r.Dependencies)+r.UpToDate, "dependency"), len(r.Dependencies), r.UpToDate)
	if len(r.Unchecked) > 0 {
		summary += " Not everything could be checked."
	}
	if !r.showAll && (len(r.Dependencies) > maxRows || max(len(r.PassedOver), len(r.Unchecked)) > maxNotes) {
		summary += " --show all lists the rest."
	}
	return summary
}
