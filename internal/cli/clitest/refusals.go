package clitest

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Config is a row of testdata/refusals.txt, which explains its own format: a configuration that init may refuse.
type Config struct {
	Text  string
	Marks []string // one for each release of the table
}

// The marks of a [Config].
const (
	Accepted = "."
	Refused  = "x"
)

// ReadRefusals returns the columns and the rows of testdata/refusals.txt.
func ReadRefusals(t testing.TB) (recorded []Release, rows []Config) {
	for line := range strings.Lines(ReadFile(t, Testdata+"/refusals.txt")) {
		marks, text, isRow := strings.Cut(strings.TrimSpace(line), " | ")
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case isRow:
			rows = append(rows, Config{text, strings.Split(strings.ReplaceAll(marks, " ", ""), "")})
		default:
			for _, version := range words[1:] {
				recorded = append(recorded, Release{lockfile.Engine(words[0]), version})
			}
		}
	}
	return recorded, rows
}

var (
	namedFile  = regexp.MustCompile(`^([\w./-]+): ?(.*)`)
	lineBreaks = strings.NewReplacer("{ ", "{\n", " }", "\n}", "; ", "\n")
)

// Unpack writes the configuration's files into a folder.
func (c Config) Unpack(t testing.TB, dir string) {
	for content := range strings.SplitSeq(c.Text, " ## ") {
		name := "main.tf"
		if match := namedFile.FindStringSubmatch(content); match != nil {
			name, content = match[1], match[2]
		}
		if !strings.HasSuffix(name, ".json") {
			content = lineBreaks.Replace(content)
		}
		WriteFile(t, filepath.Join(dir, name), content+"\n")
	}
}
