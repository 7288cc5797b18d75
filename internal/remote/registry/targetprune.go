package registry

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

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
	listed := mirrorDir(t.Dir).versions(provider).platforms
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
func (w *TargetWriter) Remove(v Version) error {
	if _, err := w.files.Stat(indexName(v.Provider)); err == nil {
		if err := w.writeVersionIndex(v.Provider, &v.Number); err != nil {
			return err
		}
	}
	platforms := mirrorDir(w.Dir).versions(v.Provider).platforms[v.Number]
	for _, name := range slices.Insert(w.packageNames(v, platforms), 0, v.indexName()) {
		if err := w.files.Delete(name); err != nil {
			return w.writeError(err)
		}
	}
	for dir := path.Join(v.Provider.String(), v.Number.String()); dir != "."; dir = path.Dir(dir) {
		if info, err := w.files.Lstat(dir); err == nil && info.IsDir() {
			_ = w.files.Remove(dir) // it stays unless it is empty
		}
	}
	return nil
}
