package clitest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/report"
)

// Result is a finished run of lockaudit.
type Result struct {
	Status         cli.Status
	Stdout, Stderr string
}

// Report decodes the output of an audit with --format=json.
func (r Result) Report(t testing.TB) *report.Report {
	t.Helper()
	result := new(report.Report)
	if err := json.Unmarshal([]byte(r.Stdout), result); err != nil {
		t.Fatalf("%v: %v\n%s", r.Status, err, r.Stderr)
	}
	return result
}

// RunInProcess runs lockaudit in the test's own process and environment, so it suits only a run that stays offline.
func RunInProcess(t testing.TB, args ...string) Result {
	var stdout, stderr bytes.Buffer
	status := cli.Run(t.Context(), args, &stdout, &stderr)
	return Result{status, stdout.String(), stderr.String()}
}

// Predict audits one root offline, for a release.
func Predict(t testing.TB, dir string, r Release, flags ...string) *report.Report {
	t.Helper()
	return RunInProcess(t, slices.Concat([]string{"--format=json", "--root", dir}, r.Flags(), flags)...).Report(t)
}

// Outcome sums up the report of one root: its verdict unless that is fail, then the rules of the errors and warnings.
func Outcome(result *report.Report) []string {
	return slices.Compact(OutcomeWith(result, func(f report.Finding) string { return f.Rule }))
}

// OutcomeWith is [Outcome] with another word for each finding, and with repeated words kept.
func OutcomeWith(result *report.Report, word func(report.Finding) string) (words []string) {
	if verdict := result.Roots[0].Verdict; verdict != report.Fail {
		words = append(words, string(verdict))
	}
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			words = append(words, word(f))
		}
	}
	return words
}

// CheckOutcome demands an [Outcome], with spaces between its words.
func CheckOutcome(t testing.TB, result *report.Report, want string) {
	t.Helper()
	if got := strings.Join(Outcome(result), " "); got != want {
		t.Fatalf("got %q, want %q\n%+v\n%+v", got, want, result.Findings, result.Roots[0].Gaps)
	}
}

// RootOutcome sums up one root among others: its verdict, then the rules of its errors and warnings.
func RootOutcome(root report.Root, findings []report.Finding) []string {
	words := []string{string(root.Verdict)}
	for _, f := range findings {
		if f.Severity != report.Note && slices.Contains(f.Roots, root.Path) {
			words = append(words, f.Rule)
		}
	}
	return slices.Compact(words)
}

// Findings returns a line for each error and warning: its rule, then its roots and libraries.
func Findings(result *report.Report) (lines []string) {
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			lines = append(lines, strings.Join(slices.Concat([]string{f.Rule}, f.Roots, f.Libraries), " "))
		}
	}
	return lines
}
