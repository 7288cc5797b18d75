package gitignore

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

var patterns = []string{
	".terraform*", ".terraform", ".terraform/", "**/.terraform/*", "*.hcl", "*.lock.*", "/.terraform.lock.hcl",
	"**/.terraform.lock.hcl",
	"a", "a/", "/a", "a/b", "a/*", "a/**", "**/b", "a/**/b", "a/**/", "*", "*/", "**", "?", "[ab]", "[!a]", "{a,b}",
	"b ", `b\ `, "# a", "a\r", "",
}

func TestAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	var files []string
	for _, folder := range []string{".", "a", "b", "b ", "a/a", "a/b", "a/a/b", "{a,b}"} {
		files = append(files, path.Join(folder, ".terraform.lock.hcl"), path.Join(folder, "main.tf"))
	}
	for _, name := range files {
		write(t, filepath.Join(dir, name), "")
	}
	git(t, dir, "init", "-q")
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		outer, inner := someLines(random), someLines(random)
		write(t, filepath.Join(dir, ".gitignore"), outer)
		write(t, filepath.Join(dir, "a", ".gitignore"), inner)
		kept := strings.Split(git(t, dir, "ls-files", "-z", "--others", "--exclude-standard"), "\x00")
		m := New(workspace.New(os.DirFS(dir)), ".")
		for _, name := range files {
			if got := ignored(m, name); got == slices.Contains(kept, name) {
				t.Fatalf("%q with %q, and %q in a: ignored is %v, and git disagrees", name, outer, inner, got)
			}
		}
	}
}

func someLines(random *rand.Rand) string {
	lines := make([]string, random.IntN(4))
	for i := range lines {
		lines[i] = []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))]
	}
	return strings.Join(lines, "\n") + "\n"
}

func ignored(m *Matcher, file string) bool {
	for name := range workspace.Upward(file, ".") {
		if m.Match(name, name != file) != nil {
			return true
		}
	}
	return false
}

func git(t *testing.T, dir string, args ...string) string {
	args = append([]string{"-c", "core.excludesFile=" + os.DevNull}, args...)
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func write(t *testing.T, name, content string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}
