package enginetest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/command/drift"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// driftWorld is a repository, the modules that it calls, and machines that have cloned it.
type driftWorld struct{ *clitest.Site }

const driftRoot = `@need hashicorp/null >= 3.1
@call net "acme/net/aws"; version = "~> 1.0"
@call disk "git::file://GIT?ref=main"
@call same_disk "git::file://GIT?ref=main"
@call tagged "git::file://GIT?ref=v1.0.0"
`

func newDriftWorld(t *testing.T, e clitest.Engine) *driftWorld {
	w := &driftWorld{clitest.NewSiteFor(t, e)}
	putFirstOnPath(w.Site)
	w.release("1.0.0")

	w.commitTo("module", map[string]string{"main.tf": "# first\n", ".gitignore": "*.zip\n"})
	w.shIn("module", "git tag v1.0.0")
	root := clitest.Expand(t, strings.ReplaceAll(driftRoot, "GIT", w.Repo.Path("module")), e.Name)
	w.commitTo("origin", map[string]string{
		".gitignore": ".terraform/\n", "envs/dev/main.tf": root,
		"envs/dev/.terraform.lock.hcl": clitest.Expand(t, "@lock hashicorp/null 3.1.0 h1\n", e.Name),
	})
	return w
}

func (w *driftWorld) release(version string) {
	w.Registry.PublishModule("acme/net/aws", version, map[string]string{"main.tf": "# " + version + "\n"})
}

// shIn runs a command line that must succeed, in a folder.
func (w *driftWorld) shIn(dir, line string) string {
	w.Helper()
	output, err := w.Engine.Shell(w.Repo.Path(dir), line)
	if err != nil {
		w.Fatalf("%s: %v\n%s", line, err, output)
	}
	return strings.TrimSpace(output)
}

func (w *driftWorld) commitTo(repository string, files map[string]string) {
	for name, content := range files {
		clitest.WriteFile(w, filepath.Join(w.Repo.Dir, repository, name), content)
	}
	w.shIn(repository,
		"git init -q -b main && git add -A && git commit -qm change")
}

// setUp clones the repository to a machine, and runs init there with some variables.
func (w *driftWorld) setUp(machine, variables string) {
	w.shIn("", fmt.Sprintf("git clone -q origin %s && %s %s -chdir=%[1]s/envs/dev init -lockfile=readonly",
		machine, variables, w.Engine.Name))
}

// snapshot takes one of a machine, and returns its path.
func (w *driftWorld) snapshot(machine string) string {
	name := w.Repo.Path(machine + ".json")
	w.Expect(cli.ExitClean, "snapshot", "--label", machine, "--output", name, w.Repo.Path(machine))
	if content := clitest.ReadFile(w, name); strings.Contains(content, filepath.Base(filepath.Dir(w.Repo.Dir))) {
		w.Errorf("the snapshot names this machine's folders:\n%s", content)
	}
	return name
}

// differs compares the laptop with another machine, and demands exactly these differences, each as KIND SUBJECT.
func (w *driftWorld) differs(other string, want ...string) []drift.Difference {
	w.Helper()
	run := w.Run("drift", "--strict", "--format", "json", w.snapshot("laptop"), w.snapshot(other))
	var result drift.Report
	clitest.Must(w, json.Unmarshal([]byte(run.Stdout+run.Stderr), &result))
	var got []string
	for _, d := range result.Differences {
		got = append(got, string(d.Kind)+" "+strings.TrimPrefix(d.Subject, w.Engine.Name.Host()+"/"))
	}
	if !slices.Equal(got, want) || run.Status != cli.Status(min(len(want), 1)) || len(result.MissingHashes) > 0 {
		w.Fatalf("%v, want %v:\n%s", run.Status, want, run.Stdout)
	}
	return result.Differences
}

// mend runs the remedy of a difference on a machine.
func (w *driftWorld) mend(machine string, d drift.Difference) {
	_, command, _ := strings.Cut(d.Remedy, "\n")
	w.shIn(machine, command)
}

func TestDriftFromAModuleReleasedBetweenTwoInits(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		w := newDriftWorld(t, e)
		w.setUp("laptop", "")
		w.shIn("", "mkdir cache")
		w.setUp("twin", `TF_PLUGIN_CACHE_DIR="$PWD/cache"`)
		w.differs("twin")

		w.release("1.4.0")
		w.setUp("ci", "")
		d := w.differs("ci", "module-version module.net")[0]
		if d.Root != "envs/dev" || d.Values["laptop"] != "1.0.0" || d.Values["ci"] != "1.4.0" ||
			d.Location.String() != "envs/dev/main.tf:8" || !strings.Contains(d.Cause, "newest version in ~> 1.0") {
			t.Errorf("got %+v", d)
		}
		w.mend("laptop", d)
		w.differs("ci")

		w.commitTo("module", map[string]string{"main.tf": "# second\n"})
		w.mend("ci", d)
		d = w.differs("ci", "module-version module.disk", "module-version module.same_disk")[1]
		if d.Values["ci"] != w.shIn("module", "git rev-parse main") || !strings.Contains(d.Cause, "follows a branch") {
			t.Errorf("got %+v", d)
		}
	})
}

func TestDriftFromWhatOneMachineDid(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		w := newDriftWorld(t, e)
		w.setUp("laptop", "")
		w.setUp("ci", "")
		blames := func(d drift.Difference, machine, cause string) {
			t.Helper()
			if !slices.Equal(d.Odd, []string{machine}) || !strings.Contains(d.Cause, cause) {
				t.Errorf("got %+v, want %s blamed: %s", d, machine, cause)
			}
		}

		w.shIn("laptop/envs/dev", string(e.Name)+" init -upgrade")
		blames(w.differs("ci", "locked-version hashicorp/null")[0], "laptop", "rewritten on laptop")

		w.shIn("", "cp laptop/envs/dev/.terraform.lock.hcl ci/envs/dev")
		d := w.differs("ci", "installed-version hashicorp/null")[0]
		blames(d, "ci", "init has not been run on ci")
		w.mend("ci", d)
		w.shIn("ci", "rm -r envs/dev/.terraform/providers/*/hashicorp/null/3.1.0") // which stays behind on the laptop
		w.differs("ci")

		unpacked := "envs/dev/.terraform/providers/*/hashicorp/null/3.2.1"
		w.shIn("ci", fmt.Sprintf("echo | tee -a %s/%s/*", unpacked, platform.Host))
		d = w.differs("ci", "package-content hashicorp/null")[0]
		blames(d, "ci", "edited")
		w.shIn("ci", "rm -r "+unpacked)
		w.mend("ci", d)

		w.shIn("laptop", "echo '# debug' >> envs/dev/.terraform/modules/tagged/main.tf")
		w.mend("laptop", w.differs("ci", "module-content module.tagged")[0])
		w.differs("ci")
	})
}
