package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/config"
)

const needsNull = "@need hashicorp/null\nprovider \"null\" {}\n"

// setUpFor returns the files that setup writes for a forge, in a repository whose config file is in a folder.
func setUpFor(t *testing.T, forge, file, configDir string) (*clitest.Site, string) {
	s := clitest.NewSite(t)
	s.Sh("git init -q -b main")
	s.Repo.Write(filepath.Join(configDir, "main.tf"), needsNull)
	s.Repo.Write(filepath.Join(configDir, config.Name), "")
	s.Expect(cli.ExitClean, "setup", "--ci", forge, "--from", "YOUR-ORG/lockaudit@COMMIT")
	return s, s.Repo.Read(file)
}

// setupWorkflows returns the GitHub workflow that setup writes, for a config file at the top and for one in a folder.
func setupWorkflows(t *testing.T) (workflows []string) {
	for _, dir := range []string{".", "infra"} {
		_, workflow := setUpFor(t, "github", ".github/workflows/lockaudit.yml", dir)
		workflows = append(workflows, workflow)
	}
	return workflows
}

var yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")

// recipes returns the YAML blocks of the manual, and the workflows that setup writes.
func recipes(t *testing.T) []string {
	blocks := setupWorkflows(t)
	for _, page := range manual(t) {
		for _, match := range yamlBlock.FindAllStringSubmatch(clitest.ReadFile(t, page), -1) {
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

// githubSteps matches a recipe that is only the steps of a job.
var githubSteps = regexp.MustCompile(`^- \w+:`)

func TestWorkflowsPassActionlint(t *testing.T) {
	if _, err := exec.LookPath("actionlint"); err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ACTIONLINT") == "" {
		t.Skip("actionlint is not installed")
	}
	// As a local action, ours has its inputs and outputs checked too.
	dir := t.TempDir()
	clitest.Must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	clitest.WriteFile(t, filepath.Join(dir, "action.yml"), clitest.ReadFile(t, "../../action.yml"))
	for i, recipe := range recipes(t) {
		if githubSteps.MatchString(recipe) {
			recipe = "on: pull_request\njobs:\n job:\n  runs-on: ubuntu-latest\n  steps:\n  " +
				strings.ReplaceAll(recipe, "\n", "\n  ")
		}
		if strings.Contains(recipe, "\njobs:\n") {
			clitest.WriteFile(t, filepath.Join(dir, ".github", "workflows", strconv.Itoa(i)+".yml"),
				strings.ReplaceAll(recipe, "YOUR-ORG/lockaudit@COMMIT", "./"))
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
	clitest.Must(t, yaml.Unmarshal([]byte(clitest.ReadFile(t, "../../.pre-commit-hooks.yaml")), &hooks))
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
