package cli

import (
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

// recipes returns the YAML blocks of the manual, and the workflows that setup writes.
func recipes(t *testing.T) []string {
	blocks := setupWorkflows(t)
	for _, page := range manual(t) {
		for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readText(t, page), -1) {
			blocks = append(blocks, match[1])
		}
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
			write(t, filepath.Join(dir, ".github", "workflows", strconv.Itoa(i)+".yml"),
				[]byte(strings.ReplaceAll(recipe, "YOUR-ORG/lockaudit@COMMIT", "./")))
		}
	}
	lint := exec.CommandContext(t.Context(), "actionlint") // it fails if it finds no workflow
	lint.Dir = dir
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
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
		"a/main.tf":             true,
		"a/b.tofu.json":         true,
		"a/.terraform.lock.hcl": true,
		".lockaudit.hcl":        true,
		"a/b.auto.tfvars":       true,
		".terraform-version":    true, "a/.tool-versions": true, "mise.toml": true, ".gitignore": true,
		"README.md": false, "package.json": false, "a/main.tf.md": false, "promise.toml": false,
	} {
		if files.MatchString(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
