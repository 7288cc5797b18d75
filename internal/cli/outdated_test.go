package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestOutdatedListsWhatIsBehindAndItsCommandsEndThat(t *testing.T) {
	t.Parallel()
	s := newMovingSite(t)
	s.publishRepository()
	s.write(".terraform-version", "1.9.8")
	for i := range 60 {
		s.root(fmt.Sprint("r", i), "acme/cloud ~> 1.0; acme/keys")
		s.write(fmt.Sprint("r", i, "/", lockfile.Name),
			"@lock acme/keys 2.0.0\n@lock acme/cloud "+[]string{"1.0.0", "1.2.0"}[i%2])
	}
	s.write("r0/calls.tf", `@call a "acme/name/null"; version = "0.1.0"`+"\n"+`@call b "`+gitNet+`?ref=v1.0.0"`)
	var result dependency.Outdated
	must(t, json.Unmarshal([]byte(s.expect(ExitClean, "outdated", "--format=json")), &result))
	var rows []string
	for _, d := range result.Dependencies {
		rows = append(rows, fmt.Sprintln(d.Kind, d.Address, d.Current, d.Allowed, d.Newest, len(d.Roots)))
	}
	want := []string{
		"provider registry.terraform.io/acme/cloud [1.0.0 1.2.0] 1.2.0 2.3.1 60\n",
		"engine terraform [1.9.8] 1.10.2 1.10.2 60\n",
		"module registry.terraform.io/acme/name/null [0.1.0] 0.1.0 0.2.0 1\n",
		"module git.example.com/net [v1.0.0] v1.0.0 v2.1.0 1\n",
	}
	if !slices.Equal(rows, want) || s.downloads() > 0 {
		t.Errorf("a package was downloaded, or the rows are %q", rows)
	}
	if table := s.expect(ExitClean, "outdated"); strings.Count(table, "\n") > 10 {
		t.Errorf("the table is long:\n%s", table)
	}
	for _, d := range result.Dependencies {
		s.expect(ExitClean, strings.Fields(d.Command)[1:]...)
	}
	s.shows(s.expect(ExitClean, "outdated"), "5 dependencies: 0 behind, 5 up to date.")

	s.write("r0/branch.tf", `@call c "`+gitNet+`?ref=main"`)
	s.shows(s.expect(ExitClean, "outdated"), "not checked: a call to git.example.com/net is on a branch")

	s.registry.Inject("acme/keys", registrytest.Reply(401, ""))
	s.shows(s.expect(ExitIncomplete, "outdated"), "not checked", "wants credentials")
}
