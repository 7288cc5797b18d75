//go:build unix

package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// newRepository writes a repository with one root, app, and returns its real path.
func newRepository(t *testing.T) string {
	repo, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	err = os.CopyFS(repo, fstest.MapFS{
		"app/main.tf":                                   {Data: []byte(gathertest.Call("net", "../links/net"))},
		"app/versions.tf":                               link("../shared/versions.tf"),
		"app/personal.tf":                               {},
		"app/tests/a.tftest.hcl":                        {},
		"app/.terraform.lock.hcl":                       {},
		"app/.terraform/environment":                    {Data: []byte("dev")},
		"app/.terraform/terraform.tfstate":              {Data: []byte(`{"version": 3, "backend": {"type": "s3"}}`)},
		"app/.terraform/providers/package":              {},
		"app/terraform.tfstate.d/dev/terraform.tfstate": {Data: []byte("{}")},
		"links/net":                                     link(filepath.Join(repo, "modules/net")),
		"modules/net/main.tf":                           {},
		"modules/other/main.tf":                         {},
		"shared/versions.tf":                            {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func newSpace(t *testing.T) Space {
	space, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Remove(space.Dir) })
	return space
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

// checkKinds compares what is at each path below dir with "file", "folder", "link" or "nothing".
func checkKinds(t *testing.T, dir string, kinds map[string]string) {
	t.Helper()
	names := map[fs.FileMode]string{0: "file", fs.ModeDir: "folder", fs.ModeSymlink: "link"}
	for name, want := range kinds {
		got := "nothing"
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			got = names[info.Mode().Type()]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// openApp reads the root of [newRepository].
func openApp(t *testing.T) (*workspace.Workspace, *facts.Root) {
	t.Setenv("TF_DATA_DIR", "")
	opts := gathertest.Options()
	opts.WorkDir = newRepository(t)
	opts.Roots = []string{"app"}
	g, err := gather.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	roots, err := g.Roots(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return g.Workspace, roots[0]
}

func TestLinkRootLaysAPatchOverTheFiles(t *testing.T) {
	ws, r := openApp(t)
	patch := workspace.NewPatch()
	for _, name := range []string{"shared/versions.tf", "modules/net/main.tf", "app/tests/a.tftest.hcl", "app/new.tf"} {
		patch.PutContent(path.Join(ws.Dir, name), []byte("patched"))
	}
	clean := workspace.NewPatch()
	clean.Remove(path.Join(r.Dir, "personal.tf"))
	patched := ws.With(clean).With(patch)
	dir, err := newSpace(t).Tree(patched).LinkRoot(patched, r)
	if err != nil {
		t.Fatal(err)
	}
	checkKinds(t, dir, map[string]string{"main.tf": "link", "personal.tf": "nothing", ".terraform": "nothing"})
	for _, name := range []string{"versions.tf", "../links/net/main.tf", "tests/a.tftest.hcl", "new.tf"} {
		got, _ := os.ReadFile(filepath.Join(dir, name))
		original, _ := os.ReadFile(ws.Disk.Path(path.Join(r.Dir, name)))
		if string(got) != "patched" || len(original) > 0 {
			t.Errorf("%s has %q, and its original %q", name, got, original)
		}
	}
}

func TestLinkRootCopiesOnlyWhatInitMayWrite(t *testing.T) {
	ws, r := openApp(t)
	tree := newSpace(t).Tree(ws)
	dir, err := tree.LinkRoot(ws, r)
	if err := errors.Join(err, tree.CopyState(r)); err != nil {
		t.Fatal(err)
	}
	checkKinds(t, dir, map[string]string{
		".":                            "folder",
		"main.tf":                      "link",
		".terraform.lock.hcl":          "file",
		".terraform/environment":       "file",
		".terraform/terraform.tfstate": "nothing",
		".terraform/providers":         "nothing",
		"terraform.tfstate.d":          "folder",
		"terraform.tfstate.d/dev/terraform.tfstate": "file",
		"../modules/net":   "folder",
		"../modules/other": "link",
	})
}

func TestATreeKeepsItsLinksButNothingThatARunHasWritten(t *testing.T) {
	ws, r := openApp(t)
	space := newSpace(t)
	first := space.Tree(ws)
	dir, err := first.LinkRoot(ws, r)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "written"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if space.Tree(ws) == first {
		t.Error("two runs share a tree")
	}
	first.Release()
	checkKinds(t, dir, map[string]string{".": "link", "written": "nothing", "../modules/net": "folder"})
	if space.Tree(ws.With(workspace.NewPatch())) == first || space.Tree(ws) != first {
		t.Fatal("the tree does not go to the next run with the same files")
	}
	if _, err := first.LinkRoot(ws, r); err != nil {
		t.Fatal(err)
	}
	checkKinds(t, dir, map[string]string{".": "folder", ".terraform.lock.hcl": "file", ".terraform": "nothing"})
	checkKinds(t, ws.Disk.Path(r.Dir), map[string]string{"main.tf": "file", ".terraform/environment": "file"})
}

func TestCopyLeavesNoWayToTheOriginal(t *testing.T) {
	repo := newRepository(t)
	err := os.CopyFS(repo, fstest.MapFS{
		".terraform-version": {}, "modules/.tool-versions": {}, "notes.txt": {}, "circle": link("circle"),
	})
	if err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.At(workspace.DiskOf(repo), repo)
	if err != nil {
		t.Fatal(err)
	}
	space := newSpace(t)
	for _, c := range []struct {
		names []string
		want  map[string]string
	}{
		{[]string{"."}, map[string]string{"modules/other/main.tf": "file", "notes.txt": "file", "circle": "link"}},
		{
			[]string{"app/main.tf", "app", "links/net/main.tf", "circle/a", "missing/a", "app/.terraform/environment"},
			map[string]string{"modules/other": "nothing", "notes.txt": "nothing", "missing": "nothing"},
		},
	} {
		var names []string
		for _, name := range c.names {
			names = append(names, path.Join(ws.Dir, name))
		}
		tree := space.Tree(ws)
		if err := tree.Copy(t.Context(), ws.Dir, names); err != nil {
			t.Fatal(err)
		}
		copied := tree.Path(ws.Dir)
		checkKinds(t, copied, c.want)
		checkKinds(t, copied, map[string]string{
			".":                      "folder",
			".terraform-version":     "file",
			"app/main.tf":            "file",
			"app/.terraform":         "nothing",
			"modules/.tool-versions": "file",
			"modules/net/main.tf":    "file",
			"shared/versions.tf":     "file",
		})
		target, err := os.Readlink(filepath.Join(copied, "links/net"))
		if target != filepath.Join(copied, "modules/net") {
			t.Errorf("the link leads to %q: %v", target, err)
		}
		tree.Release()
	}
}
