package report

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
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
	t := r.table(TableOptions{})
	t.changes()
	doc.Suite.junitCounts, doc.Suite.Output = doc.junitCounts, t.page.String()+render.Line(t.summary())
	encoded, err := xml.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	return err
}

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

func junitCases(r *Report, opts Options) []junitCase {
	var cases, elsewhere []junitCase
	findings := map[string][]Finding{}
	for _, f := range r.Findings {
		if !opts.blocks(f) && f.Severity == Note {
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
		elsewhere = append(elsewhere,
			rootCase(Root{Path: gap.Location.File, Verdict: Unknown, Gaps: []Gap{gap}}, nil, opts))
	}
	return append(cases, elsewhere...)
}

func newJUnitCase(class, name string, findings []Finding, opts Options) junitCase {
	c := junitCase{Name: render.Line(name), Class: "lockaudit." + class}
	for _, f := range findings {
		words := f.label() + ": " + f.remark().text() + "\n"
		if opts.blocks(f) {
			c.fail(f.Rule, f.Message, words)
		} else {
			c.Output += words
		}
	}
	return c
}

// fail adds to the one failure, since many readers would show no second one.
func (c *junitCase) fail(kind, message, words string) {
	if c.Failure == nil {
		c.Failure = &junitOutcome{Message: render.Line(message), Type: kind}
	}
	c.Failure.Text += words
}

func rootCase(root Root, findings []Finding, opts Options) junitCase {
	c := newJUnitCase("roots", root.Path, findings, opts)
	if root.refused() {
		c.fail(refusalRemark, root.refusedBy(),
			root.refusedBy()+":\n"+inertLines(TableOptions{All: true}.quote(root))+"\n")
	}
	var gaps strings.Builder
	for _, gap := range (&Report{Roots: []Root{root}}).gaps() {
		gaps.WriteString(inertLines(append([]string{"not checked: " + gap.Reason}, gapExample{Gap: gap}.details()...)) +
			"\n")
	}
	switch failed := slices.IndexFunc(root.Gaps, opts.incomplete); {
	case c.Failure != nil:
		c.Output += gaps.String()
	case failed >= 0:
		c.Error = &junitOutcome{
			Message: render.Line("not checked: " + root.Gaps[failed].Reason), Type: gapRemark, Text: gaps.String(),
		}
	case len(root.Gaps) > 0:
		c.Skipped = &junitOutcome{Message: render.Line("not checked: " + root.Gaps[0].Reason), Text: gaps.String()}
	case root.Verdict != Pass:
		c.Skipped = &junitOutcome{
			Message: "the verdict is " + string(root.Verdict) +
				", for a finding that is not new, is suppressed, or does not block",
		}
	}
	return c
}
