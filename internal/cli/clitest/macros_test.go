package clitest

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestExpand(t *testing.T) {
	const requires = "terraform { required_providers { "
	for text, want := range map[string]string{
		"@backend s3":                    `terraform { backend "s3" {} }`,
		`@call a "x/y/z"; version = "1"`: `module "a" { source = "x/y/z" version = "1" }`,
		"@need acme/a ~> 3.2":            requires + `a = { source = "acme/a", version = "~> 3.2" } } }`,
		"@need @other/acme/a":            requires + `a = { source = "registry.terraform.io/acme/a" } } }`,
		`@need a := "1.0"`:               requires + `a = "1.0" } }`,
		"# @need stays":                  "# @need stays",
	} {
		if got := strings.Join(strings.Fields(Expand(t, text, lockfile.OpenTofu)), " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestALockMacroHasTheHashesThatTheRegistryServes(t *testing.T) {
	src := Expand(t, "@lock hashicorp/null 3.2.1 h1@darwin_arm64 zh@linux_amd64\n", lockfile.Terraform)
	file, faults := lockfile.Parse(lockfile.Name, []byte(src))
	if len(faults) > 0 || len(file.Entries) != 1 {
		t.Fatalf("%v in\n%s", faults, src)
	}
	release := registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}
	want := []lockfile.Hash{release.Package("darwin_arm64").H1(), release.Package("linux_amd64").ZH()}
	if got := file.Entries[0].Hashes; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
