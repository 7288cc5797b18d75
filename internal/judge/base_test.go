package judge_test

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// runOf returns the facts of one folder, which is taken for a root.
func runOf(t *testing.T, all files, root string) *facts.Run {
	opts := gathertest.Options()
	opts.Roots = []string{root}
	return all.Run(t, opts)
}

func review(run, before *facts.Run) *report.Report {
	run.Base = new(facts.Base)
	run.Roots[0].Before = before.Roots[0]
	return judge.Report(run)
}

func errorsIn(findings []report.Finding) string {
	var names []string
	for _, f := range findings {
		if f.Severity == report.Error {
			names = append(names, f.Rule)
		}
	}
	return strings.Join(names, " ")
}

func lockedAt(version string) files {
	return files{"main.tf": need("null", "~> 3.2"), lockfile.Name: locked("null", version, `hashes = ["h1:a"]`)}
}

func TestOnlyWhatAChangeBringsIsReported(t *testing.T) {
	missing := call("a", "./a")
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"a new error":                   {lockedAt("3.2.1"), lockedAt("3.1.0"), "stale-selection"},
		"an old one":                    {lockedAt("3.1.0"), lockedAt("3.1.0"), ""},
		"an old one at another version": {lockedAt("3.0.0"), lockedAt("3.1.0"), ""},
		"one in another file":           {files{"a.tf": missing}, files{"b.tf": missing}, ""},
		"a second one": {
			files{"a.tf": missing}, files{"a.tf": missing + call("b", "./b")}, "module-not-found",
		},
		"another in its place": {files{"a.tf": missing}, files{"a.tf": call("a", "./b")}, "module-not-found"},
	} {
		if got := errorsIn(review(runOf(t, c.after, "."), runOf(t, c.before, ".")).Findings); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnErrorThatNamesAnotherLineStaysOldWhenLinesMove(t *testing.T) {
	twice := func(text string) string { return text + "\n" + text + "\n" }
	for _, c := range []struct{ name, content string }{
		{"main.tf", twice(`variable "a" {}`)},
		{"main.tf", "terraform {\n" + twice("required_providers {}") + "}"},
		{"main.tf", "variable \"a\" {\n" + twice("default = 1") + "}"},
		{"main.tf", "resource \"terraform_data\" \"a\" {\n" + twice("lifecycle {}") + "}"},
		{"a.tftest.hcl", twice(`run "a" {}`)},
		{"terragrunt.hcl", twice("inputs = {}")},
		{lockfile.Name, twice(locked("null", "3.2.1"))},
		{lockfile.Name, locked("null", "3.2.1", `version = "3.2.1"`)},
	} {
		at := func(top string) *facts.Run {
			return runOf(t, joined(files{"main.tf": ""}, files{c.name: top + c.content}), ".")
		}
		if all := judge.Report(at("")).Findings; len(all) == 0 || !strings.Contains(all[0].Message, " on line ") {
			t.Errorf("%q names no other line: %+v", c.content, all)
		}
		if got := errorsIn(review(at("\n\n"), at("")).Findings); got != "" {
			t.Errorf("%q has the new error %s", c.content, got)
		}
	}
}

func TestAMissingModuleStaysOldWhenItsRootMoves(t *testing.T) {
	before := runOf(t, files{"a/main.tf": call("m", "../gone")}, "a")
	after := runOf(t, files{"envs/a/main.tf": call("m", "../../gone")}, "envs/a")
	if r := review(after, before); len(r.Findings) > 0 || r.Base.Existing != 1 {
		t.Errorf("%d old findings, and %+v", r.Base.Existing, r.Findings)
	}
}

func TestWhatFixCanMend(t *testing.T) {
	const stale = "hashicorp/null is locked at 3.1.0, which ~> 3.2 excludes"
	frozen := files{".lockaudit.hcl": `ignore "stale-selection" { reason = "frozen" }`}
	for name, c := range map[string]struct {
		files               files
		mendable, tolerated string
		beyond              string
	}{
		"a sound root": {files: lockedAt("3.2.1")},
		"a stale lock": {files: lockedAt("3.1.0"), mendable: stale},
		"one that is ignored": {
			files:    joined(lockedAt("3.1.0"), frozen),
			mendable: stale, tolerated: "frozen",
		},
		"a missing module": {files: files{"main.tf": call("a", "./a")}, beyond: "module-not-found"},
	} {
		run := runOf(t, c.files, ".")
		mendable, beyond := judge.Refusals(run.Roots[0])
		tolerated, _ := judge.IgnoredRefusal(judge.IgnoresOf(run), run.Roots[0])
		if mendable != c.mendable || beyond != (c.beyond != "") || tolerated != c.tolerated {
			t.Errorf("%s: mendable %q, beyond %t, tolerated %q", name, mendable, beyond, tolerated)
		}
		if got := errorsIn(judge.Unmendable(run, run.Roots)); got != c.beyond {
			t.Errorf("%s: %q is beyond fix", name, got)
		}
	}
}

func TestGained(t *testing.T) {
	off := files{".lockaudit.hcl": `rule "stale-selection" { severity = "off" }`}
	for name, c := range map[string]struct {
		before, after files
		want          int
	}{
		"an edit that breaks the lock":      {lockedAt("3.2.1"), lockedAt("3.1.0"), 1},
		"whatever the settings say":         {lockedAt("3.2.1"), joined(lockedAt("3.1.0"), off), 1},
		"a lock that was stale already":     {lockedAt("3.0.0"), lockedAt("3.1.0"), 0},
		"a stale lock where there was none": {files{"main.tf": need("null", "~> 3.2")}, lockedAt("3.1.0"), 1},
	} {
		run := runOf(t, c.after, ".")
		if got := judge.NewErrors(judge.IgnoresOf(run), c.before.Root(t), run.Roots[0]); len(got) != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
