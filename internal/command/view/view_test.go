package view

import (
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// files holds contents by their paths from the top of a repository.
type files map[string]string

// rootsOf gathers the facts of a repository in memory, offline and for Terraform 1.15.0.
func rootsOf(t *testing.T, given files) []*facts.Root {
	top := t.TempDir()
	disk := fstest.MapFS{path.Join(workspace.Name(top), ".git"): {Mode: fs.ModeDir}}
	for name, content := range given {
		disk[path.Join(workspace.Name(top), name)] = &fstest.MapFile{Data: []byte(content)}
	}
	t.Setenv("TF_DATA_DIR", "")
	g, err := gather.OpenFS(t.Context(), disk,
		gather.Options{WorkDir: top, Engine: "terraform", EngineVersion: "1.15.0"})
	must(t, err)
	defer g.Close()
	roots, err := g.Roots(t.Context())
	must(t, err)
	return roots
}

const backend = "terraform {\n  backend \"local\" {}\n}\n"

// needs returns a file that requires acme/a, on its third line.
func needs(constraint string) string {
	return "terraform {\n  required_providers {\n    a = { source = \"acme/a\", version = \"" + constraint +
		"\" }\n  }\n}\n"
}

func call(name, source string) string {
	return "module \"" + name + "\" {\n  source = \"" + source + "\"\n}\n"
}

func versions(t *testing.T, words ...string) (parsed []constraint.Version) {
	for _, word := range words {
		v, err := constraint.ParseVersion(word)
		must(t, err)
		parsed = append(parsed, v)
	}
	return parsed
}

// checkDrawn compares a page with want, which starts with a line break so that its columns line up in the source.
func checkDrawn(t *testing.T, draw func(*screen.Page), want string) {
	t.Helper()
	page := new(screen.Page)
	draw(page)
	if got := "\n" + strings.TrimSpace(page.String()); got != want {
		t.Errorf("got:%s\nwant:%s", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
