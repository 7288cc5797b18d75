package snapshot

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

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

type countingFS struct {
	fstest.MapFS
	opened atomic.Int32
}

func (c *countingFS) Open(name string) (fs.File, error) {
	if path.Base(name) == "terraform-provider-aws" {
		c.opened.Add(1)
	}
	return c.MapFS.Open(name)
}

func TestAPackageInThePluginCacheIsHashedOnce(t *testing.T) {
	const roots = 20
	files := &countingFS{MapFS: fstest.MapFS{"cache/terraform-provider-aws": {Data: []byte("large")}}}
	for n := range roots {
		root := fmt.Sprintf("repo/r%d/", n)
		files.MapFS[root+"main.tf"] = &fstest.MapFile{Data: []byte(`provider "aws" {}`)}
		files.MapFS[root+".terraform/providers/registry.terraform.io/hashicorp/aws/5.31.0/"+string(platform.Host)] =
			&fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(strings.Repeat("../", 8) + "cache")}
	}
	want, err := dirhash.Hash1([]string{"terraform-provider-aws"}, func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("large")), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	g, err := gather.OpenFS(t.Context(), files,
		gather.Options{WorkDir: "/repo", EngineVersion: "1.15.0", ModuleLock: gather.LockUnread})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	s, err := Take(t.Context(), g, nil)
	if err != nil || len(s.Roots) != roots || files.opened.Load() != 1 {
		t.Fatalf("%v; the package was read %d times", err, files.opened.Load())
	}
	for _, r := range s.Roots {
		if got := r.Providers[0].Package.Hash; string(got) != want {
			t.Errorf("%s has %s, want %s", r.Path, got, want)
		}
	}
}
