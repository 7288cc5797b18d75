package cli

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestWhyEngineOnlineLooksAtTheWholeGraph(t *testing.T) {
	t.Parallel()
	lists := map[string]string{
		"HashiCorp's": `{"name": "terraform", "versions": {"1.4.7": {}, "1.5.0-rc1": {}, "1.5.0": {"builds": []}, ` +
			`"1.9.8": {}, "1.9.9+ent": {}, "1.10.0": {}, "1.11.0-beta1": {}}}`,
		"OpenTofu's": `{"versions": [{"id": "1.10.0"}, {"id": "1.9.8"}, {"id": "1.5.0"}, {"id": "1.4.7"}]}`,
		"GitHub's": `[{"id": 4, "tag_name": "v1.10.0"}, {"id": 3, "tag_name": "v1.9.8"}, {"id": 2, "tag_name": ` +
			`"v1.5.0"}, {"id": 1, "tag_name": "v1.4.7"}]`,
	}
	for name, list := range lists {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.setenv("LOCKAUDIT_TERRAFORM_RELEASES_URL=" + s.registry.Serve("/releases", []byte(list)))
			s.registry.PublishModule("acme/net/aws", "1.0.0",
				map[string]string{"main.tf": `terraform { required_version = "< 1.10" }`})
			s.write("main.tf",
				"terraform { required_version = \">= 1.5\" }\n@call net \"acme/net/aws\"; version = \"1.0.0\"")
			s.write(lockfile.Name, "")
			why := []string{"why", "engine", "--online", "--engine-version=1.9.8"}
			s.shows(s.expect(ExitClean, why...), "min-required 1.5.0", "latest-allowed 1.9.8", "newest 1.10.0")

			s.registry.Inject("releases", registrytest.Reply(404, ""))
			s.shows(s.expect(ExitIncomplete, why...), ">= 1.5.0, < 1.10.0", "LOCKAUDIT_TERRAFORM_RELEASES_URL")
		})
	}
}

func TestWhyProviderOnline(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("main.tf", "@need hashicorp/random < 3.6")
	s.write(lockfile.Name, "@lock hashicorp/random 3.5.1")
	s.shows(s.expect(ExitClean, "why", "random", "--online"), "init -upgrade 3.5.1", "newest 3.6.0")
	if s.downloads() > 0 {
		t.Error("a package was downloaded")
	}
}

func TestExplainOnline(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	explain := func(want Status, constraint, provider string) string {
		return s.expect(want, "explain", constraint, "--online", "--provider", provider)
	}
	s.shows(explain(ExitClean, ">= 3.0", "hashicorp/null"), "admits 2 of the 3 published versions", "3.1.0, 3.2.1",
		"would select 3.2.1")
	s.shows(explain(ExitClean, "4.0.0-beta1", "null"), "would select 4.0.0-beta1")
	s.shows(explain(ExitFound, "~> 9.0", "hashicorp/null"), "admits 0 of the 3")
	s.shows(explain(ExitCannotRun, ">= 1", "acme/none"), "has no such provider")
	s.registry.Inject("", registrytest.Reply(401, ""))
	s.shows(explain(ExitIncomplete, ">= 1", "hashicorp/null"), ">= 1.0.0", "wants credentials")
	s.shows(s.expect(ExitCannotRun, "explain", ">= 1", "--provider=null"), "go together")
}

func TestTreeOnlineSaysWhatFailed(t *testing.T) {
	t.Parallel()
	s := newFaultSite(t)
	s.registry.Inject("", registrytest.Reply(401, ""))
	got := s.lockaudit("tree", "--online")
	if got.status != ExitIncomplete || strings.Count(got.stderr, "wants credentials") != 1 {
		t.Errorf("got %+v", got)
	}
}
