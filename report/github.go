package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// WriteGitHub writes the workflow commands that make annotations in GitHub Actions.
func (r *Report) WriteGitHub(w io.Writer, opts Options) error {
	v := newView(r, opts.Table)
	// GitHub keeps only the first ten of each level, so the summary and the few gaps go first.
	annotations := append([]annotation{v.summaryAnnotation()}, gapAnnotations(r.gaps(), opts)...)
	for _, f := range v.findings() {
		annotations = append(annotations, f.annotation())
	}
	var out strings.Builder
	for _, a := range append(annotations, refusalAnnotations(r.unexplainedRoots(), TableOptions{})...) {
		out.WriteString(workflowCommand(a, opts))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var (
	githubLevels    = map[Severity]string{Error: "error", Warning: "warning", Note: "notice"}
	messageEscapes  = strings.NewReplacer("%", "%25", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// workflowCommand returns the line of a job's log from which GitHub makes an annotation.
func workflowCommand(a annotation, opts Options) string {
	var properties []string
	if at, _ := opts.locate(a.location); at.File != "" {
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
	properties = append(properties, "title="+propertyEscapes.Replace(strings.TrimSpace("lockaudit "+a.name)))
	message := messageEscapes.Replace(a.text())
	return fmt.Sprintf("::%s %s::%s\n", githubLevels[a.severity], strings.Join(properties, ","), message)
}
