//go:build unix

package cli_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// holes returns a constraint that excludes n versions.
func holes(n int) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf("!= 1.0.%d", i)
	}
	return strings.Join(terms, ", ")
}

func TestHostileFilesAreRefusedByName(t *testing.T) {
	if testing.Short() {
		t.Skip("each file runs up to a limit, which takes seconds in all")
	}
	t.Parallel()
	content := func(text string) func(string) error {
		return func(name string) error { return os.WriteFile(name, []byte(text), 0o644) }
	}
	huge := func(name string) error { return errors.Join(content("")(name), os.Truncate(name, 4<<30)) }
	pipe := func(name string) error { return syscall.Mkfifo(name, 0o644) }
	loop := func(name string) error { return os.Symlink(name, name) }
	loops := strings.Repeat("[for a in [1, 2, 3, 4] : ", 30) + "a" + strings.Repeat("]", 30)
	negations := "a = " + strings.Repeat("!", 3_000_000)
	conflict := clitest.Need("hashicorp/null >= 1.0.0, < 1.0.5, " + holes(20_000))
	loopsInJSON := `{"module": {"a": {"source": "${` + loops + `}"}}}`
	for _, c := range []struct {
		file string
		make func(name string) error
		want cli.Status
		says string
	}{
		{"brackets.tf", content("a = " + strings.Repeat("[", 3_000_000)), cli.ExitFound, "limit of 10000 levels"},
		{"deep.tf.json", content(strings.Repeat("[", 3_000_000)), cli.ExitFound, "limit of 10000 levels"},
		{".lockaudit.hcl", content(negations), cli.ExitCannotRun, "limit of 10000 levels"},
		{"long.tf", content("a = [" + strings.Repeat("1,", 1_500_000)), cli.ExitIncomplete, "limit of 2000000 tokens"},
		{"terms.tf", content(clitest.Need("hashicorp/null " + holes(50_000))), cli.ExitFound, "limit of 512 KiB"},
		{"conflict.tf", content(conflict), cli.ExitFound, " more"},
		{"loops.tf", content("terraform { required_version = " + loops + " }"), cli.ExitFound, "must be a string"},
		{"loops.tf.json", content(loopsInJSON), cli.ExitFound, "limit of 64 MiB"},
		{"huge.tf", huge, cli.ExitIncomplete, "limit of 16 MiB"},
		{"terraform.tfstate", huge, cli.ExitIncomplete, "limit of 256 MiB"},
		{".terraform.lock.hcl", huge, cli.ExitFound, "limit of 16 MiB"},
		{
			".terraform.lock.hcl", content(strings.Repeat("provider \"a\" {}\n", 1001)), cli.ExitFound,
			"limit of 1000 providers",
		},
		{".terraform.lock.hcl", pipe, cli.ExitFound, "not a regular file"},
		{"loop.tf", loop, cli.ExitFound, "too many levels of symbolic links"},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			s := clitest.NewSite(t)
			s.Repo.Write("main.tf", clitest.Backend)
			clitest.Must(t, c.make(s.Repo.Path(c.file)))
			got := s.Expect(c.want, "--engine-version=1.9.8")
			if !strings.Contains(got, c.file) || !strings.Contains(got, c.says) || len(got) > 3000 {
				t.Errorf("%.3000s", got)
			}
		})
	}
}

func TestCallsAreAGraphAndNotATree(t *testing.T) {
	t.Parallel()
	s := clitest.NewSite(t)
	s.Repo.Write("main.tf", clitest.Backend+"@call a \"./m0\"\n")
	for i := range 60 {
		s.Repo.Write(fmt.Sprintf("m%d/main.tf", i), fmt.Sprintf("@call a \"../m%d\"\n@call b \"../m%[1]d\"\n", i+1))
	}
	s.Repo.Write("m60/main.tf", "")
	for _, command := range []string{"check", "tree", "list", "snapshot"} {
		got := s.Expect(cli.ExitClean, command, "--engine=tofu", "--engine-version=1.11.5")
		if lines := strings.Count(got, "\n"); lines > 200 {
			t.Errorf("%s prints %d lines", command, lines)
		}
	}
}

func TestAReportThatCannotBeWrittenIsNoPass(t *testing.T) {
	t.Parallel()
	formats := []string{"table", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"}
	reader, closed := io.Pipe()
	clitest.Must(t, reader.Close())
	for _, as := range formats {
		var stderr strings.Builder
		args := []string{"--fail-on=never", "--engine-version=1.15.5", "--format", as, clitest.Testdata + "/example"}
		if got := cli.Run(t.Context(), args, closed, &stderr); got != cli.ExitCannotRun {
			t.Errorf("%s: %v, %s", as, got, &stderr)
		}
	}
}
