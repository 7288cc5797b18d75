package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

// parity returns "PREDICTED OBSERVED" by root, with the site's engine first on PATH.
func (s *site) parity(want Status, args ...string) (map[string]string, *report.Report) {
	s.Helper()
	s.setenv("PATH=" + filepath.Dir(s.engine.program) + string(os.PathListSeparator) + os.Getenv("PATH"))
	result := new(report.Report)
	must(s,
		json.Unmarshal([]byte(s.expect(want,
			append([]string{"parity", "--format=json", "--engine", string(s.engine.engine)}, args...)...)), result))
	verdicts := map[string]string{}
	for _, r := range result.Roots {
		verdicts[r.Path] = string(r.Verdict + " " + r.Observed)
	}
	return verdicts, result
}

func TestParitySetsTheEngineBesideThePrediction(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s, scratch := newSiteFor(t, e), t.TempDir()
		s.setenv("TMPDIR="+scratch, "TF_CLI_ARGS_init=-upgrade", "TF_WORKSPACE=new", "TF_LOG=debug",
			"TF_LOG_PATH="+filepath.Join(s.dir, "log"))
		s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": ""})
		s.write("modules/dns/main.tf", "@need hashicorp/null >= 3.2\n")
		want := map[string]string{
			"envs/pass":  "pass pass",
			"envs/stale": "fail fail",
			"envs/zh":    "unusable unusable",
			"envs/odd":   "pass fail",
		}
		for root, lock := range map[string]string{"pass": "3.2.1", "stale": "3.1.0", "zh": "3.2.1 zh", "odd": "3.2.1"} {
			s.write("envs/"+root+"/main.tf",
				"@call dns \"../../modules/dns\"\n@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
			s.write("envs/"+root+"/.terraform.lock.hcl", "@lock hashicorp/null "+lock+"\n")
		}
		s.write("envs/odd/moved.tf",
			"moved {\nfrom = null_resource.a[1.5] # https://user:hunter2@example.com\nto = null_resource.b\n}\n")
		s.write("ci/moved.txt", "") // a stand-in that has fallen behind its file
		s.write(configFile, `root "envs/odd" { generated = { "moved.tf" = "ci/moved.txt" } }`)
		s.write("envs/pass/.terraform/providers/kept", "")
		before, err := dirhash.HashDir(s.dir, "", dirhash.Hash1)
		must(t, err)

		got, result := s.parity(ExitFound, "--jobs=2")
		for root := range want {
			if got[root] != want[root] {
				t.Errorf("%s: got %q, want %q", root, got[root], want[root])
			}
		}
		if rules := brought(result); rules != "stale-selection envs/stale; missing-platform-hash envs/zh; "+
			"parity-mismatch envs/odd" {
			t.Errorf("got %s", rules)
		}
		if words := result.Roots[0].Refusal; !strings.HasPrefix(words, "Error: ") ||
			strings.Contains(words, "hunter2") || strings.Contains(words, scratch) {
			t.Errorf("the engine's words are %q", words)
		}
		s.parity(ExitFound, "envs/odd") // a refusal alone is enough
		after, err := dirhash.HashDir(s.dir, "", dirhash.Hash1)
		left, _ := os.ReadDir(scratch)
		if _, errState := os.Stat(filepath.Join(s.dir, "envs/pass/terraform.tfstate.d")); err != nil ||
			before != after || errState == nil || len(left) > 0 {
			t.Errorf("the tree has changed, or scratch space is left: %v, %v", err, left)
		}
	})
}

func TestParityTakesNoNetworkFailureForARefusal(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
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
				s := newSiteFor(t, e)
				s.write("main.tf", "@need hashicorp/null\n")
				s.write(".terraform.lock.hcl", "@lock hashicorp/null 3.2.1\n")
				// After which the prediction needs no download.
				if got, _ := s.parity(ExitClean); got["."] != "pass pass" {
					t.Errorf("before the fault, got %v", got)
				}
				s.registry.Inject(c.paths, c.fault)
				if got, result := s.parity(ExitIncomplete); !strings.HasSuffix(got["."], " unknown") ||
					brought(result) != "" {
					t.Errorf("got %v, %+v", got, result)
				}
			})
		}
	})
}

func TestParityWithoutASoundEngine(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("root/main.tf", "terraform {\n  backend \"s3\" {}\n}\n")
	s.write("unit/terragrunt.hcl", "")
	s.write("unit/main.tf", "")
	bin := t.TempDir()
	s.setenv("PATH=" + bin)
	if got := s.expect(ExitCannotRun, "parity"); !strings.Contains(got, "no terraform is on PATH") {
		t.Error(got)
	}

	s.engine.program = filepath.Join(bin, "terraform")
	must(t, os.WriteFile(s.engine.program,
		[]byte("#!/bin/sh\n[ $1 = init ] && sleep 600\necho '{\"terraform_version\": \"1.9.8\"}'\n"), 0o755))
	got, result := s.parity(ExitIncomplete, "--timeout=200ms")
	has := func(root int, words string) bool {
		return slices.ContainsFunc(result.Roots[root].Gaps, func(g report.Gap) bool {
			return strings.Contains(g.Reason, words)
		})
	}
	if got["root"] != "pass unknown" || !has(0, "did not finish init in 200ms") ||
		!has(1, "runs no Terragrunt unit unasked") {
		t.Errorf("got %+v", result.Roots)
	}
}
