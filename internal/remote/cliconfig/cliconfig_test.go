package cliconfig

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

// The tests with real engines compare the meaning of a file with what Terraform and OpenTofu do.
// This test checks that no file crashes the reader, or has its token quoted in an error.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`credentials "a.example" { token = "SECRET" } host "b" { services = { "login.v1" = { ports = [1, 2] } } }`,
		`credentials "a.example" { token = SECRET }`,
		`credentials "a.example" { token = "SECRET }`,
		`{"credentials": {"a": {"token": "SECRET"}}, "host": {"b": null}, "credentials_helper": {"c": null}}`,
		`{"provider_installation": [{"direct": [{"exclude": ["*"]}], "network_mirror": null}]}`,
		`provider_installation = 1`, `provider_installation { direct = [] }`, `provider_installation "x" {}`, "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		c := newConfig(lockfile.Terraform)
		err := c.read([]byte(src), "")
		if err != nil && strings.Contains(err.Error(), "SECRET") &&
			!strings.HasPrefix(err.Error(), "provider_installation") {
			t.Error(err)
		}
	})
}
