package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// remark is a finding, a gap or a refusal, in the one shape that the forges take. Its words are inert.
type remark struct {
	name        string
	severity    Severity
	message     string
	details     string // indented lines
	location    Location
	fingerprint string
}

// The names of the remarks that no rule makes.
const (
	gapRemark     = "not-checked"
	refusalRemark = "engine-refused"
)

func (r remark) text() string { return strings.TrimSuffix(r.message+"\n"+r.details, "\n") }

func (f Finding) remark() remark {
	r := remark{f.Rule, f.Severity, render.Line(f.Message), f.details(), f.Location, f.Fingerprint}
	if r.fingerprint == "" { // a program that builds its own report need not have made any
		r.fingerprint = fingerprint(f.Rule, f.Subject, f.Location.String(), f.Message)
	}
	return r
}

// gapRemarks makes sure that a list with no findings is not taken for a pass.
func (r *Report) gapRemarks(opts Options) []remark {
	var remarks []remark
	for _, e := range r.gapExamples(rooms[0].reasons) {
		severity := Warning
		if opts.incomplete(e.Gap) {
			severity = Error
		}
		remarks = append(remarks, remark{
			name: gapRemark, severity: severity, location: e.Location,
			message: render.Line("not checked: " + e.Reason), details: inertLines(e.details()),
			// With the count in it, a change that adds a gap shows up as new.
			fingerprint: fingerprint(string(e.Kind), e.Reason, strconv.Itoa(e.Others)),
		})
	}
	return remarks
}

func (t *table) refusalRemarks() []remark {
	var remarks []remark
	for _, r := range t.allRefusals() {
		remarks = append(remarks, remark{
			name: refusalRemark, severity: Error, location: r[0].location(),
			message: render.Line(r[0].refusedBy() + ": " + t.refusedRoots(r)), details: inertLines(t.quote(r[0])),
			fingerprint: fingerprint(refusalRemark, r[0].Path),
		})
	}
	return remarks
}

// unexplainedRefusals leaves out those that an error has predicted, which would mark one cause in two places.
func (r *Report) unexplainedRefusals() []remark {
	rest := new(Report)
	for _, s := range r.standings() {
		if s.agreement() != agrees || countSeverities(s.findings)[Error] == 0 {
			rest.Roots = append(rest.Roots, s.Root)
		}
	}
	return rest.table(TableOptions{}).refusalRemarks()
}

func inertLines(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = render.Line(line)
	}
	return strings.Join(safe, "\n")
}

func fingerprint(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}
