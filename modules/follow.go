package modules

import (
	"fmt"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

func (w *walk) follow(e edge) {
	switch {
	case e.fault != nil:
		w.fault(e.from.module, *e.fault)
	case e.gap != nil:
		w.gap(e.from.module, *e.gap)
	case e.source.Kind == Local:
		w.followLocal(e)
	case e.source.Kind == File && e.source.parsed().Archive() == "":
		w.enter(e, absoluteDir(e.source), e.from.module.Package) // init links to it, so it is always current
	default:
		w.followRemote(e)
	}
}

func absoluteDir(s Source) string {
	return path.Join(workspace.Name(strings.TrimPrefix(s.parsed().Address, "file://")), s.parsed().Subdir)
}

func (w *walk) followLocal(e edge) {
	if r, ok := w.manifest.record(e.key); !ok || !r.from(e.source, w.release) {
		e.key = noKey // init forgets what was installed below a call that has changed
	}
	pkg, dir := e.from.module.Package, path.Join(e.from.dir, e.source.parsed().Address)
	if key, rest, inside := w.insidePackage(e); inside {
		if pkg = w.packages[key]; pkg == nil {
			w.unseen(e, fmt.Sprintf("%s lies inside the remote module %s, which is not installed", e.call.Name, key), "")
			return
		} else if workspace.Mounted(pkg.Dir) {
			if dir = path.Join(pkg.Dir, rest); !w.installedInTime(e, key) {
				return
			}
		} else if w.unit != nil {
			dir = path.Join(pkg.Dir, rest)
		}
	} else if w.unit != nil {
		var found bool
		if pkg, dir, found = w.inWorkingDir(e, dir); !found {
			return
		}
	}
	switch {
	case pkg != nil && workspace.Mounted(pkg.Dir) && !workspace.Within(pkg.Dir, dir):
		w.leavePackage(e, pkg)
	case pkg != nil && pkg.record != nil && pkg.record.folder(workspace.Rel(pkg.Dir, dir)) == nil:
		w.unseen(e, fmt.Sprintf("%s (%s) is a folder that the module lock does not hold", e.call.Name, e.source), "lockaudit lock-modules --upgrade")
	default:
		w.enter(e, dir, pkg)
	}
}

// leavePackage is for a call that leads out of a download. init follows it from where it has put the package,
// and fails only if nothing is there. lockaudit does not let a download choose what is read.
func (w *walk) leavePackage(e edge, pkg *Package) {
	installed := path.Join(w.opts.DataDir, "modules")
	target := path.Join(installed, "KEY", workspace.Rel(pkg.Dir, e.from.dir), e.source.parsed().Address)
	neighbour, _, _ := strings.Cut(workspace.Rel(installed, target), "/")
	if message := fmt.Sprintf("%s calls %s, which leads out of its package", e.call.Name, e.source); w.packages[neighbour] != nil || w.tree.IsDir(target) {
		w.unseen(e, message, "call a version of the downloaded module that keeps to its own files")
	} else {
		w.refuse(e, NotFound, message, "")
	}
}

// installedInTime reports whether a first init has the package by the time that it reaches a call into it, and else says why not.
func (w *walk) installedInTime(e edge, key string) bool {
	first := e.block
	for s := e.scope; s != nil && s.call != nil; s = s.caller {
		first = s.call
	}
	switch inside := fmt.Sprintf("%s lies inside the remote module %s", e.call.Name, key); {
	case w.release.has(parallelInstalls):
		w.unseen(e, inside+", and a first init races to install the two", "call that module's own source, with // and the folder")
	case first.name < key:
		w.refuse(e, NotFound, inside+", which a first init installs later, in the order of their names", "call that module's own source, with // and the folder")
	default:
		return true
	}
	return false
}

// insidePackage recognises a source such as ./.terraform/modules/KEY/x, which is local in form only.
func (w *walk) insidePackage(e edge) (key, rest string, ok bool) {
	if e.source.Kind != Local {
		return "", "", false
	}
	_, rest, ok = strings.Cut("/"+e.source.parsed().Address, "/.terraform/modules/")
	key, rest, _ = strings.Cut(rest, "/")
	return key, rest, ok
}

func (w *walk) unseen(e edge, reason, hint string) {
	w.gap(e.from.module, Gap{Kind: NotInstalled, Pos: e.call.Pos, Reason: reason, Hint: hint})
}
