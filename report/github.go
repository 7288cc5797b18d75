package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// WriteGitHub writes the workflow commands that make annotations in GitHub Actions.
func (r *Report) WriteGitHub(w io.Writer, opts Options) error {
	t := r.table(opts.Table)
	// GitHub keeps only the first ten of each level, so the summary and the few gaps go first.
	remarks := append([]remark{{severity: Note, message: render.Line(t.summary())}}, r.gapRemarks(opts)...)
	for _, f := range t.shown() {
		remarks = append(remarks, f.remark())
	}
	var out strings.Builder
	for _, remark := range append(remarks, r.unexplainedRefusals()...) {
		out.WriteString(annotation(remark, opts))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var (
	githubLevels    = map[Severity]string{Error: "error", Warning: "warning", Note: "notice"}
	messageEscapes  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func annotation(r remark, opts Options) string {
	var properties []string
	if at, _ := opts.locate(r.location); at.File != "" {
		properties = append(properties, "file="+propertyEscapes.Replace(render.Line(at.File)))
		if at.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d,col=%d", at.Line, max(at.Column, 1)))
		}
		if at.EndLine > 0 {
			properties = append(properties, fmt.Sprintf("endLine=%d", at.EndLine))
		}
		if at.EndLine > 0 && at.EndLine == at.Line { // GitHub takes columns only within one line
			properties = append(properties, fmt.Sprintf("endColumn=%d", at.EndColumn))
		}
	}
	properties = append(properties, "title="+propertyEscapes.Replace(strings.TrimSpace("lockaudit "+r.name)))
	return fmt.Sprintf("::%s %s::%s\n",
		githubLevels[r.severity], strings.Join(properties, ","), messageEscapes.Replace(r.text()))
}
