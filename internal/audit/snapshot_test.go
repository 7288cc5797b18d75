package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestAPackageInThePluginCacheIsHashedOnce(t *testing.T) {
	const roots = 20
	dir, _ := monorepo(t, roots)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program := filepath.Join(dir, "cache", "terraform-provider-aws")
	must(os.Mkdir(filepath.Dir(program), 0o755))
	must(os.WriteFile(program, []byte("large"), 0o755))
	for n := range roots {
		version := filepath.Join(dir, fmt.Sprint("roots/r", n), ".terraform/providers/registry.terraform.io/hashicorp/aws/5.31.0")
		must(os.MkdirAll(version, 0o755))
		must(os.Symlink(filepath.Dir(program), filepath.Join(version, string(platform.Host))))
	}
	want, err := dirhash.HashDir(filepath.Dir(program), "", dirhash.Hash1)
	must(err)

	opts, disk := options(dir, "roots"), &countingDisk{Disk: workspace.DiskOf(dir), opened: map[string]int{}}
	opts.FS = disk
	s, err := Snapshot(t.Context(), opts, nil)
	must(err)
	if len(s.Roots) != roots || disk.opened[program] != 1 {
		t.Errorf("%d roots, and the package was read %d times", len(s.Roots), disk.opened[program])
	}
	for _, r := range s.Roots {
		if got := r.Providers[0].Package.Hash; string(got) != want {
			t.Errorf("%s has %s, want %s", r.Path, got, want)
		}
	}
}

func TestASourceLosesThisMachinesFolders(t *testing.T) {
	for source, want := range map[string]string{
		"git::file:///home/me/net.git//vpc?ref=fix/a": "git::file:.../net.git//vpc?ref=fix/a",
		"git::/home/me/net?ref=v1":                    "git::file:.../net?ref=v1",
		"git::file:///C:/Users/me/net":                "git::file:.../net",
		`git::C:\Users\me\net`:                        "git::file:.../net",
		`git::\\server\me\net`:                        "git::file:.../net",
		"git::https://example.com/a/net.git":          "git::https://example.com/a/net.git",
		"acme/net/aws//vpc":                           "acme/net/aws//vpc",
	} {
		if got := withoutFolders(source); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}
