package modules

import (
	"fmt"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// follow visits the module that a call leads to, or adds the fault or the gap that says why it cannot.
func (w *walk) follow(e edge) {
	s := e.Source.Actual()
	switch dir, isAbsolute := s.AbsoluteDir(); {
	case e.target.Fault != nil:
		w.graph.addFault(e.Caller, *e.target.Fault)
	case e.target.Gap != nil:
		w.graph.AddGap(e.Caller, *e.target.Gap)
	case w.opts.Install && (isAbsolute || s.Kind.IsLocal() && e.Source.IsPrivate()):
		w.leaveToInit(e.Call)
	case s.Kind.IsLocal():
		w.followLocal(e)
	case isAbsolute: // init links to such a folder, so what it has installed is always current
		w.enter(e, place{path.Join(workspace.Join(e.Caller.Dir, dir), s.Subdir), e.Caller.Package})
	default:
		w.followRemote(e)
	}
}

// followRemote visits the module of a remote call, which may be downloaded, installed or recorded in the module lock.
func (w *walk) followRemote(e edge) {
	installed, outdated := w.manifest.find(e, w.workDir, w.release.Engine)
	if e.Caller.onDisk() { // otherwise the caller is not the module that init installed this for
		e.Outdated, e.OutdatedVersion = outdated.description, outdated.version
	}
	var at place
	var found bool
	if w.opts.Install {
		at, found = w.obtainToInstall(e, installed)
	} else {
		at, found = w.obtain(e.Call, installed)
	}
	if !found {
		return
	}
	w.packages[string(e.key)] = at.Package
	if at.Package.From == Recorded || at.Package.From == Downloaded && w.opts.Install && w.opts.Lock == nil {
		e.key = noKey // whatever is installed below this call belongs to another copy of the module
	}
	w.enter(e, at)
}

// followLocal visits the folder of a relative source. In a download or a record, it stays within that package.
func (w *walk) followLocal(e edge) {
	if !w.manifest.hasSameSource(e, w.release.Engine) {
		e.key = noKey // init forgets what was installed below a call that has changed
	}
	at, found := w.findLocal(e)
	switch pkg := at.Package; {
	case !found:
	case pkg != nil && pkg.From != Installed && !workspace.Within(pkg.Dir, at.Dir):
		w.reportCallOutOfPackage(e, pkg)
	case pkg != nil && pkg.From == Recorded && pkg.record.Folder(workspace.Rel(pkg.Dir, at.Dir)) == nil:
		reason := e.Label() + " is a folder that the module lock does not hold"
		w.graph.addCallGap(e.Call, diag.NotInstalled, reason, "lockaudit lock-modules --upgrade")
	default:
		w.enter(e, at)
	}
}

// findLocal returns where a local source leads. If it reports false, it has added a fault or a gap to the graph.
func (w *walk) findLocal(e edge) (place, bool) {
	spelled := path.Join(e.Caller.Dir, e.Source.Actual().Address)
	key, rest, inside := insidePackage(e.Source)
	switch pkg := w.packages[key]; {
	case !inside:
		return w.root.Layout.Find(e.Call, spelled)
	case pkg == nil:
		reason := fmt.Sprintf("%s lies inside the remote module %s, which is not installed", e.Name, key)
		w.graph.addCallGap(e.Call, diag.NotInstalled, reason, "")
		return place{}, false
	case pkg.From != Installed:
		return place{path.Join(pkg.Dir, rest), pkg}, w.installedInTime(e, key)
	case w.root.Copied:
		return place{path.Join(pkg.Dir, rest), pkg}, true
	default:
		return place{spelled, pkg}, true
	}
}

// insidePackage recognises a source such as ./.terraform/modules/KEY/REST, which is local in form but leads
// into an installed remote module.
func insidePackage(s source.Handle) (key, rest string, ok bool) {
	if !s.Kind.IsLocal() {
		return "", "", false
	}
	_, rest, ok = strings.Cut("/"+s.Parsed().Address, "/"+filename.DataDir+"/modules/")
	key, rest, _ = strings.Cut(rest, "/")
	return key, rest, ok
}

// installedInTime reports whether a first init has installed a package by the time that it reaches a call into it.
// If it reports false, it has added a fault or a gap to the graph.
func (w *walk) installedInTime(e edge, key string) bool {
	const hint = "call that module's own source, with // and the folder"
	switch inside := fmt.Sprintf("%s lies inside the remote module %s", e.Name, key); {
	case w.release.Has(feature.ParallelInstalls):
		w.graph.addCallGap(e.Call, diag.NotInstalled, inside+", and a first init races to install the two", hint)
	case e.rootCall().Name < key:
		message := inside + ", which a first init installs later, in the order of their names"
		w.graph.refuse(e.Call, diag.NotFound, message, hint)
	default:
		return true
	}
	return false
}

// reportCallOutOfPackage adds a gap or a fault for a local call that leads out of a download. init follows such a
// call from where it has put the package, and fails only if nothing is there. lockaudit never follows it, so that a
// download cannot choose what is read.
func (w *walk) reportCallOutOfPackage(e edge, pkg *Package) {
	installed := path.Join(w.opts.DataDir, filename.ModulesDir)
	target := path.Join(installed, "KEY", workspace.Rel(pkg.Dir, e.Caller.Dir), e.Source.Actual().Address)
	neighbour, _, _ := strings.Cut(workspace.Rel(installed, target), "/")
	message := fmt.Sprintf("%s calls %s, which leads out of its package", e.Name, e.Source)
	if w.packages[neighbour] != nil || w.tree.IsDir(target) {
		const hint = "call a version of the downloaded module that keeps to its own files"
		w.graph.addCallGap(e.Call, diag.NotInstalled, message, hint)
	} else {
		w.graph.refuse(e.Call, diag.NotFound, message, "")
	}
}
