package registry

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// This file keeps the index files of a packed mirror, and removes releases from a mirror of either form.

// Lists reports whether the index files of a packed mirror lead init to a package with some hashes.
func (t Target) Lists(p Package, hashes release.Package) bool {
	_, hasVersion := readJSON[versionIndex](t, indexName(p.Provider)).Versions[p.Number.String()]
	listed := readJSON[archiveIndex](t, p.indexName()).Archives[p.Platform]
	isForeign := func(h lockfile.Hash) bool { return h != hashes.ZH && h != hashes.PackedH1 }
	return hasVersion && listed.URL == path.Base(p.zipName()) && !slices.ContainsFunc(listed.Hashes, isForeign)
}

// List adds a package that is in a packed mirror to the index files. The list of versions comes last, so that it names
// nothing which is not there. It is not safe for concurrent use.
func (f *Filler) List(p Package, hashes release.Package) error {
	archives := map[platform.Platform]listedArchive{}
	maps.Copy(archives, readJSON[archiveIndex](f.Target, p.indexName()).Archives)
	archives[p.Platform] = listedArchive{path.Base(p.zipName()), []lockfile.Hash{hashes.PackedH1, hashes.ZH}}
	if err := putJSON(f, p.indexName(), archiveIndex{archives}); err != nil {
		return err
	}
	return f.writeVersionIndex(p.Provider, nil)
}

// writeVersionIndex lists the versions of a provider that have a list of packages, but for one that is to go.
// It removes the index if there are none.
func (f *Filler) writeVersionIndex(provider lockfile.Address, except *constraint.Version) error {
	index := versionIndex{map[string]struct{}{}}
	for v := range mirrorDir(f.Dir).versions(provider) {
		_, err := f.files.Stat(Version{provider, v}.indexName())
		if err == nil && (except == nil || v != *except) {
			index.Versions[v.String()] = struct{}{}
		}
	}
	if len(index.Versions) == 0 {
		return f.writeError(f.files.Delete(indexName(provider)))
	}
	return putJSON(f, indexName(provider), index)
}

// Releases returns the releases that a mirror has a package of, packed or unpacked. It follows no link.
func (t Target) Releases() (releases []Version) {
	for _, host := range subfolders(t.Dir) {
		for _, namespace := range subfolders(filepath.Join(t.Dir, host)) {
			for _, name := range subfolders(filepath.Join(t.Dir, host, namespace)) {
				written := path.Join(host, namespace, name)
				provider, err := lockfile.ParseAddress(written, lockfile.Terraform)
				if err == nil && provider.String() == written {
					releases = append(releases, t.releasesOf(provider)...)
				}
			}
		}
	}
	return releases
}

func (t Target) releasesOf(provider lockfile.Address) (releases []Version) {
	listed := mirrorDir(t.Dir).versions(provider)
	for _, number := range slices.SortedFunc(maps.Keys(listed), constraint.Compare) {
		if v := (Version{provider, number}); len(t.packageNames(v, listed[number])) > 0 {
			releases = append(releases, v)
		}
	}
	return releases
}

// packageNames returns the zips and the folders of a release's packages. A folder with no program is no package, and
// may be anything of the user's.
func (t Target) packageNames(v Version, platforms []platform.Platform) (names []string) {
	for _, on := range platform.CommonFirst(platforms) {
		p := Package{v, on}
		if (Target{Dir: t.Dir, Packed: true}).Has(p) {
			names = append(names, p.zipName())
		}
		_, _, err := findProgram(os.DirFS(filepath.Join(t.Dir, p.Dir())), v.Provider)
		if err == nil && (Target{Dir: t.Dir}).LinkTo(p) == "" {
			names = append(names, p.Dir())
		}
	}
	return names
}

func subfolders(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // init could not install from an unreadable folder either
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Remove takes a release out of the index files, and then deletes its packages and the folders that this leaves empty.
// It is not safe for concurrent use.
func (f *Filler) Remove(v Version) error {
	if _, err := f.files.Stat(indexName(v.Provider)); err == nil {
		if err := f.writeVersionIndex(v.Provider, &v.Number); err != nil {
			return err
		}
	}
	platforms := mirrorDir(f.Dir).versions(v.Provider)[v.Number]
	for _, name := range slices.Insert(f.packageNames(v, platforms), 0, v.indexName()) {
		if err := f.files.Delete(name); err != nil {
			return f.writeError(err)
		}
	}
	for dir := path.Join(v.Provider.String(), v.Number.String()); dir != "."; dir = path.Dir(dir) {
		if info, err := f.files.Lstat(dir); err == nil && info.IsDir() {
			_ = f.files.Remove(dir) // it stays unless it is empty
		}
	}
	return nil
}
