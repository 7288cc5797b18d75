package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

const netSource = "tfr://" + registrytest.Private + "/acme/net/aws"

// unit writes a unit with a source, and with a lock if it is given one.
func (s *site) unit(dir, source, more, lock string) {
	s.write(dir+"/terragrunt.hcl", fmt.Sprintf("terraform {\n  source = %q\n}\n%s\n", source, more))
	if lock != "" {
		s.write(dir+"/"+lockfile.Name, lock)
	}
}

func generating(name, ifExists, contents string) string {
	return fmt.Sprintf("generate %q {\n  path = %[1]q\n  if_exists = %q\n  contents = <<EOF\n%s\nEOF\n}",
		name, ifExists, contents)
}

// remoteUnits writes units that each do something else to one remote module, and returns what they come to.
func (s *site) remoteUnits() map[string]string {
	net := map[string]string{
		"versions.tf":   needBlock("hashicorp/null ~> 3.2"),
		"main.tf":       "resource \"null_resource\" \"a\" {}\nmodule \"inner\" {\n  source = \"./inner\"\n}\n",
		"inner/main.tf": `resource "random_id" "a" {}`,
	}
	s.registry.PublishModule("acme/net/aws", "1.0.0", net)
	for name, content := range net {
		s.write(".catalog/net/"+name, content)
	}
	s.write(".gitignore", ".catalog\n")
	s.sh("git init -q . && cd .catalog && git init -q && git add . && git -c user.name=a -c user.email=a@example.com " +
		"commit -qm a && git tag v1.0.0")

	const current, old = "@lock hashicorp/null 3.2.1\n@lock hashicorp/random 3.6.0", "@lock hashicorp/null 3.1.0\n" +
		"@lock hashicorp/random 3.6.0"
	pinned, pin := netSource+"?version=1.0.0", "@need hashicorp/null 3.1.0"
	s.unit("plain", pinned, "", current)
	s.unit("stale", pinned, "", old)
	s.unit("replaced", pinned, generating("versions.tf", "overwrite", pin), old)
	s.unit("emptied", pinned, generating("versions.tf", "overwrite", ""), old)
	s.unit("skipped", pinned, generating("versions.tf", "skip", pin), current)
	s.unit("refused", pinned, generating("versions.tf", "overwrite_terragrunt", pin), old)
	s.unit("overridden", pinned, "", old)
	s.write("overridden/a_override.tf", pin+"\nresource \"null_resource\" \"a\" {}")
	s.unit("git", "git::file://"+s.dir+"/.catalog//net?ref=v1.0.0", "", current)
	s.unit("near", "git::../.catalog//net?ref=v1.0.0", "", current+"\n@lock hashicorp/tls 4.1.0")
	return map[string]string{
		"plain": "pass", "stale": "fail stale-selection", "replaced": "pass", "emptied": "pass", "skipped": "pass",
		"refused": "fail invalid-config", "overridden": "pass", "git": "pass", "near": "fail lock-entry-unused",
	}
}

// judges demands each root's verdict, errors and warnings.
func (s *site) judges(want map[string]string, args ...string) *report.Report {
	s.Helper()
	result := s.audit(args...)
	if len(result.Roots) != len(want) {
		s.Errorf("%v: %d roots, want %d", args, len(result.Roots), len(want))
	}
	for _, root := range result.Roots {
		if got := strings.Join(outcomeOf(root, result.Findings), " "); got != want[root.Path] {
			s.Errorf("%v: %s: got %s, want %s\n%+v", args, root.Path, got, want[root.Path], root.Gaps)
		}
	}
	return result
}

func TestUnitsWithRemoteSources(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want := s.remoteUnits()
	for _, root := range s.audit().Roots {
		if root.Verdict != report.Unknown {
			t.Errorf("%s is %s before its source is seen", root.Path, root.Verdict)
		}
	}
	for _, f := range s.judges(want, "--online").Findings {
		if f.Rule == "stale-selection" && (f.Location.String() != "stale/terragrunt.hcl:2" ||
			f.Related[0].Location.File != "private.example.com/acme/net/aws@1.0.0/versions.tf") {
			t.Errorf("got %+v", f)
		}
	}

	s.expect(ExitFound, "lock-modules", "--engine=terraform") // one unit is refused
	if lock := s.read(".lockaudit.modules.hcl"); strings.Contains(lock, "git::../") ||
		!strings.Contains(lock, `"git::.catalog//net?ref=v1.0.0"`) {
		t.Errorf("a repository beside the unit must have one name on every machine:\n%s", lock)
	}
	s.registry.ForgetRequests()
	s.judges(want)
	if requests := s.registry.Requests("."); len(requests) > 0 {
		t.Errorf("offline, it asked for %v", requests)
	}

	s.registry.PublishModule("acme/net/aws", "1.0.0",
		map[string]string{"main.tf": needBlock("hashicorp/null; hashicorp/random")})
	s.judges(map[string]string{"plain": "pass module-changed"}, "--online", "plain")
}

func TestUnitsAndCallsShareAModule(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/net/aws", "1.0.0",
		map[string]string{"versions.tf": needBlock("hashicorp/null ~> 3.2")})
	s.unit("unit", netSource+"?version=1.0.0", generating("versions.tf", "overwrite", "@need hashicorp/null 3.1.0"),
		"@lock hashicorp/null 3.1.0")
	s.write("root/main.tf", `@call net "private.example.com/acme/net/aws"; version = "1.0.0"`)
	s.write("root/"+lockfile.Name, "@lock hashicorp/null 3.1.0")
	s.expect(ExitClean, "lock-modules")
	s.judges(map[string]string{"unit": "pass", "root": "fail stale-selection"})
}

func TestUnitsOverrideACallInTheirSource(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/dns/aws", "1.0.0", map[string]string{"main.tf": `provider "null" {}`})
	s.registry.PublishModule("acme/dns/aws", "2.0.0", map[string]string{"main.tf": `provider "tls" {}`})
	s.registry.PublishModule("acme/net/aws", "1.0.0",
		map[string]string{"main.tf": expand(t, `@call dns "acme/dns/aws"; version = "1.0.0"`, lockfile.Terraform)})
	s.unit("unit", netSource+"?version=1.0.0",
		generating("a_override.tf", "error", `module "dns" { version = ">= 2.0" }`), "@lock hashicorp/tls 4.1.0")
	if at := s.judges(map[string]string{"unit": "pass module-unlocked"},
		"--online").Findings[0].Location.String(); at != "unit/terragrunt.hcl:8" {
		t.Errorf("blamed on %s", at)
	}
	s.expect(ExitClean, "lock-modules")
	s.judges(map[string]string{"unit": "pass"})
}

func TestUnitsTakeTheLockOfARemoteSource(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	lock := expand(t, "@lock hashicorp/null 3.1.0", lockfile.Terraform)
	s.registry.PublishModule("acme/net/aws", "1.0.0",
		map[string]string{"main.tf": `provider "null" {}`, lockfile.Name: lock})
	s.unit("same", netSource+"?version=1.0.0", "", "")
	s.unit("more", netSource+"?version=1.0.0", generating("a.tf", "error", `provider "tls" {}`), "")
	s.judges(map[string]string{"same": "pass", "more": "fail provider-not-locked"}, "--online")
	s.expect(ExitClean, "lock-modules")
	s.judges(map[string]string{"same": "unknown", "more": "unknown"})

	s.sh("rm .lockaudit.modules.hcl")
	s.expect(ExitClean, "fix")
	s.judges(map[string]string{"same": "pass", "more": "pass"}, "--online")
	if !strings.Contains(s.lock("more"), `"3.1.0"`) {
		t.Errorf("fix moved a version that the source had locked:\n%s", s.lock("more"))
	}
}

func TestRealTerragruntFillsItsCache(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		want := s.remoteUnits()
		s.registry.PublishModule("acme/dns/aws", "1.0.0", map[string]string{"main.tf": `provider "tls" {}`})
		s.unit("caller", "../caller-code", "", "@lock hashicorp/tls 4.1.0")
		s.write("caller-code/main.tf", `@call dns "acme/dns/aws"; version = "1.0.0"`)
		want["caller"] = "pass"
		for unit, outcome := range want {
			if observed, output := s.observeUnit(unit); !strings.HasPrefix(outcome, string(observed)) {
				t.Errorf("%s: predicted %s, observed %s\n%s", unit, outcome, observed, output)
			}
		}
		s.judges(want)

		s.expect(ExitClean, "snapshot", "--label=a", "--output=a.json", "git", "caller")
		s.shows(s.read("a.json"), `"call": "terraform.source"`, s.sh("git -C .catalog rev-parse HEAD"),
			`"call": "terraform.source.module.dns"`, `"installed": [`)

		// None of these caches shows the source as it is now.
		s.sh("sed -i.old s/1.0.0/1.1.0/ plain/terragrunt.hcl git/terragrunt.hcl")
		s.unit("replaced", netSource+"?version=1.0.0", "", "")
		s.sh("rm overridden/a_override.tf")
		s.judges(map[string]string{
			"plain": "unknown", "git": "unknown", "replaced": "unknown", "overridden": "unknown",
		}, "plain", "git", "replaced", "overridden")
	})
}

// unitsUnderAParent writes units whose versions come from one generate block.
func (s *site) unitsUnderAParent(dirs ...string) {
	s.sh("git init -q")
	s.write("live/root.hcl", "locals {\n  pin = trimspace(file(\"pin.txt\"))\n}\n"+
		generating("versions.tf", "overwrite", "@need hashicorp/null ${local.pin}"))
	s.write("live/pin.txt", "3.2.1")
	s.write("modules/app/main.tf", "terraform {\n  backend \"local\" {}\n}\nresource \"random_id\" \"a\" {}")
	for _, dir := range dirs {
		s.unit(dir, "../../modules//app", `include { path = find_in_parent_folders("root.hcl") }`,
			"@lock hashicorp/null 3.1.0\n@lock hashicorp/random 3.6.0")
	}
}

func TestCommandsOnUnits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.unitsUnderAParent("live/a", "live/b")
	s.write("other/terragrunt.hcl", `terraform_binary = "/opt/bin/tofu"`)
	s.write("other/main.tf", "")

	errors := slices.DeleteFunc(s.audit().Findings, func(f report.Finding) bool { return f.Severity == report.Note })
	if len(errors) != 1 || errors[0].Location.String() != "live/root.hcl:10" ||
		!slices.Equal(errors[0].Roots, []string{"live/a", "live/b"}) {
		t.Errorf("one line must be one finding: %+v", errors)
	}
	both := map[string]string{"live/a": "fail stale-selection", "live/b": "fail stale-selection"}
	for _, file := range []string{"live/root.hcl", "live/pin.txt", "modules/app/main.tf", "modules/app"} {
		s.judges(both, file)
	}
	s.shows(s.expect(ExitClean, "other", "--format=json"), `"engine": "tofu"`)
	s.shows(s.expect(ExitClean, "why", "null"), "live/root.hcl:10")
	s.shows(s.expect(ExitClean, "tree", "live/a"), "needs hashicorp/null 3.2.1", "terraform.source ../../modules//app",
		"needs hashicorp/random")
	s.shows(s.expect(ExitClean, "list"), "hashicorp/null")

	s.expect(ExitClean, "fix")
	s.judges(map[string]string{"live/a": "pass", "live/b": "pass"}, "live")

	s.sh("git add . && git -c user.name=a -c user.email=a@example.com commit -qm a && echo 3.1.0 > live/pin.txt")
	s.shows(s.expect(ExitFound, "--base=HEAD"), "stale-selection")
	s.sh("git -c user.name=a -c user.email=a@example.com commit -qam b && echo >> live/root.hcl")
	s.expect(ExitClean, "--base=HEAD")
}

func TestRealTerragruntTakesTheRemedies(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.unitsUnderAParent("live/pasted", "live/fixed")
		remedy := s.audit("live/pasted").Findings[0].Remedy
		s.sh(`PATH="$(dirname "$ENGINE"):$PATH"; ` + remedy[strings.LastIndex(remedy, "\n")+1:])
		s.expect(ExitClean, "fix", "live/fixed")
		for _, root := range s.judges(map[string]string{"live/pasted": "pass", "live/fixed": "pass"}).Roots {
			if observed, output := s.observeUnit(root.Path); observed != report.Pass {
				t.Errorf("%s: %s", root.Path, output)
			}
		}
	})
}

func TestFixMendsTheTemplateOfAStack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.unitsUnderAParent("catalog/app")
	s.unit("catalog/app", "../../../modules//app", `include { path = "../../root.hcl" }`, "")
	s.write("live/terragrunt.stack.hcl", "unit \"a\" {\n  source = \"../catalog/app\"\n  path = \"a\"\n}")
	const unit = "live/.terragrunt-stack/a"
	for _, given := range []string{
		".", unit, "catalog/app", "catalog/app/terragrunt.hcl", "live/terragrunt.stack.hcl",
	} {
		s.judges(map[string]string{unit: "fail stale-selection"}, given)
	}
	s.shows(s.expect(ExitFound), "lockaudit fix "+unit)
	s.expect(ExitClean, "fix", unit)
	s.judges(map[string]string{unit: "pass"})
	s.shows(s.lock("catalog/app"), `"3.2.1"`)

	s.sh("echo 3.1.0 > live/pin.txt && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a && " +
		"echo >> live/root.hcl")
	s.expect(ExitClean, "--base=HEAD") // the unit was there, and stale, before
}

func TestInputsReachAComputedSource(t *testing.T) {
	t.Parallel()
	s := newSiteFor(t, realEngine{engineRelease: engineRelease{lockfile.OpenTofu, "1.11.5"}})
	s.write("modules/app/main.tf", "variable \"kind\" {\n  default = \"none\"\n}\n@call a \"./${var.kind}\"")
	s.write("modules/app/tls/main.tf", `provider "tls" {}`)
	s.unit("known", "../modules/app", `inputs = { kind = "tls", other = get_env("A") }`, "@lock hashicorp/tls 4.1.0")
	s.unit("hidden", "../modules/app", `inputs = { kind = get_env("A") }`, "@lock hashicorp/tls 4.1.0")
	s.unit("default", "../modules/app", "", "@lock hashicorp/tls 4.1.0")
	s.judges(map[string]string{"known": "pass", "hidden": "unknown", "default": "fail module-not-found"})
}
