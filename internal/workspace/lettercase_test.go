package workspace

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace/workspacetest"
)

func casedFiles() fstest.MapFS {
	return fstest.MapFS{
		"src/repo/.git/HEAD":              {},
		"src/repo/envs/dev/main.tf":       file("dev"),
		"src/repo/envs/dev/right.tf":      link("../../modules/naming/main.tf"),
		"src/repo/envs/dev/wrong.tf":      link("../../Modules/naming/main.tf"),
		"src/repo/modules/naming/main.tf": file("naming"),
		"src/repo/alias":                  link("modules"),
		"src/other/main.tf":               file("other"),
	}
}

// onBothSystems runs a test in the repository, on a file system that minds letter case and on one that ignores it.
func onBothSystems(t *testing.T, test func(*testing.T, *Workspace)) {
	for name, fsys := range map[string]fs.FS{"exact": casedFiles(), "any": workspacetest.AnyCase{Files: casedFiles()}} {
		t.Run(name, func(t *testing.T) { test(t, workspaceAt(t, fsys, "/src/repo")) })
		t.Run(name+" patched", func(t *testing.T) {
			patch := NewPatch()
			patch.PutContent("src/repo/modules/naming/added.tf", nil)
			test(t, workspaceAt(t, fsys, "/src/repo").With(patch))
		})
	}
}

func TestARepositoryReadsAsOnLinux(t *testing.T) {
	onBothSystems(t, func(t *testing.T, ws *Workspace) {
		for name, want := range map[string]bool{
			"modules/naming/main.tf": true, "alias/naming/main.tf": true, "envs/dev/right.tf": true,
			"Modules/naming/main.tf": false, "modules/Naming/main.tf": false, "modules/naming/Main.tf": false,
			"Alias/naming/main.tf": false, "alias/Naming/main.tf": false, "envs/dev/wrong.tf": false,
		} {
			name = "src/repo/" + name
			_, realErr := ws.Real(name)
			_, readErr := ws.Read(name)
			_, statErr := ws.Stat(name)
			_, openErr := fs.ReadFile(ws, name)
			for _, err := range []error{realErr, readErr, statErr, openErr} {
				if want && err != nil || !want && !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
		for dir, want := range map[string]bool{"modules/naming": true, "Modules/naming": false, "alias/NAMING": false} {
			dir = "src/repo/" + dir
			_, err := ws.ReadDir(dir)
			if ws.IsDir(dir) != want || ws.Has(dir, "main.tf") != want || (err == nil) != want {
				t.Errorf("%s is a folder: %t", dir, !want)
			}
		}
	})
}

func TestTheRealSpellingIsNamed(t *testing.T) {
	onBothSystems(t, func(t *testing.T, ws *Workspace) {
		for written, want := range map[string]string{
			"../../Modules/Naming":    "; it is spelled ../../modules/naming",
			"../../modules//NAMING/":  "; it is spelled ../../modules//naming/",
			"../../alias/Naming":      "; it is spelled ../../alias/naming",
			"./Main.tf":               "; it is spelled ./main.tf",
			"wrong.tf":                "; the target of the link wrong.tf is spelled ../../modules/naming/main.tf",
			"../../Modules/Elsewhere": "",
			"../../modules/naming":    "",
		} {
			if got := ws.SpellingNote(Join("src/repo/envs/dev", written), written); got != want {
				t.Errorf("%s: got %q, want %q", written, got, want)
			}
		}
	})
}

func TestTypedPathsGetTheSpellingOfTheTree(t *testing.T) {
	ws := workspaceAt(t, workspacetest.AnyCase{Files: casedFiles()}, "/SRC/Repo/Envs")
	if ws.Dir != "src/repo/envs" {
		t.Errorf("the working directory is %s", ws.Dir)
	}
	for _, ws := range []*Workspace{ws, ws.With(NewPatch())} {
		for given, want := range map[string]string{
			"Dev":                 "src/repo/envs/dev",
			"/Src/REPO/ENVS/dev/": "src/repo/envs/dev",
			"../Alias/Naming":     "src/repo/modules/naming",
		} {
			if got, err := ws.Resolve(given); got != want || ws.Nearest(given+"/Gone") != want {
				t.Errorf("%s: got %s, %v", given, got, err)
			}
		}
	}
	_, err := workspaceAt(t, casedFiles(), "/src/repo").Resolve("Envs/Dev")
	if !errors.Is(err, fs.ErrNotExist) || !strings.HasSuffix(err.Error(), "; it is spelled envs/dev") {
		t.Errorf("where letter case counts: %v", err)
	}
}

func TestLetterCaseThatAPipelineWouldNotMindIsLetThrough(t *testing.T) {
	ws := workspaceAt(t, workspacetest.AnyCase{Files: casedFiles()}, "/src/repo")
	ws.TrustGit(func(top, name string) bool { return top == "src/repo" && name == "src/repo/Modules" })
	for name, want := range map[string]string{
		"SRC/Other/main.tf":               "src/other/main.tf",
		"src/REPO/envs/dev/main.tf":       "src/repo/envs/dev/main.tf",
		"src/repo/Modules/naming/main.tf": "src/repo/modules/naming/main.tf",
		"src/repo/MODULES/naming/main.tf": "",
		"src/REPO/Envs/dev/main.tf":       "",
	} {
		if got, _ := ws.Real(name); got != want || (content(t, ws.Tree, name) == "missing") != (want == "") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
