package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// published is what the test mirror holds, for both registries. Its packages satisfy init, and do not run.
var published = map[string][]string{
	"hashicorp/null":        {"3.1.0", "3.2.1", "4.0.0-beta1"},
	"hashicorp/random":      {"3.5.1", "3.6.0"},
	"hashicorp/tls":         {"4.1.0"},
	"hashicorp/google":      {"6.1.0"},
	"hashicorp/google-beta": {"6.1.0"},
	"acme/null":             {"1.0.0"},
}

// elsewhere is a platform that these tests are not run on.
const elsewhere platform.Platform = "solaris_amd64"

// sandbox writes the mirror, and returns an environment in which an engine can reach nothing else.
func sandbox(t testing.TB) []string {
	dir := t.TempDir()
	settings := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror { path = %q }\n}\n",
		filepath.Join(dir, "mirror"))
	for _, engine := range engines {
		settings = fmt.Appendf(settings, "host %q {\n  services = { \"modules.v1\" = \"http://127.0.0.1:1/\" }\n}\n",
			engine.Host())
		for provider, versions := range published {
			for _, version := range versions {
				for _, on := range []platform.Platform{platform.Host, elsewhere} {
					p := registrytest.Package{Provider: provider, Version: version, Platform: on}
					write(t, filepath.Join(dir, "mirror", engine.Host(), provider, p.FileName()), p.Zip())
				}
			}
		}
	}
	write(t, filepath.Join(dir, "cli.tfrc"), settings)
	return []string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "CHECKPOINT_DISABLE=1", "HTTPS_PROXY=127.0.0.1:1",
		"GIT_ALLOW_PROTOCOL=file", "AWS_EC2_METADATA_DISABLED=true",
		"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc"), "TF_INPUT=0",
		"TF_CLI_ARGS_providers_lock=-fs-mirror=" + filepath.Join(dir, "mirror"), // that command ignores the settings
	}
}

// engineRelease is an engine at one version.
type engineRelease struct {
	engine  lockfile.Engine
	version string
}

func (r engineRelease) String() string { return string(r.engine) + "-" + r.version }

// realEngine is a binary on this machine.
type realEngine struct {
	engineRelease
	program string
	env     []string
}

// withRealEngines runs a subtest for terraform and tofu on PATH, and for each binary that LOCKAUDIT_MORE_ENGINES lists.
func withRealEngines(t *testing.T, test func(*testing.T, realEngine)) {
	for _, name := range slices.Concat([]string{"terraform", "tofu"},
		filepath.SplitList(os.Getenv("LOCKAUDIT_MORE_ENGINES"))) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			program, err := exec.LookPath(name)
			switch {
			case err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ENGINES") != "":
				t.Fatal(err)
			case err != nil:
				t.Skipf("%s is not installed, so agreement with it is not tested", name)
			case testing.Short():
				t.Skip("real engines are not run with -short")
			}
			e := realEngine{
				engineRelease{engine: lockfile.Engine(strings.TrimSuffix(filepath.Base(name), ".exe"))}, program,
				sandbox(t),
			}
			var answer struct {
				Version string `json:"terraform_version"`
			}
			output, err := e.run(t.TempDir(), "version", "-json")
			must(t, err)
			must(t, json.Unmarshal([]byte(output), &answer))
			e.version = answer.Version
			t.Log("running", e.engineRelease)
			test(t, e)
		})
	}
}

func (e realEngine) run(dir string, args ...string) (string, error) {
	return e.exec(dir, e.program, args...)
}

// shell runs a command line as a user would paste it, with this engine first on PATH.
func (e realEngine) shell(dir, line string) (string, error) {
	return e.exec(dir, "sh", "-c", `PATH="$0:$PATH"; `+line, filepath.Dir(e.program))
}

func (e realEngine) exec(dir, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, e.env
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func write(t testing.TB, name string, content []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, content, 0o644))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
