package parity

import "testing"

func TestMishapsAreToldFromRefusals(t *testing.T) {
	for words, want := range map[string]bool{
		"Could not retrieve the list of available versions for provider\nhashicorp/tls: locked provider does " +
			"not match": false,
		"Error: Invalid value\n\n  on main.tf line 2:\n   2:   note = \"connection refused\"": false,
		"could not connect to example.com: remote error:\ntls: handshake failure":             true,
		"Get \"https://example.com/\": dial tcp 127.0.0.1:1: connect: connection\nrefused":    true,
	} {
		if got := mishap(words); (got != "") != want {
			t.Errorf("%q gives %q", words, got)
		}
	}
}
