package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/report"
)

const aws = "registry.terraform.io/hashicorp/aws"

func at(file string, line int) report.Location {
	return report.Location{File: file, Line: line, Column: 3}
}

func root(path string, verdict report.Verdict, gaps ...report.Gap) report.Root {
	return report.Root{
		Path:          path,
		Engine:        "terraform",
		EngineVersion: "1.9.8",
		Platforms:     []string{"linux_amd64"},
		Verdict:       verdict,
		Gaps:          gaps,
		Providers:     []report.Provider{{Address: aws, Constraints: "~> 5.0", Locked: "5.31.0"}},
	}
}

func lookupFailed(host string) report.Gap {
	return report.Gap{
		Kind:     report.LookupFailed,
		Reason:   host + " did not answer",
		Remedy:   "run it again",
		Location: at("offline/main.tf", 2),
	}
}

// review is the report of a change, with a root in every state.
func review() *report.Report {
	return &report.Report{
		Roots: []report.Root{
			root("clean", report.Pass), root("dev", report.Fail), root("my prod", report.Fail),
			root("old", report.Fail),
			root("offline", report.Pass, lookupFailed("a.example")),
			root("remote", report.Unknown, report.Gap{
				Kind:     report.RemoteModule,
				Reason:   "module.vpc is not installed",
				Remedy:   "terraform get",
				Location: at("remote/main.tf", 4),
			}),
		},
		Libraries: []report.Library{{Path: "modules/spare"}},
		Findings: []report.Finding{{
			Rule:        "empty-intersection",
			Severity:    report.Error,
			Subject:     aws,
			Message:     "no version satisfies both",
			Fingerprint: "f1",
			Roots:       []string{"dev"}, Location: at("modules/a b/versions.tf", 5), Remedy: "loosen one",
			Conflict: []report.Evidence{
				{
					Constraint: "~> 4.0",
					Note:       "allows >= 4.0.0, < 5.0.0",
					Via:        "module.a",
					Location:   at("modules/a b/versions.tf", 5),
				},
				{
					Constraint: ">= 5.7",
					Note:       "allows >= 5.7.0",
					Via:        "module.eks",
					Location:   at("acme/eks/aws@2.0.0/versions.tf", 8),
				},
			},
		}, {
			Rule:        "missing-platform-hash",
			Severity:    report.Error,
			Subject:     aws,
			Message:     "100% too few hashes",
			Fingerprint: "f2",
			Roots:       []string{"dev", "my prod"}, Location: at("dev/.terraform.lock.hcl", 7),
			Steps: []report.Step{
				{Text: "add them"}, {Command: "terraform -chdir=dev providers lock", Root: "dev"},
				{Command: "terraform -chdir='my prod' providers lock", Root: "my prod"},
			},
			Related: []report.Evidence{
				{Note: "has 1", Location: at("dev/.terraform.lock.hcl", 7)},
				{Note: "has 1", Location: at("my prod/.terraform.lock.hcl", 9)},
			},
		}, {
			Rule: "module-unlocked", Severity: report.Warning, Message: "module.dns floats", Fingerprint: "f3",
			Roots: []string{"clean"}, Location: at("clean/main.tf", 2), Remedy: "pin it",
		}, {
			Rule: "no-upper-bound", Severity: report.Note, Message: "no ceiling", Fingerprint: "f4",
			Roots: []string{"clean"}, Location: at("clean/main.tf", 9), Remedy: "add one",
		}},
		Suppressed: []report.Finding{{
			Rule:        "stale-selection",
			Severity:    report.Error,
			Message:     "locked too low",
			Fingerprint: "f5",
			Ignored:     "frozen",
			Roots:       []string{"old"}, Location: at("old/main.tf", 3), Remedy: "upgrade",
		}},
		Base: &report.Base{Revision: "main", Commit: "0123abc", Existing: 7, Changes: []report.Change{
			{
				Provider: aws,
				From:     "5.31.0",
				To:       "6.4.0",
				Summary:  "aws 5.31.0 to 6.4.0, a major, in 2 roots",
				Roots:    []string{"dev", "my prod"},
			},
		}},
	}
}

// parity has 30 roots that the engine refused alike, and one of each other outcome.
func parity() *report.Report {
	r := new(report.Report)
	add := func(root report.Root, observed report.Verdict, refusal string) {
		root.Observed, root.Refusal = observed, refusal
		r.Roots = append(r.Roots, root)
	}
	add(root("agreed", report.Pass), report.Pass, "")
	for n := range 30 {
		add(root(fmt.Sprintf("stale-%02d", n), report.Fail), report.Fail, "Error: locked provider does not match")
	}
	add(root("skipped", report.Pass, report.Gap{Kind: report.NotRun, Reason: "it took over 5m"}), report.Unknown, "")
	add(root("surprise", report.Pass), report.Fail, "Error: Unsupported block type\n\n  on main.tf line 3")
	add(root("unseen", report.Unknown), report.Pass, "")
	return r
}

type writer func(*report.Report, io.Writer, report.Options) error

var writers = map[string]writer{
	"table":    func(r *report.Report, w io.Writer, o report.Options) error { return r.WriteTable(w, o.Table) },
	"json":     func(r *report.Report, w io.Writer, _ report.Options) error { return r.WriteJSON(w) },
	"html":     (*report.Report).WriteHTML,
	"sarif":    (*report.Report).WriteSARIF,
	"github":   (*report.Report).WriteGitHub,
	"gitlab":   (*report.Report).WriteGitLab,
	"junit":    (*report.Report).WriteJUnit,
	"markdown": (*report.Report).WriteMarkdown,
}

func written(t *testing.T, format string, r *report.Report, opts report.Options) string {
	t.Helper()
	var out strings.Builder
	must(t, writers[format](r, &out, opts))
	return out.String()
}

var showAll = report.Options{Table: report.TableOptions{All: true}}

// inSubfolder is a run in infra/. Only the downloaded module is no file of the repository.
var inSubfolder = report.Options{Locate: func(file string) (string, bool) {
	return "infra/" + file, !strings.Contains(file, "@")
}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%.4000s", want, got)
		}
	}
}

func lacks(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, words := range unwanted {
		if strings.Contains(got, words) {
			t.Errorf("%q in\n%.4000s", words, got)
		}
	}
}
