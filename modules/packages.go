package modules

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// packageCache mounts and hashes each remote module once, however many roots call it.
type packageCache struct {
	tree *workspace.Tree

	downloads once.Map[Package, string]         // the folder where each is mounted
	records   once.Map[*modlock.Record, string] // likewise

	// These stand in for the parse of a folder or a file in a mounted record.
	recordedFolders once.Map[string, *modlock.Folder]
	recordedFiles   once.Map[string, *tffile.File]

	digests     once.Map[string, string]
	inventories once.Map[string, inventory]
}

// downloaded mounts a download in the tree, and returns where its module is.
func (p *packageCache) downloaded(name string, d Download) place {
	pkg := &Package{Name: name, Version: d.Version, Commit: d.Commit, Hash: d.Hash, From: Downloaded}
	pkg.Dir = p.downloads.Get(*pkg, func() string { return p.tree.Mount(d.Files) })
	pkg.cache, pkg.archive = p, d.Archive
	return place{path.Join(pkg.Dir, d.Dir), pkg}
}

// recorded mounts a record of the module lock in the tree, and returns where its module is.
func (p *packageCache) recorded(name string, r *modlock.Record) place {
	pkg := recordedPackage(name, r)
	pkg.Dir = p.records.Get(r, func() string { return p.mount(r) })
	return place{path.Join(pkg.Dir, r.Dir), pkg}
}

// mount adds a record's folders to the tree, and registers its outlines in the place of parsed files.
func (p *packageCache) mount(r *modlock.Record) (top string) {
	top = p.tree.Mount(r.Tree())
	for _, folder := range r.Folders {
		dir := path.Join(top, folder.Path)
		p.recordedFolders.Get(dir, func() *modlock.Folder { return folder })
		for _, file := range folder.Files {
			p.recordedFiles.Get(path.Join(dir, file.Name), func() *tffile.File { return file.Expand(dir) })
		}
	}
	return top
}

// hashInstalled fills in the hash of an installed package, and whether it has only grown since its record.
// The record may be nil.
func (p *packageCache) hashInstalled(pkg *Package, r *modlock.Record) {
	pkg.Hash = p.digests.Get(pkg.Dir, func() string {
		sum, _ := workspace.HashModule(p.tree, pkg.Dir) // a module that cannot be read gets a hash that no record has
		return string(sum)
	})
	pkg.cache = p
	if r != nil && pkg.Hash != r.Hash {
		now := pkg.inventory()
		pkg.Grown = now.files > r.Files && now.configuration == cmp.Or(r.ConfigHash, r.Hash)
	}
}

// inventory sums up a package's files, to tell a module that has changed from one that has only written into its own
// folder, as many do with archive_file.
type inventory struct {
	configuration string // a hash of the configuration files alone
	files         int
}

// inventory counts the files of a package that has been hashed, and hashes its configuration files. It leaves out what
// it cannot read, so the result then differs from that of the whole package.
func (pkg *Package) inventory() inventory {
	p, dir := pkg.cache, pkg.Dir
	if p == nil {
		return inventory{}
	}
	return p.inventories.Get(dir, func() (found inventory) {
		var sum workspace.ModuleHasher
		_ = fs.WalkDir(p.tree, dir, func(name string, entry fs.DirEntry, _ error) error {
			hidden := name != dir && strings.HasPrefix(entry.Name(), ".")
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case hidden || name == dir || !entry.Type().IsRegular():
				return nil
			}
			found.files++
			if !filename.IsConfig(name) {
				return nil
			}
			content, _ := p.tree.Read(name)
			return sum.Add(workspace.Rel(dir, name), bytes.NewReader(content))
		})
		found.configuration = string(sum.Module())
		return found
	})
}
