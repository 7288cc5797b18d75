package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/version"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// WriteSARIF writes SARIF 2.1.0, with the most severe findings first and the suppressed ones last.
// Gaps, and refusals by the engine, are notifications of the run. So is the count of the findings that are left out
// to stay within the limits of GitHub's code scanning, which [Options.Warn] gets too.
func (r *Report) WriteSARIF(w io.Writer, opts Options) error {
	findings := slices.Concat(r.Findings, r.Suppressed)
	slices.SortStableFunc(findings[:len(r.Findings)], func(a, b Finding) int { return b.Severity.Compare(a.Severity) })
	if opts.AllSARIF {
		return render.ForeignJSON(w, r.newSARIFLog(findings, nil, opts))
	}
	log, kept, err := fitSARIF(len(findings), func(kept int) ([]byte, error) {
		var log bytes.Buffer
		err := render.ForeignJSON(&log, r.newSARIFLog(findings[:kept], findings[kept:], opts))
		return log.Bytes(), err
	})
	if err != nil {
		return err
	}
	if kept < len(findings) && opts.Warn != nil {
		opts.Warn(describeOmitted(findings[kept:]))
	}
	_, err = w.Write(log)
	return err
}

func (r *Report) newSARIFLog(findings, omitted []Finding, opts Options) sarifLog {
	invocation := newSARIFInvocation(r, opts)
	if len(omitted) > 0 {
		notification := sarifNotification{Level: Warning, Message: sarifText(render.Line(describeOmitted(omitted)))}
		invocation.Notifications = append(invocation.Notifications, notification)
	}
	run := sarifRun{Invocations: []sarifInvocation{invocation}, ColumnKind: "unicodeCodePoints"}
	var rules []sarifRule
	for _, help := range opts.Rules {
		rules = append(rules, newSARIFRule(help))
	}
	run.Results = slices.Grow(run.Results, len(findings))
	for _, f := range findings {
		result := newSARIFResult(f, opts)
		result.RuleIndex = slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if result.RuleIndex < 0 {
			result.RuleIndex = len(rules)
			rules = append(rules, sarifRule{ID: f.Rule})
		}
		if r.Base != nil && f.Ignored == "" {
			result.BaselineState = "new"
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = sarifDriver{Name: "lockaudit", Version: version.Number, Rules: rules}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

// newSARIFInvocation says whether the run was complete, and has the summary, the gaps and the engine's refusals.
func newSARIFInvocation(r *Report, opts Options) sarifInvocation {
	gaps := r.gaps()
	annotations := slices.Concat(
		[]annotation{newView(r, TableOptions{All: true}).summaryAnnotation()},
		gapAnnotations(gaps, opts),
		refusalAnnotations(r.Roots, TableOptions{}),
	)
	invocation := sarifInvocation{Successful: !slices.ContainsFunc(gaps, opts.incomplete)}
	for _, a := range annotations {
		notification := sarifNotification{a.severity, sarifText(a.text()), sarifPlace(a.location, opts)}
		invocation.Notifications = append(invocation.Notifications, notification)
	}
	return invocation
}

func newSARIFRule(help RuleHelp) sarifRule {
	rule := sarifRule{ID: help.Name, Short: sarifDescription(help.Summary), Full: sarifDescription(help.Reason)}
	rule.Configuration.Level = help.Severity
	// No placeholder is filled in here, so the example keeps its braces.
	rule.Help.Text = fmt.Sprintf("%s\n\nExample:\n%s\n\nRemedy: %s.", help.Reason, help.Example, help.Remedy)
	reason, remedy := render.Markdown(help.Reason), render.Markdown(help.Remedy)
	rule.Help.Markdown = fmt.Sprintf("%s\n\n%s\nRemedy: %s.", reason, fenced(help.Example), remedy)
	return rule
}

func newSARIFResult(f Finding, opts Options) sarifResult {
	a := f.annotation()
	result := sarifResult{
		RuleID: f.Rule, Level: f.Severity, Message: sarifText(a.text()), Locations: sarifPlace(f.Location, opts),
	}
	result.Fingerprints.Ours = a.fingerprint
	if f.Ignored != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: render.Line(f.Ignored)}}
	}
	unlinked := 0
	for _, e := range slices.Concat(f.Conflict, f.Related) {
		switch at, exists := opts.locate(e.Location); {
		case !exists: // a line of a downloaded module has no file to link to, and the message names it
		case len(result.Related) == relatedInResult && !opts.AllSARIF:
			unlinked++
		default:
			related := newSARIFLocation(at)
			related.ID = len(result.Related) + 1
			related.Message = sarifText(render.Line(cmp.Or(e.words(), "involved")))
			result.Related = append(result.Related, related)
		}
	}
	if unlinked > 0 {
		result.Message.Text += "\n  not linked, to stay within GitHub's limit: " + text.Count(unlinked, "related line")
	}
	return result
}

// words joins what the table shows beside the line's place.
func (e Evidence) words() string {
	var words []string
	for _, cell := range e.row()[1:] {
		if cell.Text != "" {
			words = append(words, cell.Text)
		}
	}
	return strings.Join(words, "; ")
}

// sarifPlace returns the locations of a result: one, or none if l has no file.
func sarifPlace(l Location, opts Options) []sarifLocation {
	if l.File == "" {
		return nil
	}
	at, _ := opts.locate(l)
	return []sarifLocation{newSARIFLocation(at)}
}

func newSARIFLocation(at Location) (l sarifLocation) {
	l.Physical.Artifact.URI, l.Physical.Artifact.Base = (&url.URL{Path: at.File}).String(), "%SRCROOT%"
	if at.Line > 0 {
		l.Physical.Region.Line, l.Physical.Region.Column = at.Line, at.Column
		l.Physical.Region.EndLine, l.Physical.Region.EndColumn = at.EndLine, at.EndColumn
	}
	return l
}

// Even in SARIF's plain text, {0} is a placeholder and [a](b) is a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\x28`)

func sarifText(s string) sarifMessage { return sarifMessage{Text: sarifEscapes.Replace(s)} }
