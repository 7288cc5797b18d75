package modules

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Download is what became of fetching a remote module. Its zero value means that such a source cannot be fetched.
type Download struct {
	Files                 fs.FS  // the whole package
	Dir                   string // of the module, in Files
	Version, Commit, Hash string

	// Without Files, one of these may say why. The walk fills in where.
	Fault *Fault
	Gap   *Gap
}

func (w *walk) followRemote(e edge) {
	pkg, dir := w.installed(e)
	if pkg, dir = w.obtain(e, pkg, dir); pkg == nil {
		return
	}
	w.packages[string(e.key)] = pkg
	if pkg.record != nil {
		e.key = noKey // what is installed below belongs to another copy
	}
	w.enter(e, dir, pkg)
}

// obtain returns the package that a call leads to, and the module's folder in it. pkg and dir are what is on the disk, if anything.
// Where it returns nil, it has put the reason in the graph.
func (w *walk) obtain(e edge, pkg *Package, dir string) (*Package, string) {
	locked := w.opts.Lock.find(w.release.engine, e.target)
	if locked != nil {
		e.call.Locked = locked.pack()
	}
	var d Download
	if w.fetches(e.target) {
		d = w.opts.Fetch(e.source.parsed().Written(), e.version.Text)
	}
	switch called := fmt.Sprintf("%s (%s)", e.call.Name, e.source); {
	case d.Fault != nil:
		w.refuse(e, d.Fault.Kind, called+": "+d.Fault.Message, d.Fault.Hint)
	case d.Gap != nil:
		w.gap(e.from.module, Gap{Kind: d.Gap.Kind, Pos: e.call.Pos, Reason: d.Gap.Reason, Hint: d.Gap.Hint})
	case d.Files != nil:
		pkg = &Package{Version: d.Version, Commit: d.Commit, Hash: d.Hash}
		pkg.Name = packageName(e.call, pkg)
		pkg.Dir = w.downloads.Get(*pkg, func() string { return w.tree.Mount(d.Files) })
		pkg.inventory = w.inventory(pkg.Dir)
		return pkg, path.Join(pkg.Dir, d.Dir)
	case locked != nil && (pkg == nil || w.opts.KeepLocked):
		pkg = locked.pack()
		pkg.Name, pkg.Dir, pkg.record = packageName(e.call, pkg), w.mountRecord(locked), locked
		return pkg, path.Join(pkg.Dir, locked.Dir)
	case pkg != nil:
		if locked != nil || w.opts.Fetch != nil {
			pkg.Hash, pkg.inventory = w.digest(pkg.Dir), w.inventory(pkg.Dir)
			pkg.Grown = locked != nil && pkg.inventory.grewFrom(locked)
		}
		pkg.Name = packageName(e.call, pkg)
		return pkg, dir
	case w.opts.Fetch != nil:
		w.unseen(e, called+" is not installed, and only the engine downloads such a source", "")
	case w.opts.Lock != nil && w.opts.Lock.lacks(w.release.engine):
		w.unseen(e, called+" is not in the module lock, which was written for the other engine", "lockaudit lock-modules --engine "+string(w.release.engine))
	case w.opts.Lock != nil:
		w.unseen(e, called+" is not in the module lock", "lockaudit lock-modules")
	default:
		w.unseen(e, called+" is not installed", "")
	}
	return nil, ""
}

func (w *walk) fetches(t *target) bool {
	return w.opts.Fetch != nil && (!w.opts.KeepLocked || w.opts.Lock.find(w.release.engine, t) == nil)
}

// prefetch lets the downloads of one folder overlap. The walk then waits for each in its turn.
func (w *walk) prefetch(f *folder) {
	for _, t := range f.targets {
		if kind := t.source.Kind; kind != "" && kind != Local && kind != File && w.fetches(t) {
			go w.opts.Fetch(t.source.parsed().Written(), t.version.Text)
		}
	}
}

func (w *walk) mountRecord(r *lockRecord) string {
	return w.recorded.Get(r, func() string {
		folders := workspace.NewMemory()
		for _, f := range r.Folders {
			folders.Add(f.Path, fs.ModeDir, 0, nil)
			f.addFiles(folders)
		}
		top := w.tree.Mount(folders)
		for _, f := range r.Folders {
			w.outlines.Store(path.Join(top, f.Path), f)
			w.seedFiles(top, f)
		}
		return top
	})
}

func packageName(call *Call, pkg *Package) string {
	name, _, _ := strings.Cut(call.Source.String(), "?")
	name, _ = source.CutSubdir(name)
	_, pinned := call.Pin()
	return strings.TrimSuffix(name+"@"+cmp.Or(pkg.Version, pinned), "@")
}
