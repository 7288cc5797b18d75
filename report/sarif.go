package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

const (
	sarifSchema     = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	relatedInResult = 100 // GitHub shows no more, and refuses a file with many more
)

// WriteSARIF writes SARIF 2.1.0, with the findings of every severity and the suppressed ones.
// Gaps, and refusals by the engine, are notifications of the run.
func (r *Report) WriteSARIF(w io.Writer, opts Options) error {
	run := sarifRun{Invocations: []sarifInvocation{newSARIFInvocation(r, opts)}, ColumnKind: "unicodeCodePoints"}
	var rules []sarifRule
	for _, help := range opts.Rules {
		rules = append(rules, newSARIFRule(help))
	}
	for _, f := range slices.Concat(r.Findings, r.Suppressed) {
		result := newSARIFResult(f, opts)
		result.RuleIndex = slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if result.RuleIndex < 0 {
			result.RuleIndex, rules = len(rules), append(rules, sarifRule{ID: f.Rule})
		}
		if r.Base != nil && f.Ignored == "" {
			result.BaselineState = "new"
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = sarifDriver{Name: "lockaudit", Version: opts.Version, Rules: rules}
	return render.ForeignJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func newSARIFInvocation(r *Report, opts Options) sarifInvocation {
	t := r.table(TableOptions{})
	invocation := sarifInvocation{Successful: !slices.ContainsFunc(r.gaps(), opts.incomplete)}
	summary := remark{severity: Note, message: render.Line(r.table(TableOptions{All: true}).summary())}
	for _, remark := range slices.Concat([]remark{summary}, r.gapRemarks(opts), t.refusalRemarks()) {
		invocation.Notifications = append(invocation.Notifications,
			sarifNotification{remark.severity, sarifText(remark.text()), sarifPlace(remark.location, opts)})
	}
	return invocation
}

func newSARIFRule(help RuleHelp) sarifRule {
	rule := sarifRule{ID: help.Name, Short: sarifText(help.Summary), Full: sarifText(help.Reason)}
	rule.Configuration.Level = help.Severity
	// No placeholder is filled in here, so the example keeps its braces.
	rule.Help = sarifMessage{
		Text: fmt.Sprintf("%s\n\nExample:\n%s\n\nRemedy: %s.", help.Reason, help.Example, help.Remedy),
		Markdown: fmt.Sprintf("%s\n\n%s\nRemedy: %s.",
			render.Markdown(help.Reason), fenced(help.Example), render.Markdown(help.Remedy)),
	}
	return rule
}

func newSARIFResult(f Finding, opts Options) sarifResult {
	remark := f.remark()
	result := sarifResult{
		RuleID: f.Rule, Level: f.Severity, Message: sarifText(remark.text()), Locations: sarifPlace(f.Location, opts),
	}
	result.Fingerprints.V1, result.Fingerprints.V2 = remark.fingerprint, f.FingerprintV2
	if f.Ignored != "" {
		result.Suppressions = []sarifSuppression{{Kind: "external", Justification: render.Line(f.Ignored)}}
	}
	evidence := slices.Concat(f.Conflict, f.Related)
	for _, e := range evidence[:min(len(evidence), relatedInResult)] {
		// A line of a downloaded module has no file to link to. The message names it.
		if at, exists := opts.locate(e.Location); exists {
			related := newSARIFLocation(at)
			related.ID, related.Message = len(result.Related)+1, sarifText(render.Line(cmp.Or(e.words(), "involved")))
			result.Related = append(result.Related, related)
		}
	}
	return result
}

func (e Evidence) words() string {
	var words []string
	for _, cell := range e.row()[1:] {
		if cell.Text != "" {
			words = append(words, cell.Text)
		}
	}
	return strings.Join(words, "; ")
}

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
