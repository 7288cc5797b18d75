package cli

import (
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/report"
)

const (
	sarifFormat  format = "sarif"
	githubFormat format = "github"
	gitlabFormat format = "gitlab"
	junitFormat  format = "junit"
)

// reportFormats are what a report can be written as, beside the table and JSON.
var reportFormats = []format{sarifFormat, githubFormat, gitlabFormat, junitFormat, markdownFormat, htmlFormat}

// writeReport writes every format that was asked for. The caller's options say what is shown and what fails.
func (f *outputFlags) writeReport(cmd *cobra.Command, result *report.Report, opts report.Options) error {
	opts.Rules = ruleHelp()
	opts.Locate = locator(result)
	opts.Warn = func(message string) { cmd.PrintErrln("lockaudit: warning:", message) }
	return f.write(cmd, func(w io.Writer, as format, color bool) error {
		switch as {
		case jsonFormat:
			return result.WriteJSON(w)
		case sarifFormat:
			return result.WriteSARIF(w, opts)
		case githubFormat:
			return result.WriteGitHub(w, opts)
		case gitlabFormat:
			return result.WriteGitLab(w, opts)
		case junitFormat:
			return result.WriteJUnit(w, opts)
		case markdownFormat:
			return result.WriteMarkdown(w, opts)
		case htmlFormat:
			return result.WriteHTML(w, opts)
		default:
			opts.Table.Color = color
			return result.WriteTable(w, opts.Table)
		}
	})
}

// ruleHelp returns the help for every rule, for the formats that carry it beside the findings.
func ruleHelp() []report.RuleHelp {
	help := make([]report.RuleHelp, len(rules.All))
	for i, r := range rules.All {
		help[i] = report.RuleHelp{
			Name:     r.Name,
			Severity: r.Severity,
			Summary:  r.Summary,
			Reason:   r.Reason,
			Example:  r.Example,
			Remedy:   r.Remedy,
		}
	}
	return help
}

// locator returns a function that turns a report's path, which starts at the working directory, into the path from the
// top of the repository, which a forge knows. The function reports false for a file that is missing or lies outside.
func locator(result *report.Report) func(file string) (string, bool) {
	ws, err := currentWorkspace()
	if err != nil { // the folder has gone since the audit
		return func(file string) (string, bool) { return file, false }
	}
	top := sync.OnceValue(func() string { return repositoryTop(ws, result) }) // most formats never ask
	var found once.Map[string, bool]
	return func(file string) (string, bool) {
		name := ws.Disk.Path(workspace.Join(ws.Dir, file))
		inside, err := filepath.Rel(ws.Disk.Path(top()), name)
		if err != nil {
			return file, false
		}
		return filepath.ToSlash(inside), filepath.IsLocal(inside) && found.Get(file, func() bool {
			_, err := os.Stat(name)
			return err == nil
		})
	}
}

// repositoryTop returns the top of the git repository that holds what was audited. It prefers that of the working
// directory, since the roots may lie in a submodule. Outside git it returns the working directory.
func repositoryTop(ws *workspace.Workspace, result *report.Report) string {
	audited := ws.Dir
	switch {
	case len(result.Roots) > 0:
		audited = workspace.Join(ws.Dir, result.Roots[0].Path)
	case len(result.Libraries) > 0:
		audited = workspace.Join(ws.Dir, result.Libraries[0].Path)
	}
	for _, start := range []string{ws.Dir, audited} {
		if top := ws.Top(start); ws.Has(top, filename.GitDir) && workspace.Within(top, audited) {
			return top
		}
	}
	return ws.Dir
}
