package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// ModuleCalls lists every call to one module. Its exported fields are its JSON.
type ModuleCalls struct {
	Subject string       `json:"subject"`
	Calls   []ModuleCall `json:"calls"` // the newest version first
	// The roots and libraries that were not seen in full, and so may have more calls.
	Incomplete []string `json:"incomplete"`

	folding
}

// ModuleCall is one module block, with the roots that reach it by the same calls and have the same version.
type ModuleCall struct {
	CallSite
	Roots     []string `json:"roots"`
	Libraries []string `json:"libraries"`
}

// CallSite is a module block as one root reaches it.
type CallSite struct {
	Source     string          `json:"source"`
	Constraint string          `json:"constraint"`    // the version argument, if there is one
	Version    string          `json:"version"`       // as in [Version]
	Tag        string          `json:"tag,omitempty"` // likewise
	Basis      Basis           `json:"basis"`
	Call       string          `json:"call"`     // a shortest chain of calls from the root, which ends with this one
	Location   report.Location `json:"location"` // SOURCE@VERSION/path inside a downloaded module
	// For a call inside a downloaded module, the user's own call that brings that module in.
	BroughtInAt report.Location `json:"brought_in_at,omitzero"`

	subdir string
}

// WhyModule lists the calls to the module that a word names. It fails if the word fits none, or several.
func WhyModule(roots []*facts.Root, word string) (*ModuleCalls, error) {
	uses, err := dependency.FindCalls(word, roots)
	if err != nil {
		return nil, err
	}
	why := &ModuleCalls{Subject: subjectOf(uses)}
	for _, alike := range text.GroupBy(uses, callSiteOf) {
		call := ModuleCall{CallSite: callSiteOf(alike[0])}
		for _, u := range alike {
			if u.Root.Library {
				call.Libraries = append(call.Libraries, u.Root.Path())
			} else {
				call.Roots = append(call.Roots, u.Root.Path())
			}
		}
		why.Calls = append(why.Calls, call)
	}
	slices.SortStableFunc(why.Calls, func(a, b ModuleCall) int {
		return cmp.Or(cmp.Compare(a.subdir, b.subdir),
			newestFirst(selection{a.Version, a.Basis}, selection{b.Version, b.Basis}))
	})
	for _, r := range roots {
		if !r.Whole() {
			why.Incomplete = append(why.Incomplete, r.Path())
		}
	}
	return why, nil
}

// subjectOf returns the name that some uses share. For several series of tags, that is the name of their repository.
func subjectOf(uses []dependency.Use) string {
	name := uses[0].Name
	if slices.ContainsFunc(uses, func(u dependency.Use) bool { return !strings.EqualFold(u.Name, name) }) {
		name, _ = source.CutSubdir(name)
	}
	return name
}

func callSiteOf(u dependency.Use) CallSite {
	selected := moduleSelection(u.Call, u.Root.Online)
	site := u.Root.Site(u.Call.Caller, u.Call.Pos)
	call := CallSite{
		Source:     u.Call.Source.String(),
		Constraint: u.Call.Version.Text,
		Version:    selected.version,
		Basis:      selected.basis,
		Call:       strings.TrimPrefix(site.Via+"."+u.Call.Name, "."),
		Location:   site.At,
	}
	_, call.Tag = u.Call.Commit()
	if site.Downloaded() {
		call.BroughtInAt = site.Own
	}
	if !u.Call.Source.IsPrivate() {
		call.subdir = u.Call.Source.Parsed().Subdir
	}
	return call
}

const callsShown = 20

// Draw writes a row for each call.
func (m *ModuleCalls) Draw(page *screen.Page) {
	var roots, libraries []string
	for _, c := range m.Calls {
		roots, libraries = append(roots, c.Roots...), append(libraries, c.Libraries...)
	}
	users := text.Count(len(text.Distinct(roots)), "root")
	if len(libraries) > 0 {
		users += " and " + text.Count(len(text.Distinct(libraries)), "library")
	}
	page.Wrap("  ", screen.Span{Text: "module"}, screen.Span{Style: screen.Bold, Text: " " + m.Subject},
		screen.Span{Text: " in " + users})
	shown := m.limit(len(m.Calls), callsShown)
	m.drawTable(page, slices.SortedStableFunc(slices.Values(m.Calls), byTag)[:shown])
	if rest := len(m.Calls) - shown; rest > 0 {
		page.Linef("  and %s (--show all, or name a root)", text.Count(rest, "more call"))
	}
	page.Break()
	m.drawIncomplete(page, m.Incomplete)
}

// drawTable gives each call one row. If that is too wide, the places of each call go below it.
func (m *ModuleCalls) drawTable(page *screen.Page, calls []ModuleCall) {
	wide := []screen.Row{screen.Cells("VERSION", "ROOT", "CALL", "AT")}
	tall := []screen.Row{screen.Cells("VERSION", "ROOT", "CALL")}
	for _, c := range calls {
		row := screen.Row{c.versionSpan(), {Text: m.some(slices.Concat(c.Roots, c.Libraries))}, {Text: c.Call}}
		places := []string{c.Location.String()}
		if c.BroughtInAt.File != "" {
			places = append(places, "from "+c.BroughtInAt.String()) // the line that the user can edit
		}
		wide = append(wide, slices.Concat(row, screen.Cells(text.Join(places))))
		tall = append(tall, row)
		for _, place := range places {
			tall = append(tall, screen.Row{{}, {}, {Style: screen.Dim, Text: "  " + place}})
		}
	}
	if screen.Spare(wide) >= 0 {
		page.Table(wide)
	} else {
		page.Table(tall)
	}
}

// byTag orders calls as they are drawn: by their folder, and then by their version.
func byTag(a, b ModuleCall) int {
	return cmp.Or(cmp.Compare(a.subdir, b.subdir), inDrawnOrder(a.version(), b.version()))
}

func (c CallSite) version() Version { return Version{Version: c.Version, Tag: c.Tag, Basis: c.Basis} }

// versionSpan returns the version as a cell, after the folder of the package and with the range that has selected it.
func (c CallSite) versionSpan() screen.Span {
	span := c.version().span()
	if c.Basis != Pinned && c.Basis != Floating && c.Constraint != "" {
		span.Text = c.Version + " (floats in " + c.Constraint + ")"
	}
	if c.subdir != "" {
		span.Text = "//" + c.subdir + " " + span.Text
	}
	return span
}
