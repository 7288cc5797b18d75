package cli

import (
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/rules"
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
	opts.Version, opts.Rules, opts.Locate = version(), ruleHelp(), locator(result)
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

// locator turns a report's paths, which start at the working directory, into those that a forge knows.
func locator(result *report.Report) func(file string) (string, bool) {
	workDir, _ := os.Getwd() // the audit has stopped already if there is none
	if resolved, err := filepath.EvalSymlinks(workDir); err == nil {
		workDir = resolved // as the audit has it
	}
	top := checkoutOf(result, workDir)
	return func(file string) (string, bool) {
		name := filepath.Join(workDir, filepath.FromSlash(file))
		inside, err := filepath.Rel(top, name)
		if err != nil {
			return file, false
		}
		_, err = os.Stat(name)
		return filepath.ToSlash(inside), err == nil && filepath.IsLocal(inside)
	}
}

// checkoutOf returns the top of the working directory's repository. A run from outside takes that of what it audited.
func checkoutOf(result *report.Report, workDir string) string {
	audited := workDir
	if len(result.Roots) > 0 {
		audited = filepath.Join(workDir, filepath.FromSlash(result.Roots[0].Path))
	} else if len(result.Libraries) > 0 {
		audited = filepath.Join(workDir, filepath.FromSlash(result.Libraries[0].Path))
	}
	for _, start := range []string{workDir, audited} {
		top, found := gitTop(start)
		if inside, err := filepath.Rel(top, audited); found && err == nil && filepath.IsLocal(inside) {
			return top
		}
	}
	return workDir
}

func gitTop(dir string) (top string, found bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, filename.GitDir)); err == nil {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}
