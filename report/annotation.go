package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// annotation is a finding, a gap or the engine's refusal, in the one shape that GitHub, GitLab and SARIF take.
// Its text is escaped already.
type annotation struct {
	name        string
	severity    Severity
	message     string
	details     string // indented lines
	location    Location
	fingerprint string
}

// The names of the annotations that no rule makes.
const (
	gapName     = "not-checked"
	refusalName = "engine-refused"
)

// text returns the message, with the details below it.
func (a annotation) text() string { return strings.TrimSuffix(a.message+"\n"+a.details, "\n") }

func (f Finding) annotation() annotation {
	a := annotation{f.Rule, f.Severity, render.Line(f.Message), f.details(), f.Location, f.Fingerprint}
	if a.fingerprint == "" { // GitLab needs one, and a program that builds its own report may have made none
		a.fingerprint = fingerprint(f.Rule, f.Subject, f.Location.String(), f.Message)
	}
	return a
}

func (v view) summaryAnnotation() annotation {
	return annotation{severity: Note, message: render.Line(v.summary())}
}

// gapAnnotations returns a few examples of the gaps, so that a list with no findings is not taken for a pass.
func gapAnnotations(gaps []Gap, opts Options) []annotation {
	var annotations []annotation
	for _, e := range gapExamples(gaps, allLimits[0].reasons) {
		severity := Warning
		if opts.incomplete(e.Gap) {
			severity = Error
		}
		annotations = append(annotations, annotation{
			name:     gapName,
			severity: severity,
			location: e.Location,
			message:  render.Line("not checked: " + e.Reason),
			details:  inertLines(e.details()),
			// With the count in it, a change that adds a gap shows up as new.
			fingerprint: fingerprint(string(e.Kind), e.Reason, strconv.Itoa(e.Others)),
		})
	}
	return annotations
}

// refusalAnnotations returns one annotation for each group of roots that an engine refused in the same words.
func refusalAnnotations(roots []Root, opts TableOptions) []annotation {
	var annotations []annotation
	for _, group := range groupRefused(roots) {
		first := group[0]
		annotations = append(annotations, annotation{
			name:        refusalName,
			severity:    Error,
			location:    first.location(),
			message:     render.Line(first.refusedBy() + ": " + opts.listFolders(group.paths())),
			details:     inertLines(opts.quoteRefusal(first)),
			fingerprint: fingerprint(refusalName, first.Path),
		})
	}
	return annotations
}

// unexplainedRoots leaves out the roots whose verdict an error has rightly predicted.
// An annotation of the engine's refusal there would mark one cause in two places.
func (r *Report) unexplainedRoots() (roots []Root) {
	for _, s := range r.statuses() {
		if s.agreement() != agrees || countSeverities(s.findings)[Error] == 0 {
			roots = append(roots, s.Root)
		}
	}
	return roots
}

// inertLines escapes each line with [render.Line], and joins them.
func inertLines(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = render.Line(line)
	}
	return strings.Join(safe, "\n")
}

// fingerprint returns a hash of some parts, for an annotation that has no fingerprint from the audit.
func fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
