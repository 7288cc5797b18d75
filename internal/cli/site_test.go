package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// site is a repository, a registry that has all of [published], and a user whose set-up leads there.
// Programs run as processes of their own in that environment, so tests can be parallel.
type site struct {
	*testing.T
	registry *stockedRegistry
	engine   realEngine // without a program, unless the site was made for a real one
	dir      string
}

// newSite is for a test that runs no engine.
func newSite(t *testing.T) *site {
	return newSiteFor(t, realEngine{engineRelease: engineRelease{lockfile.Terraform, "1.15.5"}})
}

func newSiteFor(t *testing.T, e realEngine) *site {
	s := &site{T: t, registry: startStockedRegistry(t), engine: e, dir: t.TempDir()}
	s.engine.env = append(s.registry.Env(), "GOCOVERDIR="+os.Getenv("GOCOVERDIR"))
	if e.program == "" {
		s.setenv("PATH=" + pathWithoutEngines())
	}
	return s
}

// pathWithoutEngines keeps lockaudit from asking an installed engine for its version, which is slow and differs by
// machine. A folder that also has sh or git has to stay.
var pathWithoutEngines = sync.OnceValue(func() string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		has := func(program string) bool {
			_, err := exec.LookPath(filepath.Join(dir, program))
			return err == nil
		}
		return (has("terraform") || has("tofu")) && !has("sh") && !has("git")
	})
	return strings.Join(dirs, string(os.PathListSeparator))
})

// setenv takes NAME=VALUE.
func (s *site) setenv(variables ...string) { s.engine.env = append(s.engine.env, variables...) }

// write expands the macros of testdata/cases/README.md.
func (s *site) write(name, content string) {
	s.Helper()
	write(s, filepath.Join(s.dir, name), []byte(expand(s, content, s.engine.engine)))
}

func (s *site) read(name string) string {
	s.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	must(s, err)
	return string(content)
}

// leanGit spares the tests' own git commands the sample hooks of a new repository, and a further process after each
// commit.
const leanGit = "export GIT_TEMPLATE_DIR= GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=maintenance.auto " +
	"GIT_CONFIG_VALUE_0=false; "

// sh runs a command line that must succeed, in the repository. $ENGINE is the real engine.
func (s *site) sh(line string) string {
	s.Helper()
	output, err := s.engine.exec(s.dir, "sh", "-ec", leanGit+"ENGINE=$0; "+line, s.engine.program)
	if err != nil {
		s.Fatalf("%s: %v\n%s", line, err, output)
	}
	return strings.TrimSpace(output)
}

// command prepares a run of lockaudit, which TestMain has put on PATH.
func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "lockaudit", args...)
	cmd.Dir, cmd.Env = s.dir, s.engine.env
	return cmd
}

// ran is a finished run of lockaudit.
type ran struct {
	status         Status
	stdout, stderr string
}

func (s *site) lockaudit(args ...string) ran {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(s, err)
	}
	return ran{Status(cmd.ProcessState.ExitCode()), stdout.String(), stderr.String()}
}

// expect demands an exit status, and returns all that was printed.
func (s *site) expect(want Status, args ...string) string {
	s.Helper()
	got := s.lockaudit(args...)
	if got.status != want {
		s.Fatalf("lockaudit %s: %v, want %d\n%s%s", strings.Join(args, " "), got.status, want, got.stdout, got.stderr)
	}
	return got.stdout + got.stderr
}

// audit returns the report for the site's engine.
func (s *site) audit(args ...string) *report.Report {
	s.Helper()
	return decodeReport(s,
		s.lockaudit(slices.Concat([]string{
			"--format=json", "--engine", string(s.engine.engine), "--engine-version", s.engine.version,
		}, args)...))
}

func decodeReport(t testing.TB, got ran) *report.Report {
	t.Helper()
	result := new(report.Report)
	if err := json.Unmarshal([]byte(got.stdout), result); err != nil {
		t.Fatalf("%v: %v\n%s", got.status, err, got.stderr)
	}
	return result
}

func TestRealEnginesInstallFromTheTestRegistry(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		s := newSiteFor(t, e)
		s.registry.PublishModule("acme/net/aws", "1.0.0",
			map[string]string{"main.tf": needBlock(registrytest.Private + "/acme/null")})
		s.write("main.tf", "@need hashicorp/random\n@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
		s.sh("$ENGINE init && $ENGINE providers lock -platform=windows_amd64")
		for _, on := range []platform.Platform{platform.Host, "windows_amd64"} {
			p := registrytest.Package{Provider: "acme/null", Version: "1.0.0", Platform: on}
			if lock := s.read(lockfile.Name); !strings.Contains(lock, string(p.H1())) ||
				!strings.Contains(lock, string(p.ZH())) {
				t.Errorf("no hashes for %s in\n%s", on, lock)
			}
		}

		s.registry.UseMirror()
		s.registry.ForgetRequests()
		s.sh("rm -r .terraform && $ENGINE init -lockfile=readonly")
		if direct := s.registry.Requests("^/v1/providers/"); len(direct) > 0 {
			t.Errorf("the mirror was passed by: %v", direct)
		}
		if got := outcome(s.audit("--online")); !slices.Equal(got, []string{"pass"}) {
			t.Errorf("got %v", got)
		}
	})
}
