package enginetest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// withRealEngines makes a test parallel, and runs a parallel subtest for terraform and tofu on PATH, and for each
// binary that LOCKAUDIT_MORE_ENGINES lists. The engine's environment is that of [mirrorOnly].
func withRealEngines(t *testing.T, test func(*testing.T, clitest.Engine)) {
	t.Parallel()
	names := append([]string{"terraform", "tofu"}, filepath.SplitList(os.Getenv("LOCKAUDIT_MORE_ENGINES"))...)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			e := clitest.Engine{Program: lookPath(t, name), Env: mirrorOnly(t)}
			e.Name = lockfile.Engine(strings.TrimSuffix(filepath.Base(name), ".exe"))
			e.Version = askVersion(t, e)
			t.Log("running", e.Release)
			test(t, e)
		})
	}
}

// withTerragrunt is [withRealEngines] for a test that needs terragrunt too.
func withTerragrunt(t *testing.T, test func(*testing.T, clitest.Engine)) {
	lookPath(t, "terragrunt")
	withRealEngines(t, test)
}

// lookPath returns the path of a program, or skips the test.
func lookPath(t *testing.T, name string) string {
	program, err := exec.LookPath(name)
	switch {
	case err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ENGINES") != "":
		t.Fatal(err)
	case err != nil:
		t.Skipf("%s is not installed, so agreement with it is not tested", name)
	case testing.Short():
		t.Skip("real engines are not run with -short")
	}
	return program
}

// versions has the answer of each binary that has been asked for its version.
var versions sync.Map

func askVersion(t *testing.T, e clitest.Engine) string {
	if version, known := versions.Load(e.Program); known {
		return version.(string)
	}
	output, err := e.Run(t.TempDir(), "version", "-json")
	clitest.Must(t, err)
	var answer struct {
		Version string `json:"terraform_version"`
	}
	clitest.Must(t, json.Unmarshal([]byte(output), &answer))
	versions.Store(e.Program, answer.Version)
	return answer.Version
}

// mirrorOnly writes a filesystem mirror of [clitest.Published], and returns an environment in which an engine can reach
// nothing else.
func mirrorOnly(t *testing.T) []string {
	home, closed := t.TempDir(), clitest.ClosedAddress(t)
	mirror := filepath.Join(home, "mirror")
	settings := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror)
	for _, engine := range clitest.Engines {
		const block = "host %q {\n  services = { \"modules.v1\" = \"http://%s/\" }\n}\n"
		settings = fmt.Appendf(settings, block, engine.Host(), closed)
		for provider, versions := range clitest.Published {
			for _, version := range versions {
				for _, on := range []platform.Platform{platform.Host, clitest.Elsewhere} {
					p := registrytest.Package{Provider: provider, Version: version, Platform: on}
					clitest.WriteFile(t, filepath.Join(mirror, engine.Host(), provider, p.FileName()), string(p.Zip()))
				}
			}
		}
	}
	clitest.WriteFile(t, filepath.Join(home, "cli.tfrc"), string(settings))
	return []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "CHECKPOINT_DISABLE=1", "HTTPS_PROXY=" + closed,
		"GIT_ALLOW_PROTOCOL=file", "AWS_EC2_METADATA_DISABLED=true", clitest.CollectSeldom,
		"TF_CLI_CONFIG_FILE=" + filepath.Join(home, "cli.tfrc"), "TF_INPUT=0",
		"TF_CLI_ARGS_providers_lock=-fs-mirror=" + mirror, // that command ignores the settings
	}
}

// observe runs what a verdict predicts, and returns the engine's verdict and output. Only with
// validate can that verdict be unusable.
func observe(e clitest.Engine, dir string, validate bool) (report.Verdict, string) {
	return observeInit(e, dir, validate, "-lockfile=readonly")
}

// observeInit is [observe] for an init with any flags.
func observeInit(e clitest.Engine, dir string, validate bool, flags ...string) (report.Verdict, string) {
	output, err := e.Run(dir, append([]string{"init", "-backend=false", "-no-color"}, flags...)...)
	if err != nil {
		return report.Fail, output
	}
	if validate {
		// It fails either way, since the packages do not run. What matters is whether it gets as far as trying.
		output, _ = e.Run(dir, "validate", "-no-color")
		if clitest.Contains(output, "match any of the checksums") {
			return report.Unusable, output
		}
	}
	return report.Pass, output
}

// putFirstOnPath makes the site's engine the one that lockaudit and Terragrunt find.
func putFirstOnPath(s *clitest.Site) {
	s.Export("PATH=" + filepath.Dir(s.Engine.Program) + string(os.PathListSeparator) + os.Getenv("PATH"))
}
