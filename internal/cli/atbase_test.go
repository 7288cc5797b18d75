package cli

import (
	"maps"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

const planWorkflow = ".github/workflows/plan.yml"

func installing(version string) string {
	return "jobs:\n  plan:\n    steps:\n      - uses: hashicorp/setup-terraform@v3\n        with:\n          " +
		"terraform_version: " + version + "\n"
}

func requiring(versions string) string {
	return "terraform {\n  required_version = \"" + versions + "\"\n}\n"
}

func reviewEach(t *testing.T, changes map[string]pullRequest) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := brought(c.open(t).review()); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatWorkedAtTheBaseMustStillWork(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	unit := func(settings string, more files) files {
		all := files{"u/terragrunt.hcl": settings, "u/main.tf": "locals {}"}
		maps.Copy(all, more)
		return all
	}
	byEnv := unit(`inputs = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals`,
		files{"env.hcl": "locals { a = 1 }"})
	byYAML := unit(`inputs = { a = yamldecode(file("a.yaml")).a }`, files{"u/a.yaml": "a: 1"})
	byVariable := files{
		"r/main.tf":     backend + secretVariable + `@call m "../${var.s}"`,
		"one/main.tf":   "",
		"two/main.tf":   "@call old \"../modules/old\"",
		"r/prod.tfvars": `s = "one"`, configFile: `root "r" { var_files = ["prod.tfvars"] }`,
	}
	const withDefault = `inputs = { a = merge(yamldecode(file("a.yaml")), try(yamldecode(file("mine.yaml")), {})).a }`
	optional := func(committed string) files {
		return unit(withDefault, files{"u/a.yaml": committed, ".gitignore": "mine.yaml\n"})
	}
	const requiresVarFile = "terraform {\n  extra_arguments \"a\" {\n    commands = [\"init\"]\n    " +
		"required_var_files = [\"${get_terragrunt_dir()}/../a.tfvars\"]\n  }\n}"
	const chooses = `terraform { source = "../m//${get_env("S", "a")}" }`
	reviewEach(t, map[string]pullRequest{
		"a file of settings is renamed": {
			before: byEnv, run: "mv env.hcl stage.hcl", want: "input-lost u",
		},
		"a data file is deleted": {before: byYAML, run: "rm u/a.yaml", want: "input-lost u"},
		"it is handed to the pipeline": {
			before: byYAML, run: "git rm -q u/a.yaml; echo a.yaml >.gitignore",
		},
		"only the pipeline has ever had it": {
			before: unit(byYAML["u/terragrunt.hcl"], nil), edit: files{"u/main.tf": "\nlocals {}"},
		},
		"it no longer parses": {
			before: byYAML, edit: files{"u/a.yaml": "a: [1"}, want: "invalid-config u",
		},
		"it loses a key": {
			before: byYAML, edit: files{"u/a.yaml": "b: 1"}, want: "invalid-config u",
		},
		"it loses a key that an ignored file may have": {
			before: optional("a: 1"), edit: files{"u/a.yaml": "b: 1"}, want: "input-lost u",
		},
		"only an ignored file has ever had the key": {before: optional("b: 1"), edit: files{"u/a.yaml": "b: 2"}},
		"an input is not known": {
			before: byYAML, edit: files{"u/terragrunt.hcl": `inputs = { a = jsondecode(run_cmd("x")).a }`},
		},
		"a file that is only hashed is deleted": {
			before: unit(`inputs = { a = filesha256("a.sh") }`, files{"u/a.sh": ""}),
			run:    "rm u/a.sh",
			want:   "input-lost u",
		},
		"a unit's variables file is deleted": {
			before: unit(requiresVarFile, files{"a.tfvars": ""}), run: "rm a.tfvars", want: "input-lost u",
		},
		"a variables file is deleted": {
			before: byVariable, run: "rm r/prod.tfvars", want: "input-lost r",
		},
		"a variable loses its value": {
			before: byVariable, edit: files{"r/prod.tfvars": ""}, want: "input-lost r",
		},
		"another variables file is named": {
			before: byVariable,
			edit:   files{"r/dev.tfvars": `s = "one"`, configFile: `root "r" { var_files = ["dev.tfvars"] }`},
		},
		"a stand-in covers a committed file": {
			edit: files{"envs/a/x.tf": needsNewer, "ci/x.txt": "", configFile: `generated = { "x.tf" = "ci/x.txt" }`},
			want: "stale-selection envs/a; gate-weakened",
		},
		"a stand-in covers nothing": {
			edit: files{"ci/x.txt": "", configFile: `generated = { "x.tf" = "ci/x.txt" }`},
		},
		"a new env steers round a break": {
			before: files{"u/terragrunt.hcl": chooses, "m/a/main.tf": "", "m/b/main.tf": "", configFile: "env = {}"},
			edit:   files{"m/a/main.tf": "@need hashicorp/tls", configFile: `env = { S = "b" }`}, want: "gate-weakened",
		},
	})
}

// projects returns an atlantis.yaml with the versions of envs/a and envs/b.
func projects(a, b string) string {
	return "projects:\n- dir: envs/a\n  terraform_version: v" + a + "\n- dir: envs/b\n  terraform_version: v" + b + "\n"
}

func TestTheEngineThatCIRunsIsJudged(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const (
		mismatch = "engine-version envs/a"
		parted   = "engine-disagreement envs/a envs/b envs/c envs/stale"
	)
	setting := func(version string) string { return `engine_version = "` + version + `"` }
	inCI := files{planWorkflow: installing("1.9.8")}
	inBoth := files{planWorkflow: installing("1.9.8"), configFile: setting("1.9.8")}
	inAtlantis := files{"atlantis.yaml": projects("1.9.8", "1.10.2")}
	reviewEach(t, map[string]pullRequest{
		"a root asks for more than its project has": {
			before: inAtlantis, edit: files{"envs/a/x.tf": requiring(">= 1.10")}, want: mismatch,
		},
		"other projects have enough, or no version": {
			before: inAtlantis, edit: files{"envs/b/x.tf": requiring(">= 1.10"), "envs/c/x.tf": requiring(">= 1.11")},
		},
		"the project moves with it": {
			before: inAtlantis,
			edit:   files{"envs/a/x.tf": requiring(">= 1.10"), "atlantis.yaml": projects("1.10.2", "1.10.2")},
		},
		"two projects swap their versions": {
			before: files{"atlantis.yaml": projects("1.9.8", "1.10.2"), "envs/a/x.tf": requiring("~> 1.9.0")},
			edit:   files{"atlantis.yaml": projects("1.10.2", "1.9.8")}, want: mismatch,
		},
		"a project gets a version": {
			before: files{"envs/a/x.tf": requiring(">= 1.10")}, edit: inAtlantis, want: mismatch,
		},
		"a root asks for more than the pipeline has": {
			before: inCI, edit: files{"envs/a/x.tf": requiring(">= 1.10")}, want: mismatch,
		},
		"the pipeline moves with it": {
			before: inCI, edit: files{"envs/a/x.tf": requiring(">= 1.10"), planWorkflow: installing("1.10.2")},
		},
		"the pipeline names a range": {
			before: files{planWorkflow: installing("~1")}, edit: files{"envs/a/x.tf": requiring(">= 1.10")},
		},
		"the pipeline moves past a root": {
			before: files{planWorkflow: installing("1.9.8"), "envs/a/x.tf": requiring("~> 1.9.0")},
			edit:   files{planWorkflow: installing("1.10.2")},
			want:   mismatch,
		},
		"only the config file moves": {
			before: inBoth,
			edit:   files{"envs/a/x.tf": requiring(">= 1.10"), configFile: setting("1.10.2")},
			want:   mismatch + "; " + parted,
		},
		"both move": {
			before: inBoth,
			edit: files{
				"envs/a/x.tf": requiring(">= 1.10"), configFile: setting("1.10.2"), planWorkflow: installing("1.10.2"),
			},
		},
		"the version file stays behind": {
			before: files{".terraform-version": "1.9.8", configFile: setting("1.9.8")},
			edit:   files{"envs/a/x.tf": requiring(">= 1.10"), configFile: setting("1.10.2")},
			want:   mismatch + "; " + parted,
		},
		"one of two pipelines stays behind": {
			before: files{
				planWorkflow:                  installing("1.9.8"),
				".github/workflows/apply.yml": installing("1.9.x"),
				configFile:                    setting("1.9.8"),
			},
			edit: files{
				"envs/a/x.tf": requiring(">= 1.10"), configFile: setting("1.10.2"), planWorkflow: installing("1.10.2"),
			},
			want: mismatch + "; " + parted,
		},
		"it stays for another root": {
			before: files{
				planWorkflow:              installing("1.9.8"),
				".github/workflows/a.yml": installing("1.9.8"),
				".terraform-version":      "1.9.8",
			},
			edit: files{
				"envs/a/x.tf":               requiring(">= 1.10"),
				"envs/a/.terraform-version": "1.10.2",
				".github/workflows/a.yml":   installing("1.10.2"),
			},
		},
		"a job takes the newest": {
			before: files{
				planWorkflow: "- uses: hashicorp/setup-terraform@v3", ".github/workflows/docs.yml": installing("1.9.8"),
			},
			edit: files{"envs/a/x.tf": requiring(">= 1.10")},
		},
		"they have always disagreed": {
			before: files{planWorkflow: installing("1.5.7"), configFile: setting("1.10.2")},
			edit:   files{"envs/a/x.tf": requiring(">= 1.10")},
		},
		"a new root is locked for the other engine": {
			edit: files{
				"envs/d/main.tf":          backend + "@need hashicorp/null",
				"envs/d/" + lockfile.Name: "@lock @other/hashicorp/null 3.2.1",
			},
			want: "engine-switched envs/d",
		},
	})
}

func TestHashesThatWereNotVerifiedAreAGap(t *testing.T) {
	t.Parallel()
	s := pullRequest{run: "cp envs/c/" + lockfile.Name + " envs/a/"}.open(t)
	s.expect(ExitClean, "--base=main", "--engine-version=1.9.8")
	s.shows(s.expect(ExitIncomplete, "--base=main", "--engine-version=1.9.8", "--strict", "--format=json"),
		string(report.UnverifiedHash))
}

func TestTheLastResourceOfAProviderMayGo(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]report.Severity{
		`resource "null_resource" "a" {}`: report.Warning, `provider "null" {}`: report.Error,
	} {
		before := map[string]string{
			"r/main.tf": backend, "r/old.tf": code, "r/" + lockfile.Name: "@lock hashicorp/null 3.2.1",
		}
		findings := pullRequest{before: before, run: "rm r/old.tf"}.open(t).review().Findings
		if len(findings) != 1 || findings[0].Rule != "lock-entry-unused" || findings[0].Severity != want {
			t.Errorf("without %s: %+v", code, findings)
		}
	}
}

func TestAnEntryThatGoesWithItsLastResourceIsAWarning(t *testing.T) {
	t.Parallel()
	before := map[string]string{
		"r/main.tf":          backend,
		"r/old.tf":           `resource "null_resource" "a" {}`,
		"r/" + lockfile.Name: "@lock hashicorp/null 3.2.1",
	}
	result := pullRequest{before: before, run: "rm r/old.tf; : >r/" + lockfile.Name}.open(t).review("r")
	if brought(result) != "provider-not-locked r" || result.Findings[0].Severity != report.Warning ||
		result.Roots[0].Verdict != report.Pass {
		t.Errorf("%+v", result)
	}
}

// Many CI containers run as another user than the one who owns the checkout.
func TestGitThatRefusesToRunIsAGap(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("a/main.tf", backend)
	s.write("build/b/main.tf", backend+"@need hashicorp/null")
	s.commitAll()
	s.write(".gitignore", "build/\n")
	s.expect(ExitFound, "--engine-version=1.9.8")

	s.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	s.shows(s.expect(ExitIncomplete, "--engine-version=1.9.8", "--strict"), "dubious ownership", "safe.directory")
	s.shows(s.expect(ExitCannotRun, "fix"), "safe.directory")
}
