package registry

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// mirrorDir is the folder of a filesystem mirror. A plugin cache and .terraform/providers have the same layout.
type mirrorDir string

// localMirror is a filesystem mirror. Messages name it by its path as written, so that a problem with a relative path
// reads the same for every root module, and is reported once.
type localMirror struct {
	mirrorDir
	written string
	byFlag  bool // it is a -plugin-dir
}

// mirrored is the route of a package in a filesystem mirror or a network mirror.
var mirrored = release.Route{Mirrored: true}

// mirrorAt returns the mirror at a path, which it resolves as the engine does when it runs in dir.
func mirrorAt(dir, written string) localMirror {
	if filepath.IsAbs(written) {
		return localMirror{mirrorDir: mirrorDir(written), written: written}
	}
	return localMirror{mirrorDir: mirrorDir(filepath.Join(dir, written)), written: written}
}

func (m localMirror) name(lockfile.Address) string {
	if m.byFlag {
		return "the -plugin-dir " + m.written
	}
	return "the mirror in " + m.written
}

func (m localMirror) list(_ context.Context, p lockfile.Address) (versionList, error) {
	switch {
	case isDir(string(m.mirrorDir)):
	case m.byFlag:
		const hint = "fill that folder first, with lockaudit mirror, or correct TF_CLI_ARGS_init"
		return versionList{}, diag.Unanswered.Errorf(hint,
			"the -plugin-dir %s is not a folder", source.Redact(m.written))
	default:
		const hint = "fill it with lockaudit mirror, or correct its path in the CLI config file"
		return versionList{}, diag.Unanswered.Errorf(hint,
			"the filesystem_mirror %s is not a folder", source.Redact(m.written))
	}
	return m.versions(p), nil
}

// versions lists a provider's packages in the folder, packed or unpacked.
func (d mirrorDir) versions(p lockfile.Address) versionList {
	listed := versionList{}
	top := filepath.Join(string(d), p.String())
	for _, name := range entryNames(top) {
		if version, on, ok := cutZipName(name); ok && strings.HasPrefix(name, zipPrefix(p)) {
			listed.add(version, on)
		}
		for _, on := range entryNames(filepath.Join(top, name)) {
			if isDir(filepath.Join(top, name, on)) {
				listed.add(name, platform.Platform(on))
			}
		}
	}
	return listed
}

func (localMirror) platforms(_ context.Context, v Version, listed versionList) ([]platform.Platform, error) {
	return listed.platforms[v.Number], nil
}

func (m localMirror) describe(_ context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	if dir := m.unpackedPath(v, on); isDir(dir) {
		return &packageMeta{Package: release.Package{Route: mirrored, Unpacked: true}, path: dir}, nil
	}
	zip := filepath.Join(string(m.mirrorDir), Package{v, on}.zipName())
	if info, err := os.Stat(zip); err == nil && info.Mode().IsRegular() {
		return &packageMeta{Package: release.Package{Route: mirrored}, path: zip}, nil
	}
	return nil, nil
}

func (d mirrorDir) unpackedPath(v Version, on platform.Platform) string {
	return filepath.Join(string(d), Package{v, on}.Dir())
}

func zipPrefix(p lockfile.Address) string { return programName(p) + "_" }

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func entryNames(dir string) []string {
	if !isDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir) // init could not install from an unreadable folder either
	found := make([]string, len(entries))
	for i, entry := range entries {
		found[i] = entry.Name()
	}
	return found
}
