//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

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
	for _, c := range []struct {
		file string
		make func(name string) error
		want Status
		says string
	}{
		{"brackets.tf", content("a = " + strings.Repeat("[", 3_000_000)), ExitFound, "limit of 10000 levels"},
		{"deep.tf.json", content(strings.Repeat("[", 3_000_000)), ExitFound, "limit of 10000 levels"},
		{".lockaudit.hcl", content("a = " + strings.Repeat("!", 3_000_000)), ExitCannotRun, "limit of 10000 levels"},
		{"long.tf", content("a = [" + strings.Repeat("1,", 1_500_000)), ExitIncomplete, "limit of 2000000 tokens"},
		{"terms.tf", content(needBlock("hashicorp/null " + holes(50_000))), ExitFound, "limit of 512 KiB"},
		{"conflict.tf", content(needBlock("hashicorp/null >= 1.0.0, < 1.0.5, " + holes(20_000))), ExitFound, " more"},
		{"loops.tf", content("terraform { required_version = " + loops + " }"), ExitFound, "must be a string"},
		{"loops.tf.json", content(`{"module": {"a": {"source": "${` + loops + `}"}}}`), ExitFound, "limit of 64 MiB"},
		{"huge.tf", huge, ExitIncomplete, "limit of 16 MiB"},
		{"terraform.tfstate", huge, ExitIncomplete, "limit of 256 MiB"},
		{".terraform.lock.hcl", huge, ExitFound, "limit of 16 MiB"},
		{
			".terraform.lock.hcl", content(strings.Repeat("provider \"a\" {}\n", 1001)), ExitFound,
			"limit of 1000 providers",
		},
		{".terraform.lock.hcl", pipe, ExitFound, "not a regular file"},
		{"loop.tf", loop, ExitFound, "too many levels of symbolic links"},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.write("main.tf", backend)
			must(t, c.make(filepath.Join(s.dir, c.file)))
			if got := s.expect(c.want, "--engine-version=1.9.8"); !strings.Contains(got, c.file) ||
				!strings.Contains(got, c.says) || len(got) > 3000 {
				t.Errorf("%.3000s", got)
			}
		})
	}
}

func TestCallsAreAGraphAndNotATree(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("main.tf", backend+"@call a \"./m0\"\n")
	for i := range 60 {
		s.write(fmt.Sprintf("m%d/main.tf", i), fmt.Sprintf("@call a \"../m%d\"\n@call b \"../m%[1]d\"\n", i+1))
	}
	s.write("m60/main.tf", "")
	for _, command := range []string{"check", "tree", "list", "snapshot"} {
		if got := s.expect(ExitClean, command, "--engine=tofu", "--engine-version=1.11.5"); strings.Count(got,
			"\n") > 200 {
			t.Errorf("%s prints %d lines", command, strings.Count(got, "\n"))
		}
	}
}

func TestAReportThatCannotBeWrittenIsNoPass(t *testing.T) {
	t.Parallel()
	reader, closed := io.Pipe()
	must(t, reader.Close())
	for _, as := range append([]format{tableFormat, jsonFormat}, reportFormats...) {
		var stderr strings.Builder
		if got := Run(t.Context(), []string{
			"--fail-on=never", "--engine-version=1.15.5", "--format", string(as), "../../testdata/example",
		}, closed, &stderr); got != ExitCannotRun {
			t.Errorf("%s: %v, %s", as, got, &stderr)
		}
	}
}
