package enginetest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// terragrunt runs the site's engine in a unit.
func terragrunt(s *clitest.Site, unit string, args ...string) (string, error) {
	run := []string{"run", "--non-interactive", "--no-color", "--no-auto-init", "--tf-path", s.Engine.Program, "--"}
	return s.Engine.Exec(s.Repo.Path(unit), "terragrunt", append(run, args...)...)
}

// observeUnit is [observe] for a unit. It first generates the stack that the unit belongs to, if there is one.
func observeUnit(s *clitest.Site, unit string) (report.Verdict, string) {
	// A stack lies at the top of the repository, in the first folder of its units' paths.
	top, _, _ := strings.Cut(unit, "/")
	if stack := s.Repo.Path(top); clitest.Exists(filepath.Join(stack, "terragrunt.stack.hcl")) {
		output, err := s.Engine.Exec(stack, "terragrunt", "stack", "generate", "--tf-path", s.Engine.Program)
		if err != nil {
			return report.Fail, output
		}
	}
	output, err := terragrunt(s, unit, "init", "-lockfile=readonly", "-backend=false")
	if err != nil {
		return report.Fail, output
	}
	return report.Pass, output
}

// writeUnit writes a unit with a source, and with a lock if it is given one.
func writeUnit(s *clitest.Site, dir, source, more, lock string) {
	s.Repo.Write(dir+"/terragrunt.hcl", fmt.Sprintf("terraform {\n  source = %q\n}\n%s\n", source, more))
	if lock != "" {
		s.Repo.Write(dir+"/"+lockfile.Name, lock)
	}
}

// compareUnit demands that Terragrunt comes to a unit's predicted verdict, unless that is expected to be unknown.
func compareUnit(t *testing.T, s *clitest.Site, root report.Root, want string) {
	if root.Verdict == report.Unknown {
		if !strings.HasPrefix(want, string(report.Unknown)) {
			t.Fatalf("got unknown, want %q\n%+v", want, root.Gaps)
		}
		skipUnknown(t, root)
	}
	if observed, output := observeUnit(s, root.Path); observed != root.Verdict {
		t.Errorf("predicted %s, observed %s\n%s", root.Verdict, observed, output)
	}
}

func TestRealTerragruntAgrees(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		clitest.EachUnitCases(t, func(t *testing.T, files clitest.UnitCases) {
			s := clitest.NewSiteFor(t, e)
			wants, _ := files.Unpack(s)
			before := s.Audit()
			for _, root := range before.Roots {
				t.Run(root.Path, func(t *testing.T) { compareUnit(t, s, root, wants[root.Path]) })
			}
			if len(before.Roots) != len(wants) {
				t.Errorf("%d roots, want %d", len(before.Roots), len(wants))
			}
			// What those runs have left behind must change no verdict.
			verdicts := func(r *report.Report) (all []string) {
				for _, root := range r.Roots {
					all = append(all, root.Path+" "+string(root.Verdict))
				}
				return all
			}
			if got, want := verdicts(s.Audit()), verdicts(before); !slices.Equal(got, want) {
				t.Errorf("after the runs:\n got %v\nwant %v", got, want)
			}
		})
	})
}

func TestRealTerragruntFillsItsCache(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Use("remote-units")
		want := map[string]string{
			"plain": "pass", "stale": "fail stale-selection", "replaced": "pass", "emptied": "pass", "skipped": "pass",
			"refused": "fail invalid-config", "overridden": "pass", "git": "pass", "near": "fail lock-entry-unused",
			"caller": "pass",
		}
		s.Registry.PublishModule("acme/dns/aws", "1.0.0", map[string]string{"main.tf": `provider "tls" {}`})
		writeUnit(s, "caller", "../caller-code", "", "@lock hashicorp/tls 4.1.0")
		s.Repo.Write("caller-code/main.tf", `@call dns "acme/dns/aws"; version = "1.0.0"`)
		for unit, outcome := range want {
			if observed, output := observeUnit(s, unit); !strings.HasPrefix(outcome, string(observed)) {
				t.Errorf("%s: predicted %s, observed %s\n%s", unit, outcome, observed, output)
			}
		}
		s.Judges(want)

		s.Expect(cli.ExitClean, "snapshot", "--label=a", "--output=a.json", "git", "caller")
		s.Shows(s.Repo.Read("a.json"), `"call": "terraform.source"`, s.Sh("git -C .catalog rev-parse HEAD"),
			`"call": "terraform.source.module.dns"`, `"installed": [`)

		// None of these caches shows the source as it is now.
		s.Sh("sed -i.old s/1.0.0/1.1.0/ plain/terragrunt.hcl git/terragrunt.hcl")
		writeUnit(s, "replaced", "tfr://private.example.com/acme/net/aws?version=1.0.0", "", "")
		s.Sh("rm overridden/a_override.tf")
		s.Judges(map[string]string{
			"plain": "unknown", "git": "unknown", "replaced": "unknown", "overridden": "unknown",
		}, "plain", "git", "replaced", "overridden")
	})
}

func TestRealTerragruntTakesTheRemedies(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Use("units-under-a-parent")
		s.Sh("mv live/a live/pasted; mv live/b live/fixed")
		remedy := s.Audit("live/pasted").Findings[0].Remedy
		s.Sh(`PATH="$(dirname "$ENGINE"):$PATH"; ` + remedy[strings.LastIndex(remedy, "\n")+1:])
		s.Expect(cli.ExitClean, "fix", "live/fixed")
		for _, root := range s.Judges(map[string]string{"live/pasted": "pass", "live/fixed": "pass"}).Roots {
			if observed, output := observeUnit(s, root.Path); observed != report.Pass {
				t.Errorf("%s: %s", root.Path, output)
			}
		}
	})
}

func TestRealTerragruntMapsASourceAsPredicted(t *testing.T) {
	withTerragrunt(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Sh("git init -q .")
		s.Repo.Write("modules/old/main.tf", "@need hashicorp/null 3.1.0")
		s.Repo.Write("modules/new/main.tf", "@need hashicorp/null ~> 3.2")
		writeUnit(s, "subdir", "git::file:///none/a.git//old?ref=v1.0.0", "", "@lock hashicorp/null 3.2.1")
		writeUnit(s, "whole", "git::file:///none/new.git?ref=v1.0.0", "", "@lock hashicorp/null 3.2.1")
		mapping := "TG_SOURCE_MAP=git::file:///none/a.git=../modules,git::file:///none/new.git=../modules"
		s.Export(mapping)
		want := map[string]string{"subdir": "fail stale-selection", "whole": "pass"}
		for _, root := range s.Judges(want, "--env", mapping).Roots {
			if observed, output := observeUnit(s, root.Path); observed != root.Verdict {
				t.Errorf("%s: predicted %s, observed %s\n%s", root.Path, root.Verdict, observed, output)
			}
		}
	})
}
