package enginetest

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// The built-in provider stands for a real one, since the registry's packages do not run.
const (
	invalid = "resource \"terraform_data\" \"a\" {\n  nonsense = 1\n}\n"
	callsDB = "@backend local\n@call db \"acme/db/aws\"; version = \"1.0.0\"\n"
)

// newValidateSite returns a site with acme/db/aws, whose release 2.0.0 calls a module that fails validate.
func newValidateSite(t *testing.T, e clitest.Engine) *clitest.Site {
	s := clitest.NewSiteFor(t, e)
	putFirstOnPath(s)
	s.Registry.PublishModule("acme/key/aws", "3.0.0", map[string]string{"main.tf": invalid})
	for version, content := range map[string]string{
		"1.0.0": "locals {}\n",
		"1.1.0": "locals {}\n",
		"2.0.0": "module \"key\" {\n  source = \"acme/key/aws\"\n  version = \"3.0.0\"\n}\n",
	} {
		s.Registry.PublishModule("acme/db/aws", version, map[string]string{"main.tf": content})
	}
	return s
}

// validate runs upgrade --validate, and demands that it leaves no scratch space, and changes no file unless it passes.
func validate(s *clitest.Site, want cli.Status, args ...string) string {
	s.Helper()
	scratch, before := s.TempDir(), s.Repo.Contents()
	s.Export("TMPDIR=" + scratch)
	said := s.Expect(want, append([]string{"upgrade", "--validate", "--engine", string(s.Engine.Name)}, args...)...)
	after := s.Repo.Contents()
	left, _ := os.ReadDir(scratch)
	if len(left) > 0 || len(before) != len(after) || maps.Equal(before, after) == (want == cli.ExitClean) {
		s.Errorf("%v is left in scratch space, or the wrong files have changed:\n%s", left, said)
	}
	return said
}

func TestValidateStopsOnlyAtANewError(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := newValidateSite(t, e)
		s.Export("TF_CLI_ARGS_validate=-nonsense", "TF_WORKSPACE=new", "TF_VAR_a=1", "TF_LOG=debug",
			"TF_LOG_PATH="+s.Repo.Path("log"), "TF_PLUGIN_CACHE_DIR="+s.Repo.Path("cache"))
		s.Repo.Write("shared/db.tf", "@call db \"acme/db/aws\"; version = \"1.0.0\"\n")
		s.Repo.Write("sound/main.tf", "@backend local\n@call shared \"../shared\"\noutput \"a\" { value = local.a }\n")
		s.Repo.Write("sound/personal_override.tf", invalid)
		s.Repo.Write("ci/locals.txt", "locals { a = 1 }\n")
		s.Repo.Write(config.Name, `root "sound" { generated = { "locals.tf" = "ci/locals.txt" } }`)
		s.Repo.Write("faulty/main.tf", callsDB+strings.ReplaceAll(invalid, "nonsense", "old"))
		s.Repo.Write("unit/terragrunt.hcl", `terraform { source = "../shared" }`)
		s.Repo.Write(".gitignore", "*_override.tf\n")
		s.Commit()

		s.Shows(validate(s, cli.ExitFound, "acme/db/aws@2.0.0"),
			`validate fails in acme/db/aws 2.0.0: Unsupported argument: An argument named "nonsense" is not `+
				`expected here (main.tf:2 of acme/key/aws 3.0.0, which it calls) at faulty/main.tf:`,
			"holds back 2 roots: faulty, sound")
		s.Shows(validate(s, cli.ExitClean, "acme/db/aws@1.1.0"), "Validated 2 of 3 roots.",
			"its old errors may hide new ones (faulty)", "only Terragrunt can assemble Terragrunt units (unit)")
	})
}

func TestValidateQuotesNoPrivateText(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := newValidateSite(t, e)
		s.Repo.Write("main.tf", callsDB)
		// Only validate looks into a branch.
		s.Registry.WriteHome("outside.tf", "output \"a\" { value = true ? module.db."+clitest.Marker+" : 1 }\n")
		s.Registry.PublishModule("acme/db/aws", "1.0.0", map[string]string{
			"main.tf": "output \"" + clitest.Marker + "\" { value = 1 }\n",
		})
		clitest.Must(t, os.Symlink(s.Registry.Home()+"/outside.tf", s.Repo.Path("linked.tf")))
		s.Commit()
		said := validate(s, cli.ExitFound, "acme/db/aws@1.1.0")
		s.Shows(said, "its words are not shown")
		if strings.Contains(said, clitest.Marker) {
			t.Error(said)
		}
	})
}

func TestValidateTakesNoMissingAnswerForAPass(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := newValidateSite(t, e)
		lock := s.MakeLock("hashicorp/null 3.2.1", platform.Host)
		for _, dir := range []string{"a", "b", "c", "unlocked"} {
			s.Repo.Write(dir+"/main.tf", callsDB+"@need hashicorp/null 3.2.1\nresource \"null_resource\" \"a\" {}\n")
			if dir != "unlocked" {
				s.Repo.WriteLock(dir, lock)
			}
		}
		s.Repo.Write(".gitignore", "/unlocked/.terraform.lock.hcl\n")
		s.Commit()
		s.Expect(cli.ExitClean, "upgrade", "--dry-run", "--engine", string(e.Name), "acme/db/aws@1.1.0")
		s.Registry.ForgetRequests() // what lockaudit needs itself is in its cache now
		s.Shows(validate(s, cli.ExitIncomplete, "acme/db/aws@1.1.0"), "could not finish validate", "holds back 4 roots")
		if downloads := s.Registry.Downloads(); downloads != 1 {
			t.Errorf("the package was downloaded %d times", downloads)
		}

		s.Registry.Inject(`\.zip$`, registrytest.Reply(502, ""))
		s.Shows(validate(s, cli.ExitIncomplete, "acme/db/aws@1.1.0", "a"), "could not finish init")

		s.Export("PATH=" + clitest.PathWithoutEngines())
		s.Shows(validate(s, cli.ExitIncomplete, "acme/db/aws@1.1.0"), "no "+string(e.Name)+" is on PATH")
	})
}

func TestValidateSaysWhenTheBinaryIsNotTheRootsOwn(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := newValidateSite(t, e)
		releases := s.Registry.Serve("/releases", []byte(`{"versions": {"1.6.1": {}, "`+e.Version+`": {}}}`))
		s.Export("LOCKAUDIT_" + strings.ToUpper(string(e.Name)) + "_RELEASES_URL=" + releases)
		s.Repo.Write("main.tf", callsDB)
		s.Repo.Write(config.Name, `engine_version = "1.6.0"`)
		s.Shows(validate(s, cli.ExitClean, "acme/db/aws@1.1.0"), e.Version+", which is on PATH, and not with 1.6.0")
		s.Shows(validate(s, cli.ExitIncomplete, "engine@1.6.1"), "1.6.1, and "+e.Version+" is on PATH")

		s.Repo.Write("more.tf", invalid)
		s.Shows(validate(s, cli.ExitIncomplete, "engine@"+e.Version), "whether it did before is not known")
		s.Repo.Write("more.tf", "")
		s.Shows(validate(s, cli.ExitClean, "engine@"+e.Version), "Validated 1 root.")
	})
}
