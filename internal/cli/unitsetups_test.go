package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/report"
)

// unitsByEnvironment writes units that each use the variable PASSED in another way.
func (s *site) unitsByEnvironment() {
	const lock = "@lock hashicorp/null 3.2.1"
	s.sh("git init -q .")
	s.write("modules/old/main.tf", "@need hashicorp/null 3.1.0")
	s.write("modules/new/main.tf", "@need hashicorp/null ~> 3.2")
	s.write("old.hcl", `terraform { source = "../modules/old" }`)
	for dir, source := range map[string]string{
		"folder":    `"../modules//${get_env("PASSED")}"`,
		"detour":    `"../modules//${get_env("OTHER")}/../${get_env("PASSED")}?a=${get_env("OTHER")}"`,
		"condition": `upper(get_env("PASSED")) == "OLD" ? "../modules/old" : "../modules/new"`,
		"key":       `{ old = "../modules/old" }[get_env("PASSED")]`,
		"lookup":    `lookup({ old = "../modules/old" }, get_env("PASSED"), "../modules/new")`,
		"file":      `read_terragrunt_config("../${get_env("PASSED")}.hcl").terraform.source`,
		"ref":       `"git::file:///none.git?ref=${base64encode(get_env("PASSED"))}"`,
		"registry":  `"` + netSource + `?version=${get_env("PASSED")}"`,
		"outside":   `"/${get_env("PASSED")}"`,
		"twice":     `{ for a in [1, 2] : get_env("PASSED") => a }.a`,
	} {
		s.write(dir+"/terragrunt.hcl", "terraform {\n  source = "+source+"\n}")
		s.write(dir+"/.terraform.lock.hcl", lock)
	}
	s.write("include/terragrunt.hcl", `include { path = "../${get_env("PASSED")}.hcl" }`)
	s.write("include/.terraform.lock.hcl", lock)
	s.unit("pin", "../modules/new",
		generating("a.tf", "overwrite", `provider "null" { version = "${lower(get_env("PASSED"))}" }`), lock)
	s.unit("region", "../modules/new",
		generating("a.tf", "overwrite", `provider "null" { region = "${get_env("PASSED")}" }`), lock)
}

func TestAValueFromTheProcessChoosesAmongTheRepositorysOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.unitsByEnvironment()
	s.setenv("PASSED=old", "OTHER=hunter2")
	const stale = "fail stale-selection"
	s.judges(map[string]string{
		"folder":    stale,
		"detour":    stale,
		"condition": stale,
		"key":       stale,
		"lookup":    stale,
		"file":      stale,
		"include":   stale,
		"region":    "pass",
		"ref":       "unknown",
		"registry":  "unknown",
		"outside":   "unknown",
		"twice":     "unknown",
		"pin":       "unknown",
	}, "--env", "PASSED", "--env", "OTHER")
}

func TestNoAnswerShowsAValueFromTheProcess(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.unitsByEnvironment()
	s.setenv("OTHER=hunter2")
	for _, value := range []string{"old", "Hunter2"} {
		s.setenv("PASSED=" + value)
		for _, command := range []string{
			"check --online --show all", "check --format json", "check --format sarif", "tree", "why null", "list",
			"snapshot",
		} {
			got := s.lockaudit(append(strings.Fields(command), "--env", "PASSED", "--env", "OTHER")...)
			if all := strings.ToLower(got.stdout + got.stderr); got.stdout == "" || strings.Contains(all, "hunter2") ||
				strings.Contains(all, "shvudgvymg") {
				t.Errorf("%s, with %s:\n%s%s", command, value, got.stdout, got.stderr)
			}
		}
	}
}

func TestAGapNamesTheSettingThatClosesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.sh("git init -q .")
	s.write("modules/a/main.tf", "")
	s.write("ci/providers.tf", "")
	s.write("live/root.hcl", generating("providers.tf", "overwrite", `${run_cmd("providers")}`))
	for _, dir := range []string{"live/a", "live/b"} {
		s.write(dir+"/terragrunt.hcl",
			"include {\n  path = \"../root.hcl\"\n}\nterraform {\n  source = "+
				"\"../../modules/${get_env(\"STAGE\")}\"\n}")
	}
	standIn := `root "live/**" { generated = { "providers.tf" = "ci/providers.tf" } }`
	table := s.expect(0)
	for _, advice := range []string{standIn, `env = { STAGE = "VALUE" }`, "--env STAGE=VALUE"} {
		if strings.Count(table, advice) != 1 {
			t.Errorf("want %s once in:\n%s", advice, table)
		}
	}
	s.write(".lockaudit.hcl", standIn)
	s.judges(map[string]string{"live/a": "pass", "live/b": "pass"}, "--env", "STAGE=a")
}

func TestAnEnvironmentLeadsNoSourceOutOfTheRepository(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	outside := t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "main.tf"), []byte("hunter2 {}"), 0o600))
	s.sh("git init -q .")
	s.write("asks/terragrunt.hcl", `terraform { source = get_env("WHERE") }`)
	s.unit("mapped", "git::https://example.com/a.git//.?ref=v1.0.0", "", "")
	s.write(".lockaudit.hcl",
		`env = { WHERE = "`+outside+`", TG_SOURCE_MAP = "git::https://example.com/a.git=`+outside+`" }`)
	s.judges(map[string]string{"asks": "unknown", "mapped": "unknown"})
}

func TestRealTerragruntMapsASourceAsPredicted(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e realEngine) {
		s := newSiteFor(t, e)
		s.sh("git init -q .")
		s.write("modules/old/main.tf", "@need hashicorp/null 3.1.0")
		s.write("modules/new/main.tf", "@need hashicorp/null ~> 3.2")
		s.unit("subdir", "git::file:///none/a.git//old?ref=v1.0.0", "", "@lock hashicorp/null 3.2.1")
		s.unit("whole", "git::file:///none/new.git?ref=v1.0.0", "", "@lock hashicorp/null 3.2.1")
		mapping := "TG_SOURCE_MAP=git::file:///none/a.git=../modules,git::file:///none/new.git=../modules"
		s.setenv(mapping)
		for _, root := range s.judges(map[string]string{"subdir": "fail stale-selection", "whole": "pass"}, "--env",
			mapping).Roots {
			if observed, output := s.observeUnit(root.Path); observed != root.Verdict {
				t.Errorf("%s: predicted %s, observed %s\n%s", root.Path, root.Verdict, observed, output)
			}
		}
	})
}

func TestUnknownCredentialsLeaveASourceKnown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("u/terragrunt.hcl",
		`terraform { source = "git::https://ci:${get_env("TOKEN")}@example.com/a.git?ref=v1.0.0" }`)
	if gaps := s.audit().Roots[0].Gaps; len(gaps) != 1 || gaps[0].Kind != report.RemoteModule ||
		!strings.Contains(gaps[0].Reason, "https://example.com/a.git?ref=v1.0.0") {
		t.Errorf("got %+v", gaps)
	}
}

// Terragrunt 1.0 has neither of these, so they are held against its documentation alone.
func TestUnitsOfTerragrunt11(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const lock = "@lock hashicorp/null 3.2.1"
	s.sh("git init -q .")
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": needBlock("hashicorp/null ~> 3.2")})
	s.registry.PublishModule("acme/net/aws", "2.0.0", map[string]string{"main.tf": needBlock("hashicorp/null 3.1.0")})
	for dir, source := range map[string]string{"constrained": netSource, "both": netSource + "?version=1.0.0"} {
		s.write(dir+"/terragrunt.hcl", "terraform {\n  source = \""+source+"\"\n  version = \"~> 1.0\"\n}")
		s.write(dir+"/.terraform.lock.hcl", lock)
	}
	for _, dir := range []string{"beside", "catalog/app"} {
		s.write(dir+"/terragrunt.hcl", generating("versions.tf", "overwrite", "@need hashicorp/null ~> 3.2"))
		s.write(dir+"/.terraform.lock.hcl", lock)
	}
	s.write("beside/terragrunt.autoinclude.hcl", generating("versions.tf", "overwrite", "@need hashicorp/null 3.1.0"))
	s.write("live/terragrunt.stack.hcl", `
locals {
  pin = "3.1.0"
}
unit "wired" {
  source = "../catalog/app"
  path   = "wired"
  values = { other = unit.pinned.path }
  autoinclude {
    dependency "pinned" {
      config_path = unit.pinned.path
    }
  }
}
unit "pinned" {
  source = "../catalog/app"
  path   = "pinned"
  autoinclude {
`+generating("versions.tf", "overwrite", "@need hashicorp/null ${local.pin}")+`
  }
}`)
	s.judges(map[string]string{
		"constrained": "pass module-unlocked", "both": "fail invalid-config", "beside": "fail stale-selection",
		"live/.terragrunt-stack/wired": "pass", "live/.terragrunt-stack/pinned": "fail stale-selection",
	}, "--online")
}

// Terragrunt 1.0 has this only as an experiment, so it too is held against the documentation of 1.1.
func TestACatalogsSourcesMayStayRelativeToIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const relative = "update_source_with_cas = true"
	s.sh("git init -q .")
	s.write("shop/modules/app/main.tf", "@need hashicorp/null 3.1.0")
	for _, dir := range []string{"shop/parts/app", "shop/parts/unused"} {
		s.write(dir+"/terragrunt.hcl", "terraform {\n  source = \"../..//modules/app\"\n"+relative+"\n}")
	}
	s.write("shop/parts/app/.terraform.lock.hcl", "@lock hashicorp/null 3.2.1")
	for name, more := range map[string]string{"stays": relative, "moves": ""} {
		s.write("shop/stacks/"+name+"/terragrunt.stack.hcl",
			"unit \"app\" {\n  source = \"../..//parts/app\"\n  path = \"app\"\n"+more+"\n}")
		s.write(name+"/terragrunt.stack.hcl",
			"stack \"s\" {\n  source = \"../shop//stacks/"+name+"\"\n  path = \"s\"\n}")
	}
	s.judges(map[string]string{
		"stays/.terragrunt-stack/s/.terragrunt-stack/app": "fail stale-selection",
		"moves/.terragrunt-stack/s/.terragrunt-stack/app": "fail invalid-config",
	})
}

func TestFixKeepsLocksWhereAStackGeneratesItsUnits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write(".gitignore", ".terragrunt-stack")
	s.write("units/app/terragrunt.hcl", "")
	s.write("units/app/main.tf", "@need hashicorp/null ~> 3.2")
	for _, stack := range []string{"kept", "new"} {
		s.write(stack+"/terragrunt.stack.hcl", "unit \"app\" {\n  source = \"../units/app\"\n  path = \"app\"\n}")
	}
	s.write("kept/.terragrunt-stack/app/.terraform.lock.hcl", "@lock hashicorp/null 3.1.0")
	s.sh("git init -q .")
	// A lock that git ignores is left from a run on this machine.
	s.judges(map[string]string{
		"kept/.terragrunt-stack/app": "fail lock-missing", "new/.terragrunt-stack/app": "fail lock-missing",
	})
	s.sh("git add --force kept")
	s.judges(map[string]string{
		"kept/.terragrunt-stack/app": "fail stale-selection", "new/.terragrunt-stack/app": "fail lock-missing",
	})
	s.expect(0, "fix")
	s.sh("git add --force new && test ! -e units/app/.terraform.lock.hcl")
	s.judges(map[string]string{"kept/.terragrunt-stack/app": "pass", "new/.terragrunt-stack/app": "pass"})
}

func TestParityRunsTerragruntOnlyWhenAsked(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e realEngine) {
		s := newSiteFor(t, e)
		const lock = "@lock hashicorp/null 3.2.1"
		ran := filepath.Join(t.TempDir(), "ran")
		s.write("modules/old/main.tf", "@need hashicorp/null 3.1.0")
		s.write("modules/new/main.tf", "@need hashicorp/null ~> 3.2")
		s.unit("writes", "../modules/new",
			`locals { a = run_cmd("touch", "`+ran+`", "${get_repo_root()}/modules/left") }`, lock)
		s.unit("stale", "../modules/old", "", lock)
		s.unit("needs", "../modules/new", `inputs = { a = get_env("NEVER_SET") }`, lock)
		s.write("secret/terragrunt.hcl", `terraform { source = "../${get_env("SECRET")}" }`)
		s.write("differs/terragrunt.hcl", `terraform { source = "../modules/${get_env("AGE", "old")}" }`)
		s.write("differs/.terraform.lock.hcl", lock)
		s.write(".lockaudit.hcl", `root "differs" { env = { AGE = "new" } }`)
		s.write("units/app/terragrunt.hcl", `terraform { source = "${get_repo_root()}/modules/new" }`)
		s.write("units/app/.terraform.lock.hcl", lock)
		s.write("live/terragrunt.stack.hcl", "unit \"app\" {\n  source = \"../units/app\"\n  path = \"app\"\n}")
		s.sh("git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a")
		s.setenv("SECRET=hunter2")

		if said := s.expect(ExitIncomplete, "parity", "writes"); !strings.Contains(said, "--run-terragrunt") ||
			fileExists(ran) {
			t.Errorf("Terragrunt ran unasked, or the flag is not named:\n%s", said)
		}
		_, result := s.parity(ExitFound, "--run-terragrunt")
		want := map[string]report.Verdict{
			"writes":                     report.Pass,
			"live/.terragrunt-stack/app": report.Pass,
			"stale":                      report.Fail,
			"secret":                     report.Fail,
			"needs":                      report.Unknown,
			"differs":                    report.Unknown,
		}
		for _, root := range result.Roots {
			if root.Observed != want[root.Path] || strings.Contains(root.Refusal, "hunter2") {
				t.Errorf("%s: observed %s, want %s\n%s\n%+v",
					root.Path, root.Observed, want[root.Path], root.Refusal, root.Gaps)
			}
		}
		if left := s.sh("git status --porcelain --ignored"); left != "" || !fileExists(ran) ||
			len(result.Roots) != len(want) {
			t.Errorf("%d roots; the command ran: %v; left in the tree:\n%s", len(result.Roots), fileExists(ran), left)
		}
	})
}
