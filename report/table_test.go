package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/report"
)

// large has a finding and a gap of its own in each root, and one finding that all of them share.
func large(roots int) *report.Report {
	r := &report.Report{
		Findings: []report.Finding{
			{Rule: "lock-missing", Severity: report.Error, Steps: []report.Step{{Text: "advice"}}},
		},
	}
	for n := range roots {
		path := fmt.Sprintf("root-%04d", n)
		r.Roots = append(r.Roots, report.Root{
			Path: path, Engine: "tofu", Verdict: report.Fail, Gaps: []report.Gap{{Kind: report.RemoteModule}},
		})
		r.Findings[0].Roots = append(r.Findings[0].Roots, path)
		r.Findings[0].Steps = append(r.Findings[0].Steps, report.Step{Command: "tofu -chdir=" + path, Root: path})
		r.Findings = append(r.Findings, report.Finding{
			Rule: "module-unlocked", Severity: report.Warning, Message: "in " + path, Roots: []string{path},
		})
	}
	return r
}

func table(t *testing.T, r *report.Report, opts report.TableOptions) string {
	var out strings.Builder
	if err := r.WriteTable(&out, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableFoldsAndCounts(t *testing.T) {
	got := table(t, large(1000), report.TableOptions{})
	few := strings.Count(table(t, large(20), report.TableOptions{}), "\n")
	if lines := strings.Count(got, "\n"); lines != few {
		t.Errorf("%d lines for 1000 roots, and %d for 20", lines, few)
	}
	for _, want := range []string{
		"and 995 more\n", "and 998 more (--show lock-missing)", "998 more like this (--show module-unlocked)",
		"and 985 more: 985 fail (--show all)", "999 more like it", "1000 roots: 1000 fail. 1 error, 1000 warnings.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestShowUnfolds(t *testing.T) {
	for _, opts := range []report.TableOptions{{All: true}, {Rules: []string{"lock-missing", "module-unlocked"}}} {
		if got := table(t, large(50), opts); strings.Contains(got, " more") ||
			!strings.Contains(got, "-chdir=root-0049") || !strings.Contains(got, "in root-0049") {
			t.Errorf("%+v:\n%s", opts, got)
		}
	}
}

func TestColorChangesNothingElse(t *testing.T) {
	plain, colored := table(t, large(3), report.TableOptions{}), table(t, large(3), report.TableOptions{Color: true})
	stripped := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[2m", "", "\x1b[1;31m", "", "\x1b[1;33m",
		"").Replace(colored)
	if colored == plain || stripped != plain {
		t.Errorf("plain:\n%s\ncolored:\n%q", plain, colored)
	}
}

func TestJSONHasNoNullAndKeepsText(t *testing.T) {
	const message = "\"a\": null,\n< \u009b\u202e"
	var out strings.Builder
	r := &report.Report{Roots: make([]report.Root, 1), Findings: []report.Finding{{Message: message}}}
	if err := r.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	var back report.Report
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back.Findings[0].Message != message {
		t.Errorf("read back %+v, %v", back, err)
	}
	if got := out.String(); strings.Count(got, "null") != 1 || strings.ContainsAny(got, "\u009b\u202e") ||
		!strings.HasPrefix(got, "{\n  \"format_version\": 1,\n") {
		t.Error(got)
	}
}

func TestTableOfAReview(t *testing.T) {
	got := table(t, review(), report.TableOptions{})
	contains(t, got, "lock changes:\n  aws 5.31.0 to 6.4.0, a major, in 2 roots\n", "1 failed look-up",
		"Incomplete: a look-up failed for 1 root.",
		"New since main: 2 errors, 1 warning, 1 note (--show note), 1 suppressed (--show suppressed).\nLeft out: 7 "+
			"findings from before, which a run without --base shows.")
	contains(t, got, "new, and ignored:\n  error[stale-selection] in old: frozen\n")
	lacks(t, got, "\n  old ", "locked too low")
	contains(t, table(t, review(), report.TableOptions{All: true}), "\n  old ", "reason: frozen")

	got = table(t, review(), report.TableOptions{Suppressed: true})
	contains(t, got,
		"suppressed error[stale-selection]: locked too low\n  old/main.tf:3\n  root: old\n  reason: frozen\n")
	lacks(t, got, "empty-intersection")
}

func TestTableOfParity(t *testing.T) {
	got := table(t, parity(), report.TableOptions{})
	contains(t, got,
		"refused by Terraform: surprise\n  | Error: Unsupported block type\n  |   on main.tf line 3\n\nrefused by "+
			"Terraform: stale-00,",
		"stale-04 and 25 more\n",
		"ROOT       PREDICTED   OBSERVED         ERRORS   WARNINGS\n  surprise   pass        fail (differs)",
		"not checked: it took over 5m\n  skipped/.terraform.lock.hcl:1\n\n",
		"Against the engine: 31 agree, 1 differ, 1 not predicted, 1 not observed.")
	if n := strings.Count(got, "does not match"); n != 1 {
		t.Errorf("the same words are quoted %d times", n)
	}
}

func TestTableFoldsRefusalsInOtherWords(t *testing.T) {
	r := parity()
	for i := range r.Roots {
		r.Roots[i].Refusal += strings.Repeat("\nin "+r.Roots[i].Path, 20)
	}
	contains(t, table(t, r, report.TableOptions{}), "refused: 29 more roots, in other words (--show all)",
		"and 9 more lines")
	contains(t, table(t, r, report.TableOptions{All: true}), "| in stale-29")
}

func TestTableGivesEachReasonForAFailedLookUpOnce(t *testing.T) {
	for hosts, want := range map[int]int{1: 1, 3: 3, 50: 5} {
		r := new(report.Report)
		for n := range 300 {
			r.Roots = append(r.Roots,
				root(fmt.Sprint("r", n), report.Unknown, lookupFailed(fmt.Sprint("host", n%hosts))))
		}
		if got := table(t, r, report.TableOptions{}); strings.Count(got, "did not answer") != want {
			t.Errorf("%d hosts, want %d reasons:\n%s", hosts, want, got)
		}
	}
}

// repeated has the same fault in a file of each root.
func repeated(roots int) *report.Report {
	r := &report.Report{
		Next: &report.Next{Command: "lockaudit fix teams", Purpose: "mends them", Severity: report.Error},
	}
	for n := range roots {
		path := fmt.Sprintf("teams/app%02d", n)
		at := report.Location{File: path + "/main.tf", Line: 3}
		r.Roots = append(r.Roots, root(path, report.Fail))
		r.Findings = append(r.Findings, report.Finding{
			Rule:     "stale-selection",
			Severity: report.Error,
			Message:  fmt.Sprint("locked at 1.", n),
			Heading:  "locked too low",
			Roots:    []string{path},
			Location: at,
			Related: []report.Evidence{
				{Location: at}, {Location: report.Location{File: path + "/.terraform.lock.hcl", Line: 5}},
			},
			Steps: []report.Step{
				{Command: "lockaudit fix " + path, Stem: "lockaudit fix"},
				{Text: "or:", Alternative: true},
				{Command: "tofu -chdir=" + path + " init", Root: path, Alternative: true},
			},
		})
	}
	return r
}

func TestOneCauseHasOneHeading(t *testing.T) {
	got := table(t, repeated(60), report.TableOptions{})
	contains(t, got, "error[stale-selection]: locked too low\n", "and 116 more (--show stale-selection)",
		"teams/app04 and 55 more\n", "remedy: lockaudit fix teams  #")
	if strings.Count(got, "error[") != 1 || strings.Count(got, "\n") > 40 ||
		!strings.HasSuffix(got, "\nnext: lockaudit fix teams  # mends them\n") {
		t.Error(got)
	}
	contains(t, table(t, repeated(2), report.TableOptions{}), "remedy: lockaudit fix teams/app00 teams/app01  #")
	contains(t, table(t, repeated(60), report.TableOptions{Rules: []string{"stale-selection"}}), ": locked at 1.59\n",
		"tofu -chdir=teams/app59 init")
}

func TestAFindingSaysItsFolderOnce(t *testing.T) {
	finding, _, _ := strings.Cut(table(t, repeated(1), report.TableOptions{}), "remedy:")
	const want = "error[stale-selection]: locked at 1.0\n  teams/app00/main.tf:3\n  .../.terraform.lock.hcl:5\n  "
	if finding != want {
		t.Errorf("got %q", finding)
	}
}

func TestManyKindsOfFaultStillFitAScreen(t *testing.T) {
	r := repeated(60)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Rule, f.Heading = fmt.Sprint("rule-", i/15), ""
		if i >= 30 {
			f.Severity = report.Warning
		}
	}
	got := table(t, r, report.TableOptions{})
	contains(t, got, "error[rule-0]", "error[rule-1]", "warning[rule-2]", "warning[rule-3]: 14 more like this")
	if lines := strings.Count(got, "\n"); lines > 60 {
		t.Errorf("%d lines:\n%s", lines, got)
	}
}

func TestErrorsAloneNameNoOtherRoot(t *testing.T) {
	r := repeated(2)
	r.Findings[1].Severity = report.Warning
	r.Roots[1].Verdict = report.Unknown
	r.Roots[1].Gaps = []report.Gap{{Kind: report.RemoteModule}}
	r.Libraries = []report.Library{{Path: "teams/app01/modules"}}
	r.Next = &report.Next{Command: "lockaudit fix teams/app01", Severity: report.Warning}
	got := table(t, r, report.TableOptions{From: report.Error})
	contains(t, got, "teams/app00   fail",
		"1 error, 1 warning (--show warning). Not fully checked: 1 root (--show gaps).")
	lacks(t, got, "app01")
}

func TestTheSummaryExplainsCountsThatSeemToDisagree(t *testing.T) {
	r := repeated(2)
	lacks(t, table(t, r, report.TableOptions{}), "A verdict is", "lowers")
	r.Roots[1].Verdict = report.Pass
	contains(t, table(t, r, report.TableOptions{}),
		"1 pass, 1 fail. 2 errors, 0 warnings. A verdict is only about init, which would not stop at 1 of "+
			"these errors.")
	r.Findings[0].Severity, r.Findings[1].Severity = report.Warning, report.Warning
	contains(t, table(t, r, report.TableOptions{}),
		"0 errors, 2 warnings.\nWhat init would refuse is excluded by Terragrunt, or lowered")
}
