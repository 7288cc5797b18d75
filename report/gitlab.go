package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

type gitlabIssue struct {
	Type        string `json:"type"`
	CheckName   string `json:"check_name"`
	Description string `json:"description"`
	Content     struct {
		Body string `json:"body"` // Markdown
	} `json:"content"`
	Severity    string `json:"severity"`
	Fingerprint string `json:"fingerprint"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitlabSeverities = map[Severity]string{Error: "major", Warning: "minor", Note: "info"}

// WriteGitLab writes a Code Quality report, with the findings of every severity.
func (r *Report) WriteGitLab(w io.Writer, opts Options) error {
	issues := []gitlabIssue{}
	for _, f := range r.Findings {
		a := f.annotation()
		// A merge request shows the description alone.
		if len(f.Roots) > 0 {
			a.message += render.Line(" (in " + text.Some(f.Roots, 3) + ")")
		}
		issues = append(issues, newGitLabIssue(a, opts))
	}
	refusals := refusalAnnotations(r.unexplainedRoots(), TableOptions{})
	for _, a := range slices.Concat(refusals, gapAnnotations(r.gaps(), opts)) {
		issues = append(issues, newGitLabIssue(a, opts))
	}
	return render.ForeignJSON(w, issues)
}

func newGitLabIssue(a annotation, opts Options) gitlabIssue {
	issue := gitlabIssue{
		Type:        "issue",
		CheckName:   a.name,
		Description: a.message,
		Severity:    gitlabSeverities[a.severity],
		Fingerprint: a.fingerprint,
	}
	at, _ := opts.locate(a.location)
	issue.Location.Path, issue.Location.Lines.Begin = cmp.Or(at.File, "."), max(at.Line, 1)
	issue.Content.Body = fenced(a.details)
	return issue
}
