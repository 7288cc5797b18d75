package enginetest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

// parity returns "PREDICTED OBSERVED" by root, with the site's engine first on PATH.
func parity(s *clitest.Site, want cli.Status, args ...string) (map[string]string, *report.Report) {
	s.Helper()
	putFirstOnPath(s)
	output := s.Expect(want, append([]string{"parity", "--format=json", "--engine", string(s.Engine.Name)}, args...)...)
	result := clitest.Result{Stdout: output}.Report(s)
	verdicts := map[string]string{}
	for _, r := range result.Roots {
		verdicts[r.Path] = string(r.Verdict + " " + r.Observed)
	}
	return verdicts, result
}

func TestParitySetsTheEngineBesideThePrediction(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, scratch := clitest.NewSiteFor(t, e), t.TempDir()
		s.Export("TMPDIR="+scratch, "TF_CLI_ARGS_init=-upgrade", "TF_WORKSPACE=new", "TF_LOG=debug",
			"TF_LOG_PATH="+s.Repo.Path("log"))
		s.Registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": ""})
		s.Repo.Write("modules/dns/main.tf", "@need hashicorp/null >= 3.2\n")
		want := map[string]string{
			"envs/pass":  "pass pass",
			"envs/stale": "fail fail",
			"envs/zh":    "unusable unusable",
			"envs/odd":   "pass fail",
		}
		for root, lock := range map[string]string{"pass": "3.2.1", "stale": "3.1.0", "zh": "3.2.1 zh", "odd": "3.2.1"} {
			s.Repo.Write("envs/"+root+"/main.tf",
				"@call dns \"../../modules/dns\"\n@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
			s.Repo.Write("envs/"+root+"/.terraform.lock.hcl", "@lock hashicorp/null "+lock+"\n")
		}
		s.Repo.Write("envs/odd/moved.tf",
			"moved {\nfrom = null_resource.a[1.5] # https://user:hunter2@example.com\nto = null_resource.b\n}\n")
		s.Repo.Write("ci/moved.txt", "") // a stand-in that has fallen behind its file
		s.Repo.Write(config.Name, `root "envs/odd" { generated = { "moved.tf" = "ci/moved.txt" } }`)
		s.Repo.Write("envs/pass/.terraform/providers/kept", "")
		before, err := dirhash.HashDir(s.Repo.Dir, "", dirhash.Hash1)
		clitest.Must(t, err)

		got, result := parity(s, cli.ExitFound, "--jobs=2")
		for root := range want {
			if got[root] != want[root] {
				t.Errorf("%s: got %q, want %q", root, got[root], want[root])
			}
		}
		wantFindings := []string{
			"stale-selection envs/stale", "missing-platform-hash envs/zh", "parity-mismatch envs/odd",
		}
		if rules := clitest.Findings(result); !slices.Equal(rules, wantFindings) {
			t.Errorf("got %s", rules)
		}
		words := result.Roots[0].Refusal
		if !strings.HasPrefix(words, "Error: ") ||
			strings.Contains(words, "hunter2") || strings.Contains(words, scratch) {
			t.Errorf("the engine's words are %q", words)
		}
		parity(s, cli.ExitFound, "envs/odd") // a refusal alone is enough
		after, err := dirhash.HashDir(s.Repo.Dir, "", dirhash.Hash1)
		left, _ := os.ReadDir(scratch)
		_, errState := os.Stat(s.Repo.Path("envs/pass/terraform.tfstate.d"))
		if err != nil || before != after || errState == nil || len(left) > 0 {
			t.Errorf("the tree has changed, or scratch space is left: %v, %v", err, left)
		}
	})
}

func TestParityWaitsForTheFileBehindAStandIn(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Repo.Write("r/main.tf", "@backend local\n")
		s.Repo.Write("r/.terraform.lock.hcl", "@lock hashicorp/null 3.2.1\n")
		s.Repo.Write("ci/providers.tf", "provider \"null\" {}\n")
		s.Repo.Write(config.Name, `root "r" { generated = { "providers.tf" = "ci/providers.tf" } }`)
		s.Repo.Write("whole/main.tf", "@backend local\n")
		got, result := parity(s, cli.ExitClean)
		if gaps := result.Roots[0].Gaps; got["r"] != "pass unknown" || len(gaps) != 1 || gaps[0].Kind != report.NotRun {
			t.Errorf("got %q, with %v", got["r"], gaps)
		}
		s.Repo.Write("r/providers.tf", "provider \"null\" {}\n")
		if got, _ := parity(s, cli.ExitClean); got["r"] != "pass pass" {
			t.Errorf("with the real file, got %q", got["r"])
		}
	})
}

func TestParityTakesNoNetworkFailureForARefusal(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		for name, c := range map[string]struct {
			paths string
			fault registrytest.Fault
		}{
			"no answer":      {"/versions$", registrytest.HangUp},
			"server error":   {"/versions$", registrytest.Reply(500, "")},
			"no token":       {"/versions$", registrytest.Reply(401, "")},
			"download fails": {`\.zip$`, registrytest.Reply(502, "")},
			"download cut":   {`\.zip$`, registrytest.Cut},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := clitest.NewSiteFor(t, e)
				s.Repo.Write("main.tf", "@need hashicorp/null\n")
				s.Repo.Write(".terraform.lock.hcl", "@lock hashicorp/null 3.2.1\n")
				// After which the prediction needs no download.
				if got, _ := parity(s, cli.ExitClean); got["."] != "pass pass" {
					t.Errorf("before the fault, got %v", got)
				}
				s.Registry.Inject(c.paths, c.fault)
				got, result := parity(s, cli.ExitIncomplete)
				if !strings.HasSuffix(got["."], " unknown") || len(clitest.Findings(result)) > 0 {
					t.Errorf("got %v, %+v", got, result)
				}
			})
		}
	})
}

// The engine quotes whatever it reads.
func TestParityQuotesNoPrivateText(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Export("TF_VAR_s=" + clitest.Marker)
		clitest.PlantInRoots(s, "")
		s.Repo.Write("linked/main.tf", clitest.Backend)
		clitest.LinkOut(s, "linked/more.tf", 1)
		clitest.CheckNoMarker(s, []string{"parity --show=all --engine=" + string(e.Name)}, nil)
	})
}

func TestParityRunsTerragruntOnlyWhenAsked(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		const lock = "@lock hashicorp/null 3.2.1"
		ran := filepath.Join(t.TempDir(), "ran")
		s.Repo.Write("modules/old/main.tf", "@need hashicorp/null 3.1.0")
		s.Repo.Write("modules/new/main.tf", "@need hashicorp/null ~> 3.2")
		writeUnit(s, "writes", "../modules/new",
			`locals { a = run_cmd("touch", "`+ran+`", "${get_repo_root()}/modules/left") }`, lock)
		writeUnit(s, "stale", "../modules/old", "", lock)
		writeUnit(s, "needs", "../modules/new", `inputs = { a = get_env("NEVER_SET") }`, lock)
		// Only the real Terragrunt knows which file this one reads, so its first copy lacks it.
		writeUnit(s, "reads", "../modules/new",
			`inputs = { a = file("../data/${substr(timestamp(), 0, 1)}.txt") }`, lock)
		s.Repo.Write("data/2.txt", "")
		s.Repo.Write("secret/terragrunt.hcl", `terraform { source = "../${get_env("SECRET")}" }`)
		s.Repo.Write("differs/terragrunt.hcl", `terraform { source = "../modules/${get_env("AGE", "old")}" }`)
		s.Repo.Write("differs/.terraform.lock.hcl", lock)
		s.Repo.Write(".lockaudit.hcl", `root "differs" { env = { AGE = "new" } }`)
		s.Repo.Write("units/app/terragrunt.hcl", `terraform { source = "${get_repo_root()}/modules/new" }`)
		s.Repo.Write("units/app/.terraform.lock.hcl", lock)
		s.Repo.Write("live/terragrunt.stack.hcl", "unit \"app\" {\n  source = \"../units/app\"\n  path = \"app\"\n}")
		s.Sh("git init -q . && git add . && git commit -qm a")
		s.Export("SECRET=hunter2")

		said := s.Expect(cli.ExitIncomplete, "parity", "writes")
		if !strings.Contains(said, "--run-terragrunt") || clitest.Exists(ran) {
			t.Errorf("Terragrunt ran unasked, or the flag is not named:\n%s", said)
		}
		_, result := parity(s, cli.ExitFound, "--run-terragrunt")
		want := map[string]report.Verdict{
			"writes":                     report.Pass,
			"live/.terragrunt-stack/app": report.Pass,
			"reads":                      report.Pass,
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
		left := s.Sh("git status --porcelain --ignored")
		if left != "" || !clitest.Exists(ran) || len(result.Roots) != len(want) {
			t.Errorf("%d roots; the command ran: %v; left in the tree:\n%s",
				len(result.Roots), clitest.Exists(ran), left)
		}
	})
}
