package parity

import (
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/report"
)

func TestEnvironmentErrorsAreToldFromErrorsOfTheRoot(t *testing.T) {
	for words, want := range map[string]bool{
		"Could not retrieve the list of available versions for provider\nhashicorp/tls: locked provider does " +
			"not match": false,
		"Error: Invalid value\n\n  on main.tf line 2:\n   2:   note = \"connection refused\"": false,
		"could not connect to example.com: remote error:\ntls: handshake failure":             true,
		"Get \"https://example.com/\": dial tcp 127.0.0.1:1: connect: connection\nrefused":    true,
	} {
		if got := findEnvironmentError(words); (got != "") != want {
			t.Errorf("%q gives %q", words, got)
		}
	}
}

func TestCleanOutput(t *testing.T) {
	for output, want := range map[string]string{
		"Initializing...\n\nError: one\n\n\n\nError: two\n": "Error: one\n\nError: two",
		"no error at all\n":                            "no error at all",
		"Error: in /scratch/tree/repo/main.tf":         "Error: in /repo/main.tf",
		`Error: "https://me:secret@example.com/a.git"`: `Error: "https://***@example.com/a.git"`,
	} {
		if got := cleanOutput(output, "/scratch/tree"); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestWithoutSummary(t *testing.T) {
	for output, want := range map[string]string{
		"Error: no lock\nerror occurred:\n\n* Failed to execute":       "Error: no lock",
		"x\nError: no lock\n2 errors occurred:\n\n* Failed to execute": "x\nError: no lock",
		"error occurred:\n\n* Terragrunt's own":                        "error occurred:\n\n* Terragrunt's own",
	} {
		if got := withoutSummary(output); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestHideOutput(t *testing.T) {
	refused := &facts.Observation{Verdict: report.Fail, Output: "Error: secret"}
	unfinished := undecided(report.Pass, &report.Gap{Kind: report.LookupFailed, Reason: "secret: no such host"})
	notRun := undecided(report.Pass, &report.Gap{Kind: report.NotRun, Reason: "it was not run"})
	for _, o := range []*facts.Observation{refused, unfinished, notRun} {
		hideOutput(o)
	}
	const hidden = "its words are not shown, since the root reads private text: run init to see them"
	got := []string{refused.Output, unfinished.Gap.Reason, notRun.Gap.Reason}
	if want := []string{hidden, "init was not finished, and " + hidden, "it was not run"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
