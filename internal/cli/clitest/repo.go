package clitest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Repo is the folder that lockaudit is run in. Its methods take paths from that folder.
type Repo struct {
	Dir string

	t      testing.TB
	engine lockfile.Engine // whose registry a provider with no host belongs to
}

// Path returns the absolute path of a file.
func (r Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write writes a file, with its macros expanded.
func (r Repo) Write(name, content string) {
	r.t.Helper()
	WriteFile(r.t, r.Path(name), Expand(r.t, content, r.engine))
}

// Read returns the content of a file that must be there.
func (r Repo) Read(name string) string {
	r.t.Helper()
	return ReadFile(r.t, r.Path(name))
}

// Contents returns the content of every regular file.
func (r Repo) Contents() map[string]string {
	found := map[string]string{}
	Must(r.t, fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			found[name] = r.Read(name)
		}
		return err
	}))
	return found
}

// WriteRoot writes a root with a local backend that needs some providers, in the form that [Need] takes.
func (r Repo) WriteRoot(dir, needs string) {
	r.Write(dir+"/main.tf", "@backend local\n@need "+needs+"\n")
}

// Lock returns the lock file of a folder.
func (r Repo) Lock(dir string) string { return r.Read(path.Join(dir, lockfile.Name)) }

// WriteLock writes the lock file of a folder, with its macros expanded.
func (r Repo) WriteLock(dir, content string) { r.Write(path.Join(dir, lockfile.Name), content) }

// WriteLocked makes the top folder a root that needs one provider, and has locked a release with these hashes.
func (r Repo) WriteLocked(release registrytest.Release, hashes ...lockfile.Hash) {
	r.Write("main.tf", "@need "+release.Provider)
	r.WriteLock(".", lockEntry("@host/"+release.Provider, release.Version, hashes)+"\n")
}

// CheckLock demands that an entry has a version, the h1 of exactly these platforms, and no zh of another version.
func (r Repo) CheckLock(dir, provider, version string, platforms ...platform.Platform) {
	r.t.Helper()
	lock := r.Lock(dir)
	file, diagnostics := lockfile.Parse(lockfile.Name, []byte(lock))
	address, err := lockfile.ParseAddress(provider, r.engine)
	Must(r.t, err)
	entry := file.Entry(address)
	if len(diagnostics) > 0 || entry == nil || entry.Version.String() != version {
		r.t.Fatalf("want %s %s in\n%s\n%v", provider, version, lock, diagnostics)
	}
	release := registrytest.Release{Provider: provider, Version: version}
	for _, on := range platforms {
		p := release.Package(on)
		if !slices.Contains(entry.Hashes, p.H1()) || !slices.Contains(entry.Hashes, p.ZH()) {
			r.t.Errorf("%s lacks a hash for %s", provider, on)
		}
	}
	signed := len(release.Signed())
	if entry.Count(lockfile.H1) != len(platforms) || entry.Count(lockfile.ZH) != signed {
		r.t.Errorf("want %d h1 and %d zh for %s in\n%s", len(platforms), signed, provider, lock)
	}
}

// Install unpacks a package as init does, below a mirror, a plugin cache or .terraform/providers. That folder may also
// be given by its absolute path.
func (r Repo) Install(top string, p registrytest.Package) {
	if !filepath.IsAbs(top) {
		top = r.Path(top)
	}
	dir := filepath.Join(top, r.engine.Host(), p.Provider, p.Version, string(p.Platform))
	for name, content := range p.Files() {
		WriteFile(r.t, filepath.Join(dir, name), content)
	}
}

// PlatformFlag returns the flag that requires these platforms.
func PlatformFlag(platforms ...platform.Platform) string {
	names := make([]string, len(platforms))
	for i, on := range platforms {
		names[i] = string(on)
	}
	return "--platform=" + strings.Join(names, ",")
}
