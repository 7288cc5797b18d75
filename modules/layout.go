package modules

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Layout is what init would keep in a root's .terraform/modules. Each folder gets a whole package, where init leaves
// names that start with a dot out of a second copy, and takes only the subfolder that an HTTP page points to.
type Layout struct {
	Packages []PackageFolder
	Manifest []byte // the content of modules.json, or nil if the root calls nothing
}

// PackageFolder is one folder in .terraform/modules.
type PackageFolder struct {
	Key     string      // the folder's name: the names of the calls from the root, joined by dots
	Call    *Call       // the last of those calls
	Archive *zip.Reader // the files that belong there, or nil if the installed ones stay
	Listed  bool        // the manifest on the disk has this source and version for the folder already
}

// ErrTooManyCalls is the error for a root that has more paths through its calls than a [Layout] takes.
var ErrTooManyCalls = errors.New("init would have to list more than 50,000 modules")

// Layout returns how init would install the graph of an ordinary root. dataDir is the name of init's data folder, and
// spell turns the name of a folder into the path that the engine is to find it by.
//
// A module is left out, with all that it calls, unless its download has an archive, or the graph was built with
// [Options.Install] and the installed module stays. init installs such a module itself.
func (g *Graph) Layout(dataDir string, spell func(dir string) string) (*Layout, error) {
	if len(g.Modules) == 0 || len(g.Modules[0].Calls) == 0 {
		return new(Layout), nil
	}
	l := &layoutBuilder{graph: g, dir: path.Join(dataDir, filename.ModulesDir), spell: spell}
	l.old, l.entries = cmp.Or(g.installed, new(manifest)), []manifestEntry{{Dir: "."}}
	l.addCalls(g.Modules[0], rootKey, "", true)
	if len(l.entries) > maxModules {
		return nil, ErrTooManyCalls
	}
	slices.SortFunc(l.entries, func(a, b manifestEntry) int { return cmp.Compare(a.Key, b.Key) })
	l.entries = slices.CompactFunc(l.entries, func(a, b manifestEntry) bool { return a.Key == b.Key })
	manifest, err := json.Marshal(manifestFile{l.entries})
	return &Layout{l.packages, manifest}, err
}

// layoutBuilder follows every path through a graph, since init installs a module once for each.
type layoutBuilder struct {
	graph *Graph
	old   *manifest // on the disk
	dir   string    // that holds the packages
	spell func(dir string) string

	entries  []manifestEntry
	packages []PackageFolder
}

// addCalls adds what a module calls. pkgDir is the folder of the package that holds the module, or "".
// unchanged says that no module on the way here is replaced.
func (l *layoutBuilder) addCalls(m *Module, key installKey, pkgDir string, unchanged bool) {
	for _, call := range m.Calls {
		if len(l.entries) > maxModules {
			return
		}
		callKey, isRun := l.graph.runKeys[call]
		if !isRun {
			callKey = key.child(strings.TrimPrefix(call.Name, "module."))
		}
		if l.covers(call) {
			l.addCall(call, callKey, pkgDir, unchanged)
		} else if unchanged {
			l.keepInstalled(callKey)
		}
	}
}

// covers reports whether the layout has a call's module.
func (l *layoutBuilder) covers(call *Call) bool {
	if call.Target == nil {
		return false
	}
	_, _, inside := insidePackage(call.Source)
	switch pkg := call.Target.Package; {
	case pkg == nil || call.Source.Kind.IsLocal() && !inside:
		return call.Source.Kind.IsLocal() && !call.Source.IsPrivate()
	case pkg.From == Installed:
		return l.graph.installed != nil
	default:
		return pkg.archive != nil && (inside || call.Source.IsInstallable())
	}
}

// addCall adds the module of one call, and what that calls.
func (l *layoutBuilder) addCall(call *Call, key installKey, pkgDir string, unchanged bool) {
	m, s := call.Target, call.Source.Actual()
	entry := manifestEntry{Key: key, Source: s.Written()}
	if s.Kind == Registry { // the engines record the host too
		entry.Source = strings.TrimSuffix(s.Address+"//"+s.Subdir, "//")
	}
	if other, _, inside := insidePackage(call.Source); inside {
		pkgDir = path.Join(l.dir, other)
	} else if !s.Kind.IsLocal() {
		pkgDir, entry.Version = path.Join(l.dir, string(key)), m.Package.Version
		was := l.old.entries[key]
		listed := was.Version == entry.Version && was.hasSource(call.Source, l.graph.engine)
		unchanged = unchanged && listed
		l.packages = append(l.packages, PackageFolder{string(key), call, m.Package.archive, listed})
	}
	dir := m.Dir
	if m.Package != nil {
		dir = path.Join(pkgDir, workspace.Rel(m.Package.Dir, m.Dir))
	}
	entry.Dir = l.spell(dir)
	l.entries = append(l.entries, entry)
	l.addCalls(m, key, pkgDir, unchanged)
}

// keepInstalled keeps the records at and below a key that init has written, so that it need not install those again.
func (l *layoutBuilder) keepInstalled(key installKey) {
	for _, entry := range l.old.entries {
		if entry.Key == key || strings.HasPrefix(string(entry.Key), string(key)+".") {
			l.entries = append(l.entries, entry)
		}
	}
}
