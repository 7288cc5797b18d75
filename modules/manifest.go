package modules

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// installKey is the name under which init records a call: the names of the calls from the root, joined by dots.
type installKey string

const (
	rootKey installKey = ""
	// noKey says that nothing is installed for the call or below it. All such calls to a folder share one Module.
	noKey installKey = "-"
)

// child returns the key of a call that the module with key k makes.
func (k installKey) child(name string) installKey {
	switch k {
	case noKey:
		return noKey
	case rootKey:
		return installKey(name)
	}
	return k + "." + installKey(name)
}

// manifest is modules.json, the list of what init has installed. Its zero value lists nothing.
// The format is internal to the engines, so a later release may change it.
type manifest struct {
	tree      *workspace.Tree
	dir       string // the folder that holds the file and the modules
	entries   map[installKey]manifestEntry
	downloads map[installKey]bool // the keys with a remote module at or below them
}

// manifestFile is the content of modules.json.
type manifestFile struct{ Modules []manifestEntry }

// manifestEntry is one module in modules.json.
type manifestEntry struct {
	Key     installKey
	Source  string
	Version string `json:",omitempty"`
	Dir     string
}

// readManifest reads modules.json in init's data folder. A file that is absent or empty lists nothing.
func readManifest(t *workspace.Tree, dataDir string) (manifest, []diag.Diagnostic) {
	name := path.Join(dataDir, filename.ModulesDir, filename.Manifest)
	src, err := t.Read(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0 {
		return manifest{}, nil
	}
	var content manifestFile
	if err != nil {
		return manifest{}, damagedManifest(diag.Start(name))
	}
	if fault := syntax.DecodeJSON(name, src, &content); fault != nil {
		return manifest{}, damagedManifest(fault.Pos)
	}
	m := manifest{t, path.Dir(name), map[installKey]manifestEntry{}, map[installKey]bool{}}
	for _, entry := range content.Modules {
		m.entries[entry.Key] = entry
		if _, local := source.ParseLocal(entry.Source); local {
			continue
		}
		for key := string(entry.Key); key != ""; key = key[:max(strings.LastIndex(key, "."), 0)] {
			m.downloads[installKey(key)] = true
		}
	}
	return m, nil
}

func damagedManifest(pos diag.Span) []diag.Diagnostic {
	return []diag.Diagnostic{{
		Pos:           pos,
		Message:       "the list of installed modules is damaged",
		Hint:          "delete it, and run init again",
		QuotesNothing: true,
	}}
}

// keyIfInstalled returns key if anything is installed at or below it, and otherwise noKey.
func (m manifest) keyIfInstalled(key installKey) installKey {
	if m.downloads[key] {
		return key
	}
	return noKey
}

// hasSameSource reports whether a call was installed from the source that it has now.
func (m manifest) hasSameSource(e edge, engine lockfile.Engine) bool {
	entry, listed := m.entries[e.key]
	return listed && entry.hasSource(e.Source, engine)
}

func (entry manifestEntry) hasSource(s source.Handle, engine lockfile.Engine) bool {
	installed, err := source.Parse(entry.Source, engine)
	return err == nil && installed.Normal() == s.Actual().Normal()
}

// outdatedInstall is an installed module that init would replace, as in [Call.Outdated] and [Call.OutdatedVersion].
type outdatedInstall struct{ description, version string }

// find returns where init has put a remote module, if init would leave it there.
// If init would replace it, find returns what is installed.
func (m manifest) find(e edge, workDir string, engine lockfile.Engine) (place, outdatedInstall) {
	var outdated outdatedInstall
	entry, listed := m.entries[e.key]
	switch {
	case !listed:
	case !m.hasSameSource(e, engine):
		outdated.description = entry.describeSource(e.Source, engine)
	case !entry.satisfies(e.target.Allowed):
		outdated = outdatedInstall{description: "version " + entry.Version, version: entry.Version}
	default:
		// init has written the path with TF_DATA_DIR as the user spells it.
		dir := m.tree.AsListed(workspace.Join(workDir, strings.ReplaceAll(entry.Dir, `\`, "/")))
		if m.tree.IsDir(dir) {
			return place{dir, &Package{Version: entry.Version, Dir: m.packageDir(e.key, dir)}}, outdated
		}
	}
	return place{}, outdated
}

// describeSource words the installed source for a message. It quotes that source only if it is another version of the
// call's own: init has written the values of variables into it, so any other may hold a secret.
func (entry manifestEntry) describeSource(written source.Handle, engine lockfile.Engine) string {
	installed, err := source.Parse(entry.Source, engine)
	if err != nil || written.Computed() || installed.Origin() != written.Parsed().Origin() {
		return "another source"
	}
	return source.Redact(entry.Source)
}

// satisfies reports whether the installed version is within a call's constraint, which may be nil.
func (entry manifestEntry) satisfies(allowed *constraint.Constraint) bool {
	if allowed == nil || entry.Version == "" {
		return true
	}
	v, err := constraint.ParseVersion(entry.Version)
	return err == nil && allowed.Bounds(v)
}

// packageDir returns the top of the download that holds dir, which may be a subfolder of it.
func (m manifest) packageDir(key installKey, dir string) string {
	if top := path.Join(m.dir, string(key)); workspace.Within(top, dir) {
		dir = top
	}
	if resolved, err := m.tree.Real(dir); err == nil {
		return resolved
	}
	return dir
}
