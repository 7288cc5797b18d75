package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/drift"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// driftWorld is a repository, the modules that it calls, and machines that have cloned it.
type driftWorld struct {
	*testing.T
	engine   realEngine
	registry *registrytest.Server
	dir      string
}

const driftRoot = `@need hashicorp/null >= 3.1
@call net "acme/net/aws"; version = "~> 1.0"
@call disk "git::file://GIT?ref=main"
@call same_disk "git::file://GIT?ref=main"
@call tagged "git::file://GIT?ref=v1.0.0"
`

func newDriftWorld(t *testing.T, e realEngine) *driftWorld {
	w := &driftWorld{T: t, engine: e, registry: registrytest.Start(t), dir: t.TempDir()}
	t.Setenv("PATH", filepath.Dir(e.program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	w.engine.env = w.registry.Env()
	w.registry.Publish("hashicorp/null", "3.1.0", "3.2.1")
	w.release("1.0.0")

	w.commit("module", map[string]string{"main.tf": "# first\n", ".gitignore": "*.zip\n"})
	w.sh("module", "git tag v1.0.0")
	root := expand(t, strings.ReplaceAll(driftRoot, "GIT", filepath.Join(w.dir, "module")), e.engine)
	w.commit("origin", map[string]string{
		".gitignore": ".terraform/\n", "envs/dev/main.tf": root,
		"envs/dev/.terraform.lock.hcl": expand(t, "@lock hashicorp/null 3.1.0 h1\n", e.engine),
	})
	return w
}

func (w *driftWorld) release(version string) {
	w.registry.PublishModule("acme/net/aws", version, map[string]string{"main.tf": "# " + version + "\n"})
}

func (w *driftWorld) sh(dir, line string) string {
	w.Helper()
	output, err := w.engine.shell(filepath.Join(w.dir, dir), line)
	if err != nil {
		w.Fatalf("%s: %v\n%s", line, err, output)
	}
	return strings.TrimSpace(output)
}

func (w *driftWorld) commit(repository string, files map[string]string) {
	for name, content := range files {
		write(w, filepath.Join(w.dir, repository, name), []byte(content))
	}
	w.sh(repository,
		"git init -q -b main && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm change")
}

// setUp clones the repository to a machine, and runs init there with some variables.
func (w *driftWorld) setUp(machine, variables string) {
	w.sh("", fmt.Sprintf("git clone -q origin %s && %s %s -chdir=%[1]s/envs/dev init -lockfile=readonly",
		machine, variables, w.engine.engine))
}

func (w *driftWorld) snapshot(machine string) string {
	name := filepath.Join(w.dir, machine+".json")
	var stderr bytes.Buffer
	if Run(w.Context(), []string{"snapshot", "--label", machine, "--output", name, filepath.Join(w.dir, machine)},
		&stderr, &stderr) != ExitClean {
		w.Fatal(stderr.String())
	}
	if content, _ := os.ReadFile(name); bytes.Contains(content, []byte(filepath.Base(filepath.Dir(w.dir)))) {
		w.Errorf("the snapshot names this machine's folders:\n%s", content)
	}
	return name
}

// expect compares the laptop with another machine, and demands exactly these differences, each as KIND SUBJECT.
func (w *driftWorld) expect(other string, want ...string) []drift.Difference {
	w.Helper()
	var out bytes.Buffer
	exit := Run(w.Context(), []string{"drift", "--strict", "--format", "json", w.snapshot("laptop"), w.snapshot(other)},
		&out, &out)
	var result drift.Report
	must(w, json.Unmarshal(out.Bytes(), &result))
	var got []string
	for _, d := range result.Differences {
		got = append(got, string(d.Kind)+" "+strings.TrimPrefix(d.Subject, w.engine.engine.Host()+"/"))
	}
	if !slices.Equal(got, want) || exit != Status(min(len(want), 1)) || len(result.MissingHashes) > 0 {
		w.Fatalf("%v, want %v:\n%s", exit, want, &out)
	}
	return result.Differences
}

func (w *driftWorld) mend(machine string, d drift.Difference) {
	_, command, _ := strings.Cut(d.Remedy, "\n")
	w.sh(machine, command)
}

func TestDriftFromAModuleReleasedBetweenTwoInits(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		w := newDriftWorld(t, e)
		w.setUp("laptop", "")
		w.sh("", "mkdir cache")
		w.setUp("twin", `TF_PLUGIN_CACHE_DIR="$PWD/cache"`)
		w.expect("twin")

		w.release("1.4.0")
		w.setUp("ci", "")
		d := w.expect("ci", "module-version module.net")[0]
		if d.Root != "envs/dev" || d.Values["laptop"] != "1.0.0" || d.Values["ci"] != "1.4.0" ||
			d.Location.String() != "envs/dev/main.tf:8" || !strings.Contains(d.Cause, "newest version in ~> 1.0") {
			t.Errorf("got %+v", d)
		}
		w.mend("laptop", d)
		w.expect("ci")

		w.commit("module", map[string]string{"main.tf": "# second\n"})
		w.mend("ci", d)
		d = w.expect("ci", "module-version module.disk", "module-version module.same_disk")[1]
		if d.Values["ci"] != w.sh("module", "git rev-parse main") || !strings.Contains(d.Cause, "follows a branch") {
			t.Errorf("got %+v", d)
		}
	})
}

func TestDriftFromWhatOneMachineDid(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e realEngine) {
		w := newDriftWorld(t, e)
		w.setUp("laptop", "")
		w.setUp("ci", "")
		blames := func(d drift.Difference, machine, cause string) {
			t.Helper()
			if !slices.Equal(d.Odd, []string{machine}) || !strings.Contains(d.Cause, cause) {
				t.Errorf("got %+v, want %s blamed: %s", d, machine, cause)
			}
		}

		w.sh("laptop/envs/dev", string(e.engine)+" init -upgrade")
		blames(w.expect("ci", "locked-version hashicorp/null")[0], "laptop", "rewritten on laptop")

		w.sh("", "cp laptop/envs/dev/.terraform.lock.hcl ci/envs/dev")
		d := w.expect("ci", "installed-version hashicorp/null")[0]
		blames(d, "ci", "init has not been run on ci")
		w.mend("ci", d)
		w.sh("ci", "rm -r envs/dev/.terraform/providers/*/hashicorp/null/3.1.0") // which stays behind on the laptop
		w.expect("ci")

		unpacked := "envs/dev/.terraform/providers/*/hashicorp/null/3.2.1"
		w.sh("ci", fmt.Sprintf("echo | tee -a %s/%s/*", unpacked, platform.Host))
		d = w.expect("ci", "package-content hashicorp/null")[0]
		blames(d, "ci", "edited")
		w.sh("ci", "rm -r "+unpacked)
		w.mend("ci", d)

		w.sh("laptop", "echo '# debug' >> envs/dev/.terraform/modules/tagged/main.tf")
		w.mend("laptop", w.expect("ci", "module-content module.tagged")[0])
		w.expect("ci")
	})
}

func TestDocsShowRealDrift(t *testing.T) {
	t.Chdir("../../testdata/snapshot")
	checkTranscripts(t, "../../docs/drift.md")
}
