//go:build unix

package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

type actionStep struct {
	ID, If, Uses, Run string
	With, Env         map[string]string
}

// runner runs the Action's steps as GitHub's runner would. It stands in for actions/cache, and for the Go compiler.
type runner struct {
	*testing.T
	home   string // holds the Action's source, the tool cache, the cache of actions/cache, and the workspace
	builds int
	event  []string // the variables that describe the event
}

// fakeGo builds by linking to the program under test.
const fakeGo = `#!/bin/sh
while [ "$1" != -o ]; do shift; done
mkdir -p "$2" && ln -s "$(command -v lockaudit)" "$2/lockaudit"
`

func newRunner(t *testing.T) *runner {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	r := &runner{T: t, home: t.TempDir()}
	clitest.WriteFile(t, r.at("action/action.yml"), clitest.ReadFile(t, "../../action.yml"))
	clitest.WriteFile(t, r.at("bin/go"), fakeGo)
	clitest.Must(t, os.Chmod(r.at("bin/go"), 0o755))
	clitest.Must(t, os.MkdirAll(r.at("cache"), 0o755))
	clitest.Must(t, os.CopyFS(r.at("workspace"), os.DirFS("../../testdata/example")))
	return r
}

func (r *runner) at(name string) string { return filepath.Join(r.home, name) }

// job is one use of the Action.
type job struct {
	*runner
	temp    string
	context map[string]string // such as inputs.base and steps.audit.outputs.status
	log     string
	status  int
}

// run takes the inputs, and any fields of the event under their full names.
func (r *runner) run(with map[string]string) *job {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []actionStep }
	}
	clitest.Must(r, yaml.Unmarshal([]byte(clitest.ReadFile(r, r.at("action/action.yml"))), &action))
	j := &job{runner: r, temp: r.TempDir(), context: map[string]string{
		"github.event.repository.default_branch": "main", "github.event.before": "",
		"github.event.merge_group.base_sha": "",
	}}
	for name, input := range action.Inputs {
		j.context["inputs."+name] = input.Default
	}
	for name, value := range with {
		if !strings.HasPrefix(name, "github.") {
			name = "inputs." + name
		}
		j.context[name] = value
	}
	for _, step := range action.Runs.Steps {
		condition := strings.Fields(step.If) // NAME == 'VALUE', or !=
		if j.status == 0 &&
			(step.If == "" || (j.value(condition[0]) == strings.Trim(condition[2], "'")) == (condition[1] == "==")) {
			j.step(step)
		}
	}
	return j
}

func (j *job) value(expression string) string {
	value, known := j.context[strings.Trim(expression, "${} ")]
	if !known {
		j.Fatalf("%s has no value", expression)
	}
	return value
}

func (j *job) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(j.temp, name))
	return string(content)
}

func (j *job) step(step actionStep) {
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "":
		j.script(step)
	case "actions/cache/restore":
		err := os.CopyFS(j.value(step.With["path"]), os.DirFS(j.at("cache/"+j.value(step.With["key"]))))
		j.context["steps."+step.ID+".outputs.cache-hit"] = strconv.FormatBool(err == nil)
	case "actions/cache/save":
		j.builds++
		clitest.Must(j, os.CopyFS(j.at("cache/"+j.value(step.With["key"])), os.DirFS(j.value(step.With["path"]))))
	default:
		j.Fatalf("%s may change the job's environment", step.Uses)
	}
}

func (j *job) script(step actionStep) {
	if strings.Contains(step.Run, "${{") {
		j.Fatalf("an expression in a script could run as code:\n%s", step.Run)
	}
	cmd := exec.CommandContext(j.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = j.at("workspace")
	cmd.Env = append(os.Environ(), "PATH="+j.at("bin")+":"+clitest.PathWithoutEngines(),
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+j.temp,
		"RUNNER_TOOL_CACHE="+j.at("tools"), "GITHUB_ACTION_PATH="+j.at("action"),
		"GITHUB_ENV="+j.temp+"/env", "GITHUB_PATH="+j.temp+"/path", "GITHUB_STEP_SUMMARY="+j.temp+"/summary",
		"GITHUB_OUTPUT="+j.temp+"/"+step.ID+".out")
	cmd.Env = append(cmd.Env, j.event...)
	for variable, expression := range step.Env {
		cmd.Env = append(cmd.Env, variable+"="+j.value(expression))
	}
	log, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		clitest.Must(j, err)
	}
	j.log, j.status = j.log+string(log), cmd.ProcessState.ExitCode()
	for line := range strings.Lines(j.file(step.ID + ".out")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.context["steps."+step.ID+".outputs."+name] = value
	}
}

func TestAction(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	workspace := clitest.NewSite(t).In(t, r.at("workspace"))
	workspace.Commit()
	workspace.Repo.Write("envs/staging/more.tf", "locals {}\n")
	for _, c := range []struct {
		with   map[string]string
		status int
		want   string
	}{
		{
			nil, 1,
			`(?s)^error\[empty-intersection\].*\n::error file=modules/legacy/versions.tf,line=5,.*\n` +
				`### lockaudit: 3 errors`,
		},
		{
			map[string]string{"paths": "envs/staging\n\n  envs/tools\n", "fail-on": "never", "strict": "true"}, 3,
			`\n2 roots: `,
		},
		{
			map[string]string{"paths": "envs/staging", "annotations": "false", "summary": "false"}, 0,
			`^1 root: 1 pass.*\n$`,
		},
		{
			map[string]string{"platforms": "linux_amd64", "engine-version": "1.10.0", "args": "--show=note"}, 1,
			`(?s)note\[.*Terraform 1.10.0, linux_amd64\.`,
		},
		{map[string]string{"base": "HEAD"}, 0, `(?m)^1 root: 1 pass`},
		{map[string]string{"base": "HEAD", "only-changed": "false"}, 0, `(?m)^[2-9] roots: `},
		{
			map[string]string{"paths": "--fail-on=never $(echo envs) *"}, 2,
			`--fail-on=never \$\(echo envs\) \*: no such file`,
		},
		{map[string]string{"strict": "yes"}, 2, `strict must be true or false`},
		{map[string]string{"command": "fix"}, 2, `command must be check, parity or none`},
	} {
		j := r.run(c.with)
		got := j.log + j.file("summary")
		if j.status != c.status || !regexp.MustCompile(c.want).MatchString(got) ||
			j.value("steps.audit.outputs.status") != strconv.Itoa(j.status) {
			t.Errorf("with %v: exit status %d, want %d and %s in\n%s", c.with, j.status, c.status, c.want, got)
		}
		if left := j.file("env") + j.file("path"); left != "" {
			t.Errorf("with %v, the later steps get %s", c.with, left)
		}
	}
}

func TestActionBuildsOnceForEachSource(t *testing.T) {
	t.Parallel()
	r := newRunner(t)
	for _, c := range []struct {
		source string
		builds int
	}{{"a", 1}, {"a", 1}, {"b", 2}, {"a", 2}} {
		clitest.WriteFile(t, r.at("action/cmd/main.go"), c.source)
		j := r.run(map[string]string{"command": "none"})
		_, err := os.Stat(filepath.Join(strings.TrimSpace(j.file("path")), "lockaudit"))
		if err != nil || j.status != 0 || r.builds != c.builds {
			t.Errorf("%d builds, want %d; on PATH: %v\n%s", r.builds, c.builds, err, j.log)
		}
	}
}
