package registry

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Target is a mirror on this machine that lockaudit fills or checks.
type Target struct {
	Dir    string // absolute
	Shown  string // as the user wrote it
	Packed bool   // it has zips and index files, and not a folder for each package
}

// nameOf returns a package's file or folder in the mirror.
func (t Target) nameOf(p Package) string {
	if t.Packed {
		return p.zipName()
	}
	return p.Dir()
}

// Has reports whether the mirror has a file or a folder for a package, in whatever state.
func (t Target) Has(p Package) bool {
	_, err := os.Lstat(filepath.Join(t.Dir, t.nameOf(p)))
	return err == nil
}

// LinkTo returns a symbolic link that hides a package's place from init, which follows none there, or "".
func (t Target) LinkTo(p Package) string { return safewrite.FirstLink(t.Dir, path.Dir(t.nameOf(p))) }

// Inspect hashes a package in a mirror. It fails if init could not use that package, whatever a lock file says.
// An unpacked package has a zh only if the cache knows one of candidates to be that of the zip which it came from.
func (s *Session) Inspect(
	ctx context.Context, t Target, p Package, candidates []lockfile.Hash,
) (release.Package, error) {
	meta := &packageMeta{path: filepath.Join(t.Dir, t.nameOf(p))}
	if t.Packed {
		var found release.Package
		err := s.withZip(ctx, meta, func(content *io.SectionReader) (err error) {
			found, err = s.verifyZip(meta, content, s.hashEntries)
			return err
		})
		return found, err
	}
	name, info, err := findProgram(os.DirFS(meta.path), p.Provider)
	switch {
	case err != nil:
		return release.Package{}, err
	case info.Mode()&0o100 == 0 && runtime.GOOS != "windows":
		return release.Package{}, errors.New(name + " is not executable")
	}
	found, err := hashUnpacked(meta.path)
	for _, zh := range candidates {
		if zip, cached := cache.Get[release.Package](s.Cache, zipsBucket, string(zh)); cached && zip.H1 == found.H1 {
			found.ZH = zip.ZH
		}
	}
	return found, err
}

// Filler is a [Target] that is open for writing.
type Filler struct {
	Target
	files *safewrite.Folder
	id    string // see [markerName]; "" unless the mirror is packed
}

// markerName is a file with a random ID at the top of a packed mirror. A network mirror that serves the same ID is that
// folder, or a copy of it, and so no source for it.
const markerName = "lockaudit-mirror.json"

type marker struct {
	ID string `json:"id"`
}

// WasPacked reports whether an earlier run has made the folder a packed mirror.
func (t Target) WasPacked() bool { return readJSON[marker](t, markerName).ID != "" }

// Open makes the mirror's folder if need be. The caller must close the result.
func (t Target) Open() (*Filler, error) {
	files, err := safewrite.OpenFolder(t.Dir)
	if err != nil {
		return nil, t.writeError(err)
	}
	f := &Filler{Target: t, files: files}
	if !t.Packed {
		return f, nil
	}
	f.id = readJSON[marker](t, markerName).ID
	if f.id == "" {
		f.id = rand.Text()
		err = putJSON(f, markerName, marker{f.id})
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// RemoveUnpacked deletes a package's folder.
func (f *Filler) RemoveUnpacked(p Package) error { return f.writeError(f.files.Delete(p.Dir())) }

// Close removes whatever was fetched and not placed.
func (f *Filler) Close() { f.files.Close() }

// writeError returns the diagnostic for a failed write to the mirror, or nil.
func (t Target) writeError(err error) error {
	if err == nil {
		return nil
	}
	return diag.Unwritable.Errorf(safewrite.Remedy(err), "%s cannot be written: %v", t.Shown, safewrite.Cause(err))
}

// readJSON returns a document of a mirror. One that is missing or damaged counts as empty.
func readJSON[T any](t Target, name string) (document T) {
	content, err := fs.ReadFile(os.DirFS(t.Dir), name)
	if err != nil || json.Unmarshal(content, &document) != nil {
		return *new(T)
	}
	return document
}

func putJSON[T any](f *Filler, name string, document T) error {
	content, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return f.writeError(f.files.Put(name, append(content, '\n')))
}

// CheckTarget fails if filling a folder would change what this machine's init does for other roots.
// roots are the folders of the roots, as paths of the operating system.
func (c *Client) CheckTarget(t Target, roots []string) error {
	if c.config.PluginCache != "" && isSameFolder(c.config.PluginCache, t.Dir) {
		const format = "%s is the plugin cache, and init fails in a root with no lock file if that is a mirror too: " +
			"name another folder"
		return fmt.Errorf(format, t.Shown)
	}
	implied := c.config.ImpliedMirrors()
	for _, dir := range roots {
		implied = append(implied, filepath.Join(dir, rootMirror))
	}
	isTarget := func(dir string) bool { return isSameFolder(dir, t.Dir) }
	if c.config.Installation == nil && slices.ContainsFunc(implied, isTarget) {
		const format = "%s is a mirror that init uses unasked, so init -upgrade would see no release but its own: " +
			"name another folder, and pass that to init with -plugin-dir"
		return fmt.Errorf(format, t.Shown)
	}
	return nil
}

// isSameFolder reports whether two paths lead to one folder, which need not exist yet.
func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	a, b = filepath.Clean(a), filepath.Clean(b)
	hasSameName := a != filepath.Dir(a) && filepath.Base(a) == filepath.Base(b)
	return hasSameName && isSameFolder(filepath.Dir(a), filepath.Dir(b))
}

// Without returns the catalog for filling a mirror, which is never its own source. Where init is set up to use that
// mirror, what init would use otherwise takes its place: the CLI config's methods, or else the provider's registry.
func (c *Catalog) Without(ctx context.Context, target *Filler) (*Catalog, error) {
	rest := *c
	rest.sources = target.otherThan(ctx, c.sources)
	if len(rest.sources) == len(c.sources) {
		return c, nil
	}
	rest.otherPlatforms = nil
	if len(c.client.config.PluginDirs) > 0 {
		configured, err := c.client.configuredCatalog(ctx, c.dir, c.provider)
		if err != nil {
			return nil, err
		}
		others := target.otherThan(ctx, configured.sources)
		rest.sources, rest.otherPlatforms = append(rest.sources, others...), configured.otherPlatforms
		if len(others) == len(configured.sources) {
			return &rest, nil
		}
	}
	isServer := func(src providerSource) bool { _, isLocal := src.(localMirror); return !isLocal }
	if !slices.ContainsFunc(rest.sources, isServer) {
		rest.sources = append(rest.sources, direct{c.client})
	}
	return &rest, nil
}

// otherThan returns the sources that are not this mirror.
func (f *Filler) otherThan(ctx context.Context, sources []providerSource) []providerSource {
	return slices.DeleteFunc(slices.Clone(sources), func(src providerSource) bool {
		switch src := src.(type) {
		case localMirror:
			return isSameFolder(string(src.mirrorDir), f.Dir)
		case networkMirror:
			return f.id != "" && src.servedID(ctx) == f.id
		}
		return false
	})
}

// servedID returns the ID of the packed mirror that a server has, or "". Most servers have no such file.
func (m networkMirror) servedID(ctx context.Context) string {
	var served marker
	if r, err := m.request(ctx, markerName, "its ID"); err == nil {
		_, _ = web.GetJSON(ctx, m.Web, r, &served) // the look-up of a package reports a server that is down
	}
	return served.ID
}
