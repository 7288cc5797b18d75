package registry

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// This file keeps the index files of a packed mirror.

// Lists reports whether the index files of a packed mirror lead init to a package with some hashes.
func (t Target) Lists(p Package, hashes release.Package) bool {
	_, hasVersion := readJSON[versionIndex](t, indexName(p.Provider)).Versions[p.Number.String()]
	listed := readJSON[archiveIndex](t, p.indexName()).Archives[p.Platform]
	isForeign := func(h lockfile.Hash) bool { return h != hashes.ZH && h != hashes.PackedH1 }
	return hasVersion && listed.URL == path.Base(p.zipName()) && !slices.ContainsFunc(listed.Hashes, isForeign)
}

// List adds a package that is in a packed mirror to the index files. The list of versions comes last, so that it names
// nothing which is not there. It is not safe for concurrent use.
func (w *TargetWriter) List(p Package, hashes release.Package) error {
	archives := map[platform.Platform]listedArchive{}
	maps.Copy(archives, readJSON[archiveIndex](w.Target, p.indexName()).Archives)
	archives[p.Platform] = listedArchive{path.Base(p.zipName()), []lockfile.Hash{hashes.PackedH1, hashes.ZH}}
	if err := putJSON(w, p.indexName(), archiveIndex{archives}); err != nil {
		return err
	}
	return w.writeVersionIndex(p.Provider, nil)
}

// writeVersionIndex lists the versions of a provider that have a list of packages, but for one that is to go.
// It removes the index if there are none.
func (w *TargetWriter) writeVersionIndex(provider lockfile.Address, except *constraint.Version) error {
	index := versionIndex{map[string]struct{}{}}
	for v := range mirrorDir(w.Dir).versions(provider).platforms {
		_, err := w.files.Stat(Version{provider, v}.indexName())
		if err == nil && (except == nil || v != *except) {
			index.Versions[v.String()] = struct{}{}
		}
	}
	if len(index.Versions) == 0 {
		return w.writeError(w.files.Delete(indexName(provider)))
	}
	return putJSON(w, indexName(provider), index)
}
