package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

// No Stack is run here: only HCP Terraform runs them.

func stackRequires(version string) string {
	return fmt.Sprintf("required_providers {\n  null = { source = \"hashicorp/null\", version = %q }\n}\n", version)
}

// stack writes a Terraform Stack with one component, whose module also names a provider that the Stack does not
// require.
func (s *site) stack(dir, components, lock string) {
	s.write(dir+"/main.tfcomponent.hcl", components+"component \"net\" {\n  source = \"./net\"\n}\n")
	s.write(dir+"/net/main.tf", "@need hashicorp/null >= 3.0; hashicorp/tls")
	if lock != "" {
		s.write(dir+"/"+lockfile.Name, lock)
	}
}

func TestStacks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const current, old = "@lock hashicorp/null 3.2.1", "@lock hashicorp/null 3.1.0"
	s.stack("current", stackRequires("~> 3.2"), current)
	s.stack("stale", stackRequires("~> 3.2"), old)
	s.stack("unlocked", stackRequires("~> 3.2"), "")
	s.stack("other", stackRequires("~> 3.2"), "@lock hashicorp/random 3.6.0")
	s.stack("no-version", stackRequires(""), current)
	s.stack("no-module", stackRequires("~> 3.2")+`component "gone" { source = "./gone" }`+"\n", current)
	s.stack("remote-module", stackRequires("~> 3.2")+
		`component "far" { source = "git::https://example.com/a.git?ref=v1.0.0" }`+"\n", current)
	s.stack("remote-stack", stackRequires("~> 3.2")+`stack "far" { source = "app.terraform.io/acme/far" }`+"\n",
		current)
	s.stack("removed-component",
		stackRequires("~> 3.2")+"removed {\nfrom = stack.a[each.key].component.b\nsource = \"./old\"\n}\n", current)
	s.write("removed-component/old/main.tf", `output "a" {}`) // it is read only if it is taken for a module
	s.stack("removed-stack", stackRequires("~> 3.2")+"removed {\nfrom = stack.a\nsource = \"./\"\n}\n", current)
	s.write("outer/main.tfcomponent.hcl", `stack "inner" { source = "./inner" }`)
	s.write("outer/"+lockfile.Name, old)
	s.stack("outer/inner", stackRequires("~> 3.2"), "")
	s.write("beta/main.tfstack.hcl", stackRequires("~> 3.2"))
	s.write("beta/"+lockfile.Name, old)
	s.judges(map[string]string{
		"current":           "pass",
		"stale":             "fail stale-selection",
		"unlocked":          "fail lock-missing",
		"other":             "fail provider-not-locked",
		"no-version":        "fail invalid-config",
		"no-module":         "fail module-not-found",
		"remote-module":     "pass",
		"remote-stack":      "unknown",
		"outer":             "fail stale-selection",
		"beta":              "fail stale-selection",
		"removed-component": "fail invalid-config",
		"removed-stack":     "pass",
	})
}

func TestFixMendsAStackAndRemovesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.stack("stale", stackRequires("~> 3.2"), "@lock hashicorp/null 3.1.0\n@lock hashicorp/random 3.6.0")
	s.stack("unlocked", stackRequires("~> 3.2"), "")
	s.stack("healthy", stackRequires("~> 3.1"), "@lock hashicorp/null 3.1.0")
	healthy := s.lock("healthy")
	s.expect(ExitClean, "fix")
	s.judges(map[string]string{"stale": "pass", "unlocked": "pass", "healthy": "pass"}, "--online")
	if s.lock("healthy") != healthy {
		t.Errorf("a lock with nothing to mend became\n%s", s.lock("healthy"))
	}
	s.shows(s.expect(ExitClean, "fix", "--upgrade=null", "healthy"), "from 3.1.0 to 3.2.1")
	if lock := s.lock("stale"); !strings.Contains(lock, "hashicorp/random") || strings.Contains(lock, "hashicorp/tls") {
		t.Errorf("got\n%s", lock)
	}
}

func TestLockModulesKeepsTheRecordsOfAStack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": needBlock("hashicorp/null")})
	s.stack("stack", stackRequires("~> 3.2")+
		"component \"far\" {\n  source = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n", "@lock hashicorp/null 3.2.1")
	s.expect(ExitClean, "lock-modules")
	s.write("root/main.tf", "terraform {\n  backend \"local\" {}\n}")
	s.expect(ExitClean, "lock-modules")
	s.shows(s.read(".lockaudit.modules.hcl"), `acme/net/aws" "~> 1.0"`)
}

func TestFixRemovesNothingFromARootThatIsAlsoAStack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.stack("both", stackRequires("~> 3.2"), "@lock hashicorp/null 3.2.1")
	s.write("both/main.tf", "terraform {\n  backend \"local\" {}\n}")
	s.shows(s.expect(ExitFound, "fix"), "not safe to remove hashicorp/null", "also a Terraform Stack")
}
