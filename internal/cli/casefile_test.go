package cli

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

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// testCase is one root and what is expected of it. testdata/cases/README.md has the format.
type testCase struct {
	name         string
	expectations []string
	files        []txtar.File
}

func readCases(t *testing.T) []*testCase {
	names, err := filepath.Glob("../../testdata/cases/*.txtar")
	must(t, err)
	var cases []*testCase
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		for _, file := range archive.Files {
			if title, ok := strings.CutPrefix(file.Name, "case "); ok {
				topic := strings.TrimSuffix(filepath.Base(name), ".txtar")
				cases = append(cases, &testCase{
					name: topic + "/" + title, expectations: strings.Split(strings.TrimSpace(string(file.Data)), "\n"),
				})
			} else {
				file.Data = bytes.TrimLeft(file.Data, "\n") // so that a file before the next case can be empty
				last := cases[len(cases)-1]
				last.files = append(last.files, file)
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	return cases
}

// applies reports whether a release knows the language that the case is written in.
func (c *testCase) applies(t *testing.T, r engineRelease) bool {
	selector, limited := strings.CutPrefix(c.expectations[0], "only ")
	return !limited || selects(t, selector, r)
}

// want returns the words of the last expectation that applies to a release.
func (c *testCase) want(t *testing.T, r engineRelease) []string {
	var words []string
	for _, line := range c.expectations {
		selector, expected, conditional := strings.Cut(line, ": ")
		if !conditional {
			words = strings.Fields(line)
		} else if selects(t, selector, r) {
			words = strings.Fields(expected)
		}
	}
	return words
}

// wantOutcome is [testCase.want] without the places, as [outcome] words a report.
func (c *testCase) wantOutcome(t *testing.T, r engineRelease) []string {
	words := c.want(t, r)
	for i, word := range words {
		words[i], _, _ = strings.Cut(word, "@")
	}
	return slices.Compact(words)
}

// place words a line of an unpacked file as the case has written it, before its macros were expanded.
func (c *testCase) place(t *testing.T, engine lockfile.Engine, name string, line int) string {
	var written []string
	if i := slices.IndexFunc(c.files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		written = strings.Split(string(c.files[i].Data), "\n")
	}
	for i, text := range written {
		expanded := strings.Split(expand(t, text, engine), "\n")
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

var firstWord = regexp.MustCompile(`[\w-]+`)

func selects(t *testing.T, selector string, r engineRelease) bool {
	engine, versions, limited := strings.Cut(selector, " ")
	if engine != string(r.engine) || !limited {
		return engine == string(r.engine)
	}
	allowed, err := constraint.Parse(constraint.Engine, versions)
	must(t, err)
	version, err := constraint.ParseVersion(r.version)
	must(t, err)
	return allowed.Admits(version)
}

// unpack writes the case into a folder whose name needs quoting, and returns that folder.
func (c *testCase) unpack(t *testing.T, engine lockfile.Engine) string {
	dir := filepath.Join(t.TempDir(), "it's café")
	for _, file := range c.files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		name = filepath.Join(dir, name)
		switch {
		case isLink:
			must(t, os.MkdirAll(filepath.Dir(name), 0o755))
			must(t, os.Symlink(target, name))
		case strings.HasSuffix(file.Name, "/"):
			must(t, os.MkdirAll(name, 0o755))
		default:
			write(t, name, []byte(expand(t, string(file.Data), engine)))
		}
	}
	return dir
}

var macro = regexp.MustCompile(`(?m)^@(need|lock|call) (.*)$`)

func expand(t testing.TB, text string, engine lockfile.Engine) string {
	other := engines[1-slices.Index(engines, engine)]
	text = strings.NewReplacer("@host", engine.Host(), "@other", other.Host()).Replace(text)
	return macro.ReplaceAllStringFunc(text, func(line string) string {
		name, arguments, _ := strings.Cut(line, " ")
		switch name {
		case "@need":
			return needBlock(arguments)
		case "@call":
			label, source, _ := strings.Cut(arguments, " ")
			return fmt.Sprintf("module %q {\n  source = %s\n}", label, strings.ReplaceAll(source, "; ", "\n  "))
		}
		return lockBlock(t, strings.Fields(arguments), engine)
	})
}

func needBlock(entries string) string {
	lines := strings.Split(entries, "; ")
	for i, entry := range lines {
		source, version, constrained := strings.Cut(entry, " ")
		switch {
		case strings.HasPrefix(version, "= {") || strings.HasPrefix(version, ":="):
			lines[i] = strings.Replace(entry, ":=", "=", 1)
		case constrained:
			lines[i] = fmt.Sprintf("%s = { source = %q, version = %q }", path.Base(source), source, version)
		default:
			lines[i] = fmt.Sprintf("%s = { source = %q }", path.Base(source), source)
		}
	}
	return "terraform {\n  required_providers {\n    " + strings.Join(lines, "\n    ") + "\n  }\n}"
}

func lockBlock(t testing.TB, words []string, engine lockfile.Engine) string {
	if len(words) < 2 {
		t.Fatalf("@lock %v has no version", words)
	}
	provider, version, schemes := words[0], words[1], words[2:]
	address := provider
	if parts := strings.Split(provider, "/"); len(parts) == 3 {
		provider = path.Join(parts[1:]...)
	} else {
		address = engine.Host() + "/" + provider
	}
	if len(schemes) == 0 {
		schemes = []string{"h1", "signed"}
	}
	r := registrytest.Release{Provider: provider, Version: version}
	own := r.Package(platform.Host)
	var list []byte
	for _, scheme := range schemes {
		for _, h := range map[string][]lockfile.Hash{"h1": {own.H1()}, "zh": {own.ZH()}, "signed": r.Signed()}[scheme] {
			list = fmt.Appendf(list, "    %q,\n", h)
		}
	}
	return fmt.Sprintf("provider %q {\n  version = %q\n  hashes = [\n%s  ]\n}", address, version, list)
}
