package gather

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// monorepo writes roots that share ten modules and one linked file. It returns its folder, and the regular files in it.
func monorepo(t testing.TB, roots int) (dir string, files []string) {
	systemtest.NeedLinks(t)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write := func(name, content string) {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		files = append(files, name)
	}
	var resources strings.Builder
	for n := range 100 {
		fmt.Fprintf(&resources,
			"resource \"aws_s3_bucket\" \"b%d\" {\n  bucket = \"${var.name}-%[1]d\"\n  tags = merge(var.tags, { N = "+
				"%[1]d })\n}\n", n)
	}
	write("common/backend.tf", "terraform {\n  backend \"s3\" {}\n}\n")
	for n := range 10 {
		write(fmt.Sprintf("modules/m%d/main.tf", n), resources.String())
	}
	for n := range roots {
		root := fmt.Sprintf("roots/r%d/", n)
		write(root+"main.tf", fmt.Sprintf("module \"m\" { source = \"../../modules/m%d\" }\n%s", n%10, &resources))
		write(root+".terraform.lock.hcl", `provider "registry.terraform.io/hashicorp/aws" { version = "5.31.0" }`)
		if err := os.Symlink("../../common/backend.tf", filepath.Join(dir, root, "backend.tf")); err != nil {
			t.Fatal(err)
		}
	}
	return dir, files
}

func options(dir string, paths ...string) Options {
	return Options{WorkDir: dir, Request: discover.Request{Paths: paths}, EngineVersion: "1.15.0"}
}

type countingDisk struct {
	workspace.Disk
	mu     sync.Mutex
	opened map[string]int
}

func (d *countingDisk) Open(name string) (fs.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.opened[d.Path(name)]++
	return d.Disk.Open(name)
}

func opens(t *testing.T, opts Options, wantRoots int) map[string]int {
	disk := &countingDisk{Disk: workspace.DiskOf(opts.WorkDir), opened: map[string]int{}}
	g, err := OpenFS(t.Context(), disk, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	if roots, err := g.Roots(t.Context()); err != nil || len(roots) != wantRoots {
		t.Fatalf("%d roots, %v", len(roots), err)
	}
	return disk.opened
}

func TestEachFileIsReadOnce(t *testing.T) {
	dir, files := monorepo(t, 30)
	opened := opens(t, options(dir, ".", "roots", "modules/m1"), 31)
	for _, name := range files {
		if opened[name] != 1 {
			t.Errorf("%s was opened %d times", name, opened[name])
		}
	}
}

func TestOneRootDoesNotReadTheOthers(t *testing.T) {
	dir, _ := monorepo(t, 30)
	if opened := opens(t, options(dir, "roots/r1"), 1); len(opened) != 4 {
		t.Errorf("opened %v, want its three files and its module's one", opened)
	}
}
