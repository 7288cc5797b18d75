package main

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
)

func readText(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

// recipes returns the YAML blocks of the pages on CI and on drift.
func recipes(t *testing.T) []string {
	var blocks []string
	pages := readText(t, "../../docs/ci.md") + readText(t, "../../docs/drift.md")
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(pages, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestRecipesAreYAML(t *testing.T) {
	for _, recipe := range recipes(t) {
		if err := yaml.Unmarshal([]byte(recipe), new(yaml.Node)); err != nil {
			t.Errorf("%v in\n%s", err, recipe)
		}
	}
}

func TestWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ACTIONLINT") == "" {
		t.Skip("actionlint is not installed")
	}
	// As a local action, ours has its inputs and outputs checked too.
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	write(t, filepath.Join(dir, "action.yml"), []byte(readText(t, "../../action.yml")))
	for i, recipe := range recipes(t) {
		if strings.Contains(recipe, "\njobs:\n") {
			write(t, filepath.Join(dir, ".github", "workflows", strconv.Itoa(i)+".yml"), []byte(strings.ReplaceAll(recipe, "YOUR-ORG/lockaudit@COMMIT", "./")))
		}
	}
	lint := exec.CommandContext(t.Context(), "actionlint") // it fails if it finds no workflow
	lint.Dir = dir
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// runAction runs the Action's last step as a runner would, and returns its log, summary and outputs in one text.
func runAction(t *testing.T, with map[string]string) (string, int) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(readText(t, "../../action.yml")), &action))
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Fatalf("an expression in a script could run as code:\n%s", step.Run)
		}
	}
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	summary, outputs := filepath.Join(t.TempDir(), "summary"), filepath.Join(t.TempDir(), "outputs")
	write(t, summary, nil)
	cmd := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = t.TempDir()
	must(t, os.CopyFS(cmd.Dir, os.DirFS("../../testdata/example")))
	cmd.Env = append(os.Environ(), "PATH="+pathWithoutEngines(), "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+outputs)
	for variable, expression := range step.Env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		input, declared := action.Inputs[name]
		if !declared {
			t.Fatalf("%s is no input", expression)
		}
		if value, given := with[name]; given {
			input.Default = value
		}
		cmd.Env = append(cmd.Env, variable+"="+input.Default)
	}
	log, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return string(log) + readText(t, summary) + readText(t, outputs), cmd.ProcessState.ExitCode()
}

func TestAction(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for _, c := range []struct {
		with   map[string]string
		status int
		want   string
	}{
		{nil, 1, `(?s)^error\[empty-intersection\].*\n::error file=modules/legacy/versions.tf,line=5,.*\n### lockaudit: 3 errors`},
		{map[string]string{"paths": "envs/staging\n\n  envs/tools\n", "fail-on": "never", "strict": "true"}, 3, `\n2 roots: `},
		{map[string]string{"paths": "envs/staging", "annotations": "false", "summary": "false"}, 0, `^1 root: 1 pass.*\nstatus=0\n$`},
		{map[string]string{"platforms": "linux_amd64", "engine-version": "1.10.0", "args": "--show=note"}, 1, `(?s)note\[.*Terraform 1.10.0, linux_amd64\.`},
		{map[string]string{"paths": "--fail-on=never $(echo envs) *"}, 2, `--fail-on=never \$\(echo envs\) \*: no such file`},
		{map[string]string{"strict": "yes"}, 2, `strict must be true or false`},
		{map[string]string{"command": "fix"}, 2, `command must be check, parity or none`},
	} {
		got, status := runAction(t, c.with)
		if status != c.status || !regexp.MustCompile(c.want).MatchString(got) || !strings.HasSuffix(got, "status="+strconv.Itoa(status)+"\n") {
			t.Errorf("with %v: exit status %d, want %d and %s in\n%s", c.with, status, c.status, c.want, got)
		}
	}
}

func TestHookWakesForWhatDecidesAVerdict(t *testing.T) {
	var hooks []struct {
		ID, Files string
		AlwaysRun bool `yaml:"always_run"`
	}
	must(t, yaml.Unmarshal([]byte(readText(t, "../../.pre-commit-hooks.yaml")), &hooks))
	for _, hook := range hooks {
		if !hook.AlwaysRun {
			t.Errorf("%s would sleep through a commit that deletes a lock", hook.ID)
		}
	}
	files := regexp.MustCompile(hooks[0].Files)
	for name, want := range map[string]bool{
		"a/main.tf": true, "a/b.tofu.json": true, "a/.terraform.lock.hcl": true, ".lockaudit.hcl": true, "a/b.auto.tfvars": true,
		".terraform-version": true, "a/.tool-versions": true, "mise.toml": true, ".gitignore": true,
		"README.md": false, "package.json": false, "a/main.tf.md": false, "promise.toml": false,
	} {
		if files.MatchString(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
