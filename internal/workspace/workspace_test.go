package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// content returns a file's content, or "missing".
func content(t *testing.T, tree *Tree, name string) string {
	t.Helper()
	src, err := tree.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "missing"
	}
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return string(src)
}

func entryNames(tree *Tree, dir string) string {
	listing, _ := tree.List(dir)
	var names []string
	for _, e := range listing {
		names = append(names, e.Name)
	}
	return strings.Join(names, " ")
}

func TestAPatchChangesOnlyThePatchedTree(t *testing.T) {
	tree := New(fstest.MapFS{
		"a/main.tf":    file("old"),
		"a/gone.tf":    file("old"),
		"b/main.tf":    file("old"),
		"old/main.tf":  file("old"),
		"link/main.tf": link("../a/main.tf"),
	})
	patch := NewPatch()
	patch.PutContent("a/main.tf", []byte("new"))
	patch.PutContent("a/added.tf", []byte("new"))
	patch.Remove("a/gone.tf")
	patch.Remove("old")
	patch.PutContent("old/kept.tf", []byte("new"))
	patched := tree.Patched(patch)

	for name, want := range map[string][2]string{
		"a/main.tf":    {"old", "new"},
		"a/added.tf":   {"missing", "new"},
		"a/gone.tf":    {"old", "missing"},
		"b/main.tf":    {"old", "old"},
		"old/main.tf":  {"old", "missing"},
		"old/kept.tf":  {"missing", "new"},
		"link/main.tf": {"old", "new"},
	} {
		if got := [2]string{content(t, tree, name), content(t, patched, name)}; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	for dir, want := range map[string]string{"a": "added.tf main.tf", "b": "main.tf", "old": "kept.tf"} {
		if got := entryNames(patched, dir); got != want {
			t.Errorf("%s has %s, want %s", dir, got, want)
		}
	}
	for dir, want := range map[string]bool{"a": false, "b": true, "old": false, "link": false} {
		if got := patched.Unchanged(dir); got != want {
			t.Errorf("%s is unchanged: %t", dir, got)
		}
	}
}

func TestNoLinkLeadsOutOfAMount(t *testing.T) {
	download := NewMemory()
	download.Put("modules/main.tf", 0, []byte("inside"))
	download.Put("near.tf", fs.ModeSymlink, []byte("modules/main.tf"))
	download.Put("up.tf", fs.ModeSymlink, []byte("../secret"))
	download.Put("absolute.tf", fs.ModeSymlink, []byte("/secret"))
	tree := New(fstest.MapFS{"secret": file("outside")})
	top := tree.Mount(download)
	if !IsMounted(top+"/near.tf") || IsMounted("secret") || top == tree.Mount(download) {
		t.Errorf("the mount is at %s", top)
	}
	for name, want := range map[string]string{"near.tf": "inside", "up.tf": "missing", "absolute.tf": "missing"} {
		_, err := tree.Real(top + "/" + name)
		if got := content(t, tree, top+"/"+name); got != want || (err == nil) != (want == "inside") {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
}

func TestAListingGivesTheSameAnswersAsTheDisk(t *testing.T) {
	fsys := fstest.MapFS{
		"root/main.tf":         file("main"),
		"root/sub/main.tf":     file("sub"),
		"root/alias":           link("sub"),
		"root/.terraform/file": file("data"),
	}
	listed := New(fsys)
	if got := entryNames(listed, "root"); got != ".terraform alias main.tf sub" {
		t.Errorf("the entries are %s", got)
	}
	for _, tree := range []*Tree{New(fsys), listed} {
		for name, want := range map[string]bool{"sub": true, "alias": true, "main.tf": false, "tests": false} {
			if got := tree.IsDir("root/" + name); got != want {
				t.Errorf("%s is a folder: %t", name, got)
			}
		}
		for name, want := range map[string]string{
			"alias/main.tf":   "sub",
			".terraform/file": "data",
			"tests/a/b.tf":    "missing",
		} {
			if got := content(t, tree, "root/"+name); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestDestination(t *testing.T) {
	tree := New(fstest.MapFS{"a/lock": link("../b/lock"), "a/lost": link("../c/lock"), "b/main.tf": {}})
	for name, want := range map[string]string{"a/lock": "b/lock", "a/lost": "a/lost", "b/lock": "b/lock"} {
		if got := tree.Destination(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestOnlyTheUsersOwnFilesAreAnnotated(t *testing.T) {
	annotated := file("# " + Annotation)
	tree := New(fstest.MapFS{
		"main.tf": annotated, "unread.tf": annotated, "plain.tf": file("#"), "notes.md": annotated,
		".terraform/main.tf": annotated,
	})
	downloaded := tree.Mount(fstest.MapFS{"main.tf": annotated}) + "/main.tf"
	for _, name := range []string{"main.tf", "plain.tf", "notes.md", ".terraform/main.tf", downloaded} {
		content(t, tree, name)
	}
	if got := slices.Collect(maps.Keys(tree.Annotated())); !slices.Equal(got, []string{"main.tf"}) {
		t.Errorf("got %v", got)
	}
}

func workspaceAt(t *testing.T, fsys fs.FS, workDir string) *Workspace {
	t.Helper()
	ws, err := At(fsys, workDir)
	if err != nil {
		t.Fatal(err)
	}
	return ws
}

func TestTop(t *testing.T) {
	t.Setenv("HOME", "/home")
	t.Setenv("USERPROFILE", "/home")
	fsys := fstest.MapFS{
		"home/.gitignore":           {},
		"home/clone/.git/HEAD":      {},
		"home/clone/a/.gitignore":   {},
		"home/clone/a/main.tf":      {},
		"home/clone/sub/.git":       {},
		"home/archive/.github/ci":   {},
		"home/archive/a/.gitignore": {},
		"home/loose/a/main.tf":      {},
	}
	for _, test := range []struct{ workDir, name, want string }{
		{"/home/loose", "home/clone/a/main.tf", "home/clone"},
		{"/home/clone", "home/clone/sub", "home/clone/sub"},
		{"/home/archive/a", "home/archive/a", "home/archive"},
		{"/home/loose", "home/loose/a", "home/loose"},
		{"/home/clone", "home/loose/a", "home/loose/a"},
	} {
		if got := workspaceAt(t, fsys, test.workDir).Top(test.name); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestPathsThatTheUserGives(t *testing.T) {
	ws := workspaceAt(t, fstest.MapFS{"repo/a/main.tf": {}, "repo/b/main.tf": {}, "here": link("repo/a")}, "/here")
	for _, test := range []struct{ given, resolved, nearest string }{
		{".", "repo/a", "repo/a"},
		{"../b", "repo/b", "repo/b"},
		{"/here/main.tf", "repo/a/main.tf", "repo/a/main.tf"},
		{"../b/gone/main.tf", "", "repo/b"},
		{"", "", "repo/a"},
	} {
		resolved, err := ws.Resolve(test.given)
		nearest := ws.Nearest(test.given)
		if resolved != test.resolved || (err != nil) != (resolved == "") || nearest != test.nearest {
			t.Errorf("%+v: got %q, %v and %q", test, resolved, err, nearest)
		}
	}
	if got := ws.Show("repo/b/main.tf"); got != "../b/main.tf" {
		t.Errorf("it is shown as %s", got)
	}
}

func TestInGitDir(t *testing.T) {
	for name, want := range map[string]bool{"top/.git/config": true, "top/a/.GIT": true, "top/.github/ci": false} {
		if got := InGitDir("top", name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
