// Package modules reads what Terraform and OpenTofu configurations depend on:
// each folder's requirements and calls, and the graph of calls from a root.
//
// It reads only the blocks that decide dependencies, and reads them as the chosen release of the engine does.
// Names of files and folders are those of io/fs, with every symbolic link followed.
package modules

import (
	"io/fs"
	"path"
	"sync"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/parsed"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Loader parses each file once, however many roots reach it. It is safe for concurrent use.
type Loader struct {
	tree    *workspace.Tree
	other   *Loader                         // for another version of the files, or nil
	files   once.Map[fileRef, parsed.Facts] // packed, since each is needed only for a moment
	folders once.Map[folderKey, *folder]

	downloads     once.Map[Package, string]     // where each is mounted
	recorded      once.Map[*lockRecord, string] // likewise
	outlines      sync.Map                      // from a mounted folder to its *lockFolder
	outlinedFiles sync.Map                      // likewise, from a name in one to its *file
	digests       once.Map[string, string]
	inventories   once.Map[string, inventory]
}

type folderKey struct {
	dir     string
	release release
}

// NewLoader reads from fsys, which must be rooted high enough to hold everything that ".." and links lead to.
func NewLoader(fsys fs.FS) *Loader { return &Loader{tree: workspace.New(fsys)} }

// Beside returns a loader for another version of the same files. It shares the folders that fsys knows to be unchanged.
func (l *Loader) Beside(fsys fs.FS) *Loader { return &Loader{tree: workspace.New(fsys), other: l} }

// Options describes the run of the engine that a graph is for.
type Options struct {
	Engine  lockfile.Engine
	Version versions.Version // zero for the newest behaviour
	DataDir string           // where init keeps its files; empty for .terraform in the root

	// Getenv gives TF_VAR_ values and TF_WORKSPACE. It may be nil.
	Getenv func(name string) (string, bool)

	// A remote module is taken from the first of these that has it: Fetch, DataDir, Lock. With KeepLocked, Lock comes first.
	Fetch      func(source, version string) Download // it may be asked for the same twice, and concurrently
	Lock       *Lock
	KeepLocked bool
}

// Graph follows the calls from the root module in dir.
// What it cannot read is in the graph's faults and gaps.
func (l *Loader) Graph(dir string, opts Options) *Graph {
	if resolved, err := l.tree.Real(dir); err == nil {
		dir = resolved
	}
	return newWalk(l, dir, opts.withDefaults(dir)).run()
}

func (opts Options) withDefaults(workDir string) Options {
	if opts.DataDir == "" {
		opts.DataDir = path.Join(workDir, ".terraform")
	}
	if opts.Getenv == nil {
		opts.Getenv = func(string) (string, bool) { return "", false }
	}
	return opts
}

func (l *Loader) file(ref listedFile) *file {
	if outlined, ok := l.outlinedFiles.Load(ref.target); ok {
		return outlined.(*file)
	}
	if l.other != nil && l.tree.Unchanged(path.Dir(ref.target)) {
		return l.other.file(ref)
	}
	return parsed.Decode(l.files.Get(ref.fileRef, func() parsed.Facts { return readFile(l.tree, ref.fileRef) }), ref.target, codeFile)
}

func (l *Loader) readAll(listed []listedFile) []*file {
	files := make([]*file, len(listed))
	for i, ref := range listed {
		files[i] = l.file(ref)
	}
	return files
}

func (l *Loader) folder(dir string, r release) *folder {
	return l.folders.Get(folderKey{dir, r}, func() *folder {
		if outline, ok := l.outlines.Load(dir); ok {
			return outline.(*lockFolder).expand(dir, r)
		}
		if l.other != nil && l.tree.Unchanged(dir) {
			return l.other.folder(dir, r)
		}
		return l.assemble(dir, r)
	})
}
