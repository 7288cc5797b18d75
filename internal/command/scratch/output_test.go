package scratch

import (
	"testing"
)

func TestEnvironmentErrorsAreToldFromErrorsOfTheRoot(t *testing.T) {
	for words, want := range map[string]bool{
		"Could not retrieve the list of available versions for provider\nhashicorp/tls: locked provider does " +
			"not match": false,
		"Error: Invalid value\n\n  on main.tf line 2:\n   2:   note = \"connection refused\"": false,
		"could not connect to example.com: remote error:\ntls: handshake failure":             true,
		"Get \"https://example.com/\": dial tcp 127.0.0.1:1: connect: connection\nrefused":    true,
	} {
		if got := FindEnvironmentError(words); (got != "") != want {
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
		if got := CleanOutput(output, "/scratch/tree"); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}
