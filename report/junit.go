package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite struct {
		junitCounts
		Cases  []junitCase `xml:"testcase"`
		Output string      `xml:"system-out"`
	} `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

// junitCase has at most one outcome, and none if it passes.
type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each root and library. Only a root that was fully checked can pass.
func (r *Report) WriteJUnit(w io.Writer, opts Options) error {
	doc := junitSuites{junitCounts: junitCounts{Name: "lockaudit"}}
	doc.Suite.Cases = junitCases(r, opts)
	for _, c := range doc.Suite.Cases {
		doc.add(c)
	}
	t := table{newView(r, TableOptions{}), &screen.Page{Verbatim: true}}
	t.drawChanges()
	doc.Suite.junitCounts = doc.junitCounts
	doc.Suite.Output = t.page.String() + render.Line(t.summary())
	encoded, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	return err
}

// add counts a case by its outcome.
func (n *junitCounts) add(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}

// junitCases returns a case for each root and library, and then one for each finding or gap that belongs to none.
func junitCases(r *Report, opts Options) []junitCase {
	var cases, elsewhere []junitCase
	findings := map[string][]Finding{}
	for _, f := range r.Findings {
		if !opts.failsOn(f) && f.Severity == Note {
			continue // nearly every root has one
		}
		parts := f.split()
		for folder, part := range parts {
			findings[folder] = append(findings[folder], part)
		}
		if len(parts) == 0 { // such as one about the config file
			elsewhere = append(elsewhere, newJUnitCase("other", f.Rule+" at "+f.Location.String(), []Finding{f}, opts))
		}
	}
	for _, root := range r.Roots {
		cases = append(cases, rootCase(root, findings[root.Path], opts))
	}
	for _, library := range r.Libraries {
		c := newJUnitCase("libraries", library.Path, findings[library.Path], opts)
		if c.Failure == nil {
			c.Skipped = &junitOutcome{Message: "a library has no lock to check"}
		}
		cases = append(cases, c)
	}
	for _, gap := range r.Unsearched {
		unsearched := Root{Path: gap.Location.File, Verdict: Unknown, Gaps: []Gap{gap}}
		elsewhere = append(elsewhere, rootCase(unsearched, nil, opts))
	}
	return append(cases, elsewhere...)
}

// newJUnitCase returns a case that fails if one of the findings does. The other findings go into its output.
func newJUnitCase(class, name string, findings []Finding, opts Options) junitCase {
	c := junitCase{Name: render.Line(name), Class: "lockaudit." + class}
	var failing, others strings.Builder
	for _, f := range findings {
		words := &others
		if opts.failsOn(f) {
			words = &failing
		}
		fmt.Fprintf(words, "%s: %s\n", f.label(), f.annotation().text())
	}
	if first := slices.IndexFunc(findings, opts.failsOn); first >= 0 {
		c.fail(findings[first].Rule, findings[first].Message, failing.String())
	}
	c.Output = others.String()
	return c
}

// fail adds to the case's one failure, since many readers of JUnit would show no second one.
func (c *junitCase) fail(kind, message, words string) {
	if c.Failure == nil {
		c.Failure = &junitOutcome{Message: render.Line(message), Type: kind}
	}
	c.Failure.Text += words
}

// rootCase returns a root's case. Unless it fails, a gap makes it an error or skips it, and so passing means
// that all was checked.
func rootCase(root Root, findings []Finding, opts Options) junitCase {
	c := newJUnitCase("roots", root.Path, findings, opts)
	if root.refused() {
		quoted := inertLines(TableOptions{All: true}.quoteRefusal(root))
		c.fail(refusalName, root.refusedBy(), root.refusedBy()+":\n"+quoted+"\n")
	}
	var gaps strings.Builder
	for _, gap := range root.locatedGaps() {
		lines := append([]string{"not checked: " + gap.Reason}, gapExample{Gap: gap}.details()...)
		gaps.WriteString(inertLines(lines) + "\n")
	}
	switch failed := slices.IndexFunc(root.Gaps, opts.incomplete); {
	case c.Failure != nil:
		c.Output += gaps.String()
	case failed >= 0:
		c.Error = &junitOutcome{
			Message: render.Line("not checked: " + root.Gaps[failed].Reason), Type: gapName, Text: gaps.String(),
		}
	case len(root.Gaps) > 0:
		c.Skipped = &junitOutcome{Message: render.Line("not checked: " + root.Gaps[0].Reason), Text: gaps.String()}
	case root.Verdict != Pass:
		const why = ", for a finding that is not new, is suppressed, or does not block"
		c.Skipped = &junitOutcome{Message: "the verdict is " + string(root.Verdict) + why}
	}
	return c
}
