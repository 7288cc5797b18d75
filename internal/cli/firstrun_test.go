package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

const needsNull = "@need hashicorp/null\nprovider \"null\" {}\n"

func TestSetupLearnsThePlatformsThatMostLocksHave(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, root := range []string{"a", "b", "c"} {
		s.write(root+"/main.tf", needsNull)
	}
	s.expect(ExitClean, "fix", "--platform", "darwin_amd64,linux_arm64", "a", "b")
	s.expect(ExitClean, "fix", "--platform", "windows_amd64", "c")

	s.expect(ExitClean, "setup", "--online", "--no-cache")
	want, err := platform.Parse([]string{"darwin_amd64", "linux_arm64", "linux_amd64", string(platform.Host)})
	must(t, err)
	if got := s.audit().Roots[0].Platforms; !slices.Equal(got, text.Strings(want)) {
		t.Errorf("got %v from\n%s", got, s.read(config.Name))
	}
}

func TestSetupWritesNothingIfNoLookUpAnswers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("main.tf", needsNull)
	s.expect(ExitClean, "fix")
	s.registry.Inject("/v1/providers/", func(http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	})
	s.expect(ExitIncomplete, "setup", "--online", "--no-cache", "--ci", "github")
	if files := s.sh("ls -A"); files != ".terraform.lock.hcl\nmain.tf" {
		t.Errorf("the folder holds %q", files)
	}
}

// setUpFor returns the files that setup writes for a forge, in a repository whose config file is in a folder.
func setUpFor(t *testing.T, forge, file, configDir string) (*site, string) {
	s := newSite(t)
	s.sh("git init -q -b main")
	s.write(filepath.Join(configDir, "main.tf"), needsNull)
	s.write(filepath.Join(configDir, config.Name), "")
	s.expect(ExitClean, "setup", "--ci", forge, "--from", "YOUR-ORG/lockaudit@COMMIT")
	return s, s.read(file)
}

func setupWorkflows(t *testing.T) (workflows []string) {
	for _, dir := range []string{".", "infra"} {
		_, workflow := setUpFor(t, "github", ".github/workflows/lockaudit.yml", dir)
		workflows = append(workflows, workflow)
	}
	return workflows
}

func TestTheGitLabJobBlocksOnlyWhatAChangeBreaks(t *testing.T) {
	t.Parallel()
	s, written := setUpFor(t, "gitlab", ".gitlab/lockaudit.yml", "infra")
	var jobs map[string]struct{ Script []string }
	must(t, yaml.Unmarshal([]byte(written), &jobs))
	s.write("infra/old/main.tf", needsNull)
	s.sh("lockaudit fix --root infra && git add . && git -c user.name=t -c user.email=t@example.com commit -qm base")

	job := "export CI_PROJECT_DIR=$PWD CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD); (" +
		strings.Join(jobs["lockaudit"].Script, " && ") + ") >/dev/null; echo $?"
	for _, change := range []struct{ text, status string }{
		{"# a comment\n", "0"}, {"resource \"random_pet\" \"a\" {}\n", "1"},
	} {
		s.write("infra/more.tf", change.text)
		if got := s.sh("set +e; " + job); got != change.status ||
			!strings.Contains(s.read("lockaudit.xml"), "<testsuites") {
			t.Errorf("%q: exit status %s, want %s", change.text, got, change.status)
		}
	}
}

// The files that setup writes must mean what the repository showed, however a folder is named.
func TestSetupKeepsEachRootsEngineAndVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	want := map[string]string{
		"a": "terraform 1.9.8", "b": "terraform 1.9.8", "c": "terraform 1.9.8", "d": "terraform 1.9.8",
		`odd [1] "${x}" *`: "terraform 1.5.7",
		"old/a":            "terraform 1.3.9",
		"old/b":            "terraform 1.3.9",
		"old/b/c":          "terraform 1.3.9",
		"mixed/a":          "tofu 1.8.1", "mixed/b": "terraform 1.9.8",
	}
	for dir, setting := range want {
		engine, version, _ := strings.Cut(setting, " ")
		s.write(dir+"/main."+map[string]string{"terraform": "tf", "tofu": "tofu"}[engine],
			fmt.Sprintf("terraform {\n  required_version = %q\n  backend \"local\" {}\n}\n", version))
	}
	s.expect(ExitClean, "setup")
	got := s.lockaudit("--format=json")
	for _, root := range decodeReport(t, got).Roots {
		if setting := root.Engine + " " + root.EngineVersion; setting != want[root.Path] {
			t.Errorf("%s: got %s, want %s", root.Path, setting, want[root.Path])
		}
		delete(want, root.Path)
	}
	if blocks := regexp.MustCompile(`(?m)^root `).FindAllString(s.read(config.Name), -1); len(want) > 0 ||
		got.stderr != "" || len(blocks) != 3 {
		t.Errorf("roots left: %v\n%s%s", want, got.stderr, s.read(config.Name))
	}
}

func TestSetupFollowsNoLinkOutOfTheRepository(t *testing.T) {
	t.Parallel()
	s, outside := newSite(t), t.TempDir()
	s.sh("git init -q")
	s.write("main.tf", needsNull)
	must(t, os.Symlink(outside, filepath.Join(s.dir, ".github")))
	s.expect(ExitCannotRun, "setup", "--ci", "github")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 || strings.Contains(s.sh("ls -A"), config.Name) {
		t.Errorf("something was written: %v", entries)
	}
}

var nextLine = regexp.MustCompile(`(?m)^next: (lockaudit .*)\n\z`)

// follow runs each next line of an audit as it is printed, and returns the commands in them.
func (s *site) follow(args ...string) (commands []string) {
	for range 6 {
		match := nextLine.FindStringSubmatch(s.lockaudit(args...).stdout)
		if match == nil {
			return commands
		}
		s.sh(match[1] + "\n")
		commands = append(commands, strings.Fields(match[1])[1])
	}
	s.Fatalf("the next lines do not end: %v", commands)
	return nil
}

func TestFollowingTheNextLinesEndsInACleanRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": needBlock("hashicorp/random")})
	s.write("a b/main.tf", needsNull+"terraform {\n  required_version = \">= 1.5\"\n}\n")
	s.write("-c/main.tf", needsNull+"@call net \"acme/net/aws\"; version = \"1.0.0\"\n")
	s.write(".gitlab-ci.yml", "variables:\n  TERRAFORM_VERSION: 1.9.8\n")
	if got, want := s.follow("--platform", "darwin_arm64"),
		[]string{"fix", "setup", "lock-modules"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s.expect(ExitClean, "--strict", "--platform", "darwin_arm64")
}

func TestNoNextLineNamesARootThatFixWouldLeave(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("broken/main.tf", needsNull+"@call gone \"../gone\"\n")
	s.write("unlocked/main.tf", needsNull)
	if got := s.follow(); !slices.Equal(got, []string{"fix"}) {
		t.Errorf("got %v", got)
	}
	if out := s.expect(ExitFound); !strings.Contains(out, "2 roots: 1 pass, 1 fail") {
		t.Error(out)
	}
}

func TestTheEnginesRemedyNamesTheMirror(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.registry.Configure(`provider_installation {
  network_mirror {
    url     = "https://ci:secret@mirror.example.com/"
    include = ["hashicorp/null"]
  }
  network_mirror {
    url     = "https://mirror.example.com/secret/"
    include = ["hashicorp/local"]
  }
  filesystem_mirror { path = "/opt/my providers" }
  direct { include = ["hashicorp/tls"] }
}`)
	s.write("main.tf", "@need hashicorp/local; hashicorp/null; hashicorp/random; hashicorp/tls\nprovider \"null\" {}\n")
	remedy := s.audit("--platform", "darwin_arm64").Findings[0].Remedy
	for _, want := range []string{
		"darwin_arm64 -net-mirror='https://mirror.example.com/' registry.terraform.io/hashicorp/null &&",
		`darwin_arm64 -net-mirror="${MIRROR_URL:?}" registry.terraform.io/hashicorp/local &&`,
		"darwin_arm64 -fs-mirror='/opt/my providers' registry.terraform.io/hashicorp/random &&",
		"darwin_arm64 registry.terraform.io/hashicorp/tls",
	} {
		if !strings.Contains(remedy, want) {
			t.Errorf("no %q in\n%s", want, remedy)
		}
	}
}
