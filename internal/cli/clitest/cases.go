package clitest

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Case is one root of testdata/cases, whose README has the format, and what is expected of it.
type Case struct {
	Name         string // TOPIC/TITLE
	Expectations []string
	Files        []txtar.File
}

// archives returns the txtar files in a folder of testdata, and the name of each without its extension.
func archives(t testing.TB, folder string) (topics []string, parsed []*txtar.Archive) {
	names, err := filepath.Glob(filepath.Join(Testdata, folder, "*.txtar"))
	Must(t, err)
	if len(names) == 0 {
		t.Fatalf("testdata/%s has no cases", folder)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		Must(t, err)
		topics = append(topics, strings.TrimSuffix(filepath.Base(name), ".txtar"))
		parsed = append(parsed, archive)
	}
	return topics, parsed
}

// ReadCases returns every case.
func ReadCases(t testing.TB) (cases []*Case) {
	topics, parsed := archives(t, "cases")
	for i, archive := range parsed {
		for _, file := range archive.Files {
			if title, starts := strings.CutPrefix(file.Name, "case "); starts {
				expectations := strings.Split(strings.TrimSpace(string(file.Data)), "\n")
				cases = append(cases, &Case{Name: topics[i] + "/" + title, Expectations: expectations})
				continue
			}
			file.Data = bytes.TrimLeft(file.Data, "\n") // so that a file before the next case can be empty
			last := cases[len(cases)-1]
			last.Files = append(last.Files, file)
		}
	}
	return cases
}

// Applies reports whether a release knows the language that the case is written in.
func (c *Case) Applies(t testing.TB, r Release) bool {
	selector, limited := strings.CutPrefix(c.Expectations[0], "only ")
	return !limited || r.Matches(t, selector)
}

// Want returns the words of the last expectation that applies to a release.
func (c *Case) Want(t testing.TB, r Release) (words []string) {
	for _, line := range c.Expectations {
		selector, expected, conditional := strings.Cut(line, ": ")
		if !conditional {
			words = strings.Fields(line)
		} else if r.Matches(t, selector) {
			words = strings.Fields(expected)
		}
	}
	return words
}

// Unpack writes the case into a folder whose name needs quoting, and returns that folder.
func (c *Case) Unpack(t testing.TB, engine lockfile.Engine) string {
	dir := filepath.Join(t.TempDir(), "it's café")
	for _, file := range c.Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		name = filepath.Join(dir, name)
		switch {
		case isLink:
			systemtest.NeedLinks(t)
			Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
			Must(t, os.Symlink(target, name))
		case strings.HasSuffix(file.Name, "/"):
			Must(t, os.MkdirAll(name, 0o755))
		default:
			WriteFile(t, name, Expand(t, string(file.Data), engine))
		}
	}
	return dir
}

var firstWord = regexp.MustCompile(`[\w-]+`)

// Place names a line of an unpacked file as an expectation does: by the line of the case, before macros are expanded.
func (c *Case) Place(t testing.TB, engine lockfile.Engine, name string, line int) string {
	var written []string
	if i := slices.IndexFunc(c.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		written = strings.Split(string(c.Files[i].Data), "\n")
	}
	for i, text := range written {
		expanded := strings.Split(Expand(t, text, engine), "\n")
		switch {
		case line > len(expanded):
			line -= len(expanded)
		case macro.MatchString(text):
			return fmt.Sprintf("%s:%d(%s)", name, i+1, firstWord.FindString(expanded[line-1]))
		default:
			return fmt.Sprintf("%s:%d", name, i+1)
		}
	}
	return fmt.Sprintf("%s:%d", name, len(written)+line)
}

// UnitCases is one file of testdata/terragrunt, whose README has the format.
type UnitCases []txtar.File

// EachUnitCases runs a parallel subtest for each of those files.
func EachUnitCases(t *testing.T, test func(*testing.T, UnitCases)) {
	topics, parsed := archives(t, "terragrunt")
	for i, archive := range parsed {
		t.Run(topics[i], func(t *testing.T) {
			t.Parallel()
			test(t, archive.Files)
		})
	}
}

var wantComment = regexp.MustCompile(`# want (?:(\S+): )?(.*?)(?:",)?$`)

// Unpack makes the site's folder a git repository with these files. It returns what is expected of each root, and each
// line that is marked as blamed, as FILE:LINE.
func (c UnitCases) Unpack(s *Site) (wants map[string]string, blamed []string) {
	s.Sh("git init --quiet")
	wants = map[string]string{}
	for _, file := range c {
		s.Repo.Write(file.Name, string(file.Data))
		for i, line := range strings.Split(s.Repo.Read(file.Name), "\n") {
			if match := wantComment.FindStringSubmatch(line); match != nil {
				wants[path.Join(path.Dir(file.Name), match[1])] = match[2]
			}
			if strings.Contains(line, "# blamed") {
				blamed = append(blamed, fmt.Sprintf("%s:%d", file.Name, i+1))
			}
		}
	}
	return wants, blamed
}
