// Package workspacetest lets a test on any system see what a file system that ignores letter case would do.
package workspacetest

import (
	"io/fs"
	"path"
	"strings"
	"testing/fstest"
)

// AnyCase is a file system that keeps the letter case of its names and finds them in any, as Windows and macOS do.
type AnyCase struct{ Files fstest.MapFS }

// actual returns the name that the files have for one in any letter case. It follows each link on the way, and with
// follow, the name itself too.
func (a AnyCase) actual(name string, follow bool) string {
	if name == "." {
		return name
	}
	dir, base := a.actual(path.Dir(name), true), path.Base(name)
	entries, _ := a.Files.ReadDir(dir) // what is missing keeps its name
	for _, e := range entries {
		if strings.EqualFold(e.Name(), base) {
			base = e.Name()
		}
	}
	if target, err := a.Files.ReadLink(path.Join(dir, base)); err == nil && follow {
		return a.actual(path.Join(dir, target), true)
	}
	return path.Join(dir, base)
}

// Open implements [fs.FS].
func (a AnyCase) Open(name string) (fs.File, error) { return a.Files.Open(a.actual(name, true)) }

// Lstat implements [fs.ReadLinkFS].
func (a AnyCase) Lstat(name string) (fs.FileInfo, error) { return a.Files.Lstat(a.actual(name, false)) }

// ReadLink implements [fs.ReadLinkFS].
func (a AnyCase) ReadLink(name string) (string, error) {
	return a.Files.ReadLink(a.actual(name, false))
}
