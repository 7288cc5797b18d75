package outdated

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/dependency"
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

// Draw writes a line for each major that is in use, with the dependency that most roots are behind on first.
func (r *Result) Draw(page *screen.Page) {
	rows := []screen.Row{screen.Cells("DEPENDENCY", "CURRENT", "ALLOWED", "IN MAJOR", "NEWEST", "ROOTS")}
	for i := range rows[0] {
		rows[0][i].Style = screen.Dim
	}
	for _, d := range shown(r, r.Dependencies, maxRows) {
		for i, s := range d.Series {
			name, newest := screen.Span{}, screen.Span{Text: d.Newest}
			if i == 0 {
				name.Text = d.name
			}
			if d.Major && s.Newest != d.Newest {
				newest = screen.Span{Style: screen.Yellow, Text: d.Newest + " (major)"}
			}
			rows = append(rows, screen.Row{
				name, {Text: versionSpan(s.shown)}, {Text: cmp.Or(s.allowed, "-")}, {Text: s.Newest}, newest,
				{Text: fmt.Sprint(len(s.Roots))},
			})
		}
	}
	if len(rows) > 1 {
		page.Table(rows)
	}
	page.Break()
	for _, line := range shown(r, r.PassedOver, maxNotes) {
		page.Line(screen.Span{Style: screen.Cyan, Text: "passed over"}, screen.Span{Text: ": " + line})
	}
	for _, d := range shown(r, r.Deprecated, maxNotes) {
		page.Message(screen.Span{Style: screen.Yellow, Text: "deprecated"}, d.Notice,
			screen.Span{Style: screen.Dim, Text: " (" + text.Some(d.Roots, 3) + ")"})
	}
	for _, u := range shown(r, r.Unchecked, maxNotes) {
		page.Message(screen.Span{Style: screen.Yellow, Text: "not checked"}, u.Reason,
			screen.Span{Style: screen.Dim, Text: " (" + text.Some(u.Roots, 3) + ")"})
		page.Linef("  remedy: %s", u.Remedy)
	}
	page.Break()
	page.Prose(screen.Span{Style: screen.Bold, Text: r.summary()})
	r.drawCommands(page)
}

// drawCommands names the command for all that is behind within its major, and one for what that leaves.
func (r *Result) drawCommands(page *screen.Page) {
	isBehindWithinMajor := func(d Dependency) bool {
		return d.Kind != dependency.Engine && slices.ContainsFunc(d.Series, func(s Series) bool { return s.behind })
	}
	if slices.ContainsFunc(r.Dependencies, isBehindWithinMajor) {
		page.Next(r.updateAll, "moves each provider and module within its major")
	}
	isLeft := func(d Dependency) bool { return d.Major || !isBehindWithinMajor(d) }
	if i := slices.IndexFunc(r.Dependencies, isLeft); i >= 0 {
		page.Next(r.Dependencies[i].Command, "moves one to its newest release")
	}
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
	notes := max(len(r.PassedOver), len(r.Deprecated), len(r.Unchecked))
	if !r.showAll && (len(r.Dependencies) > maxRows || notes > maxNotes) {
		summary += " --show all lists the rest."
	}
	return summary
}
