//go:build unix

package parity

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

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
	writeFiles(t, repo, map[string]string{
		"app/main.tf":                                   gathertest.Call("net", "../modules/net"),
		"app/.terraform.lock.hcl":                       "",
		"app/.terraform/environment":                    "dev",
		"app/.terraform/terraform.tfstate":              `{"version": 3, "backend": {"type": "s3"}}`,
		"app/.terraform/providers/package":              "",
		"app/terraform.tfstate.d/dev/terraform.tfstate": "{}",
		"modules/net/main.tf":                           "",
		"modules/other/main.tf":                         "",
	})
	return repo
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

func TestLinkRootCopiesOnlyWhatInitMayWrite(t *testing.T) {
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
	dir, err := linkRoot(g.Workspace.Disk, t.TempDir(), roots[0])
	if err != nil {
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

func TestCopyRepositoryLeavesNoWayToTheOriginal(t *testing.T) {
	repo, top := newRepository(t), t.TempDir()
	if err := os.Symlink(filepath.Join(repo, "modules"), filepath.Join(repo, "absolute")); err != nil {
		t.Fatal(err)
	}
	if err := copyRepository(t.Context(), workspace.DiskOf(repo), top, workspace.Name(repo)); err != nil {
		t.Fatal(err)
	}
	copied := filepath.Join(top, repo)
	checkKinds(t, copied, map[string]string{
		".":                     "folder",
		"app/main.tf":           "file",
		"app/.terraform":        "nothing",
		"modules/other/main.tf": "file",
	})
	if target, err := os.Readlink(filepath.Join(copied, "absolute")); target != filepath.Join(copied, "modules") {
		t.Errorf("the link leads to %q: %v", target, err)
	}
}
