package judge_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

type files = gathertest.Files

var need, locked, call = gathertest.Need, gathertest.Lock, gathertest.Call

// staleRoots has two roots that one line of a shared module breaks, one of them at the top.
func staleRoots() files {
	stale := locked("null", "3.1.0", `hashes = ["h1:a"]`)
	return files{
		"main.tf": call("m", "./modules/m"), lockfile.Name: stale,
		"dev/main.tf": call("m", "../modules/m"), "dev/" + lockfile.Name: stale,
		"modules/m/main.tf": need("null", "~> 3.2"),
	}
}

func reportOf(t *testing.T, all files) *report.Report {
	t.Helper()
	return judge.Report(all.Run(t, gathertest.Options()))
}

func ofRule(findings []report.Finding, rule string) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Rule != rule })
}

func TestOneCauseIsOneFindingWithACommandForEachRoot(t *testing.T) {
	f := reportOf(t, staleRoots()).Findings[0]
	want := []report.Step{
		{
			Command: "lockaudit fix --engine-version 1.15.5 --platform linux_amd64 . dev",
			Stem:    "lockaudit fix --engine-version 1.15.5 --platform linux_amd64",
		},
		{
			Text: "or, with the engine, which moves the other providers too and keeps h1: hashes only for the " +
				"platforms named:",
			Alternative: true,
		},
		{
			Alternative: true,
			Root:        ".",
			Command:     "terraform init -backend=false -upgrade && terraform providers lock -platform=linux_amd64",
		},
		{
			Alternative: true,
			Root:        "dev",
			Command: "terraform -chdir=dev init -backend=false -upgrade && terraform -chdir=dev providers lock " +
				"-platform=linux_amd64",
		},
	}
	if !slices.Equal(f.Roots, []string{".", "dev"}) || !slices.Equal(f.Steps, want) {
		t.Errorf("roots %v, steps %+v", f.Roots, f.Steps)
	}
	if lines := strings.Split(f.Remedy, "\n"); len(lines) != len(want) || lines[1] != want[1].Text ||
		lines[2] != want[2].Command {
		t.Errorf("the remedy is %q", f.Remedy)
	}
}

func TestJUnitKeepsTheTopRootsCommandToItself(t *testing.T) {
	var out strings.Builder
	if err := reportOf(t, staleRoots()).WriteJUnit(&out, report.Options{}); err != nil {
		t.Fatal(err)
	}
	top, dev, _ := strings.Cut(out.String(), `<testcase name="dev"`)
	if !strings.Contains(top, "terraform init") || strings.Contains(dev, "terraform init") ||
		!strings.Contains(dev, "terraform -chdir=dev init") {
		t.Error(out.String())
	}
}

func TestFingerprints(t *testing.T) {
	first := ofRule(reportOf(t, staleRoots()).Findings, "stale-selection")[0]
	// Forges track their alerts by this value, so no release may change it.
	if first.Fingerprint != "45407ff572148e381035a6c6bbb31478" {
		t.Errorf("the fingerprint is %s", first.Fingerprint)
	}
	for name, c := range map[string]struct {
		changes files
		from    string
		same    bool
	}{
		"lines move": {
			changes: files{"modules/m/main.tf": "\n\n" + need("null", "~> 3.2")}, same: true,
		},
		"run from a folder": {from: "/dev", same: true},
		"another message":   {changes: files{"modules/m/main.tf": need("null", "~> 3.3")}, same: true},
		"it is ignored": {
			changes: files{".lockaudit.hcl": `ignore "stale-selection" { reason = "frozen" }`}, same: true,
		},
		"another file": {changes: files{"modules/m/main.tf": "", "modules/m/versions.tf": need("null", "~> 3.2")}},
	} {
		all, opts := staleRoots(), gathertest.Options()
		maps.Copy(all, c.changes)
		opts.WorkDir, opts.Paths = opts.WorkDir+c.from, []string{gathertest.Top}
		r := judge.Report(all.Run(t, opts))
		f := ofRule(slices.Concat(r.Findings, r.Suppressed), "stale-selection")[0]
		if (f.Fingerprint == first.Fingerprint) != c.same {
			t.Errorf("%s: %s became %s", name, first.Fingerprint, f.Fingerprint)
		}
	}
}

func TestFindingsThatAreAlikeKeepTheirFingerprintsApart(t *testing.T) {
	one := files{"main.tf": call("a", "acme/a/null")}
	two := files{"main.tf": one["main.tf"] + call("b", "acme/a/null")}
	opts := gathertest.Options()
	opts.Roots = []string{"."}
	run := two.Run(t, opts)
	both := judge.Report(run).Findings
	if len(both) != 2 || both[0].Fingerprint == both[1].Fingerprint {
		t.Fatalf("%+v", both)
	}
	// Under --base the first is left out as old, and the second must still be named as it is in a full audit.
	run.Base, run.Roots[0].Before = new(facts.Base), one.Root(t)
	if r := judge.Report(run); len(r.Findings) != 1 || r.Base.Existing != 1 ||
		r.Findings[0].Fingerprint != both[1].Fingerprint {
		t.Errorf("%d old findings, and %+v", r.Base.Existing, r.Findings)
	}
}

func TestSettingsChangeFindingsAndNoVerdict(t *testing.T) {
	for settings, want := range map[string]string{
		``: "error stale-selection",
		`rule "stale-selection" { severity = "warning" }`: "warning stale-selection",
		`rule "stale-selection" { severity = "off" }`:     "",
		`ignore "stale-selection" { reason = "a" }`:       "",
		`ignore "lock-missing" { reason = "a" }`: "error stale-selection, warning " +
			"ignore-unused",
		"ignore \"stale-selection\" {\nreason = \"a\"\nexpires = \"2020-01-01\"\n}": "error stale-selection, warning " +
			"ignore-expired",
	} {
		all := staleRoots()
		all[".lockaudit.hcl"] = settings
		r := reportOf(t, all)
		var got []string
		for _, f := range r.Findings {
			if f.Severity != report.Note {
				got = append(got, fmt.Sprint(f.Severity, " ", f.Rule))
			}
		}
		if strings.Join(got, ", ") != want || r.Roots[0].Verdict != report.Fail {
			t.Errorf("with %s: %s, and %v", settings, r.Roots[0].Verdict, got)
		}
	}
}

func TestAnUnusedCommentIsBlamedToTheEndOfItsLine(t *testing.T) {
	const comment = "# lockaudit:ignore lock-missing why"
	all := staleRoots()
	all["main.tf"] = "  " + comment + "\r\n" + all["main.tf"]
	want := report.Location{File: "main.tf", Line: 1, Column: 3, EndLine: 1, EndColumn: 3 + len(comment)}
	if found := ofRule(reportOf(t, all).Findings, "ignore-unused"); len(found) != 1 || found[0].Location != want {
		t.Errorf("%+v", found)
	}
}

func TestALimitInALibraryIsInTheReport(t *testing.T) {
	huge := "locals { a = " + strings.Repeat("1", 300_000) + " }"
	r := reportOf(t, files{"modules/a/main.tf": huge, "modules/b/main.tf": call("a", "acme/a/null")})
	if len(r.Libraries) != 2 || len(r.LibraryGaps) != 1 || r.LibraryGaps[0].Location.File != "modules/a/main.tf" {
		t.Errorf("%d libraries, with the gaps %+v", len(r.Libraries), r.LibraryGaps)
	}
}

func TestAFindingListsTheValuesOfAllItsRoots(t *testing.T) {
	all := staleRoots()
	all[lockfile.Name] = locked("null", "3.0.0", `hashes = ["h1:a"]`)
	const want = "hashicorp/null is locked at 3.0.0, 3.1.0, which ~> 3.2 excludes"
	if got := reportOf(t, all).Findings[0].Message; got != want {
		t.Errorf("got %q", got)
	}
}

func TestACommentOnACallIgnoresWhatItLeadsToInThatRootAlone(t *testing.T) {
	all := staleRoots()
	all["dev/main.tf"] = "# lockaudit:ignore stale-selection frozen\n" + all["dev/main.tf"]
	r := reportOf(t, all)
	open := ofRule(r.Findings, "stale-selection")
	if len(open) != 1 || !slices.Equal(open[0].Roots, []string{"."}) {
		t.Errorf("open: %+v", open)
	}
	if len(r.Suppressed) != 1 || !slices.Equal(r.Suppressed[0].Roots, []string{"dev"}) {
		t.Errorf("suppressed: %+v", r.Suppressed)
	}
}
