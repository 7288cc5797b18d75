package modules

import (
	"cmp"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// This file has the steps of a walk that differ when its graph is to be installed: see [Options.FetchRecorded].

func (o *Options) installs() bool { return o.FetchRecorded != nil }

// obtainToInstall is [builder.obtain] for a graph that is to be installed. It returns installed if that may stay, and
// otherwise a download. A record never stands in for a module.
func (w *walk) obtainToInstall(e edge, installed place) (at place, found bool) {
	call := e.Call
	call.Locked = w.opts.Lock.Find(w.release.Engine, call)
	switch {
	case w.policyForbids(call.Source):
		w.graph.AddGap(call.Caller, forbiddenGap(call))
	case w.mayStay(e, installed):
		installed.Package.Name = packageName(call, installed.Package.Version)
		return installed, true
	case !call.Source.IsInstallable():
		w.leaveToInit(call)
	case w.opts.Lock != nil && call.Locked == nil:
		w.graph.AddGap(call.Caller, w.unrecordedGap(call))
	case call.Locked != nil && !(manifestEntry{Version: call.Locked.Version}).satisfies(e.target.Allowed):
		const format = "%s is recorded as %s, which its version does not admit"
		w.graph.refuse(call, Unavailable, fmt.Sprintf(format, call.Label(), call.Locked.Version),
			"lockaudit lock-modules --upgrade")
	default:
		return w.downloadToInstall(call)
	}
	return place{}, false
}

// downloadToInstall returns where a call's download is mounted.
// If it reports false, it has added a fault or a gap to the graph.
func (w *walk) downloadToInstall(call *Call) (place, bool) {
	switch d := w.fetchToInstall(call); {
	case d.Err != nil:
		w.graph.addDownloadError(call, d.Err)
	case d.Files == nil:
		w.leaveToInit(call)
	default:
		w.loader.learnRef(call, d)
		return w.loader.packages.downloaded(packageName(call, d.Version), d), true
	}
	return place{}, false
}

// fetchToInstall downloads what the module lock records for a call, or with no module lock what init would take.
func (b *builder) fetchToInstall(call *Call) Download {
	written := call.Source.Actual().Written()
	if b.opts.Lock == nil {
		return b.opts.Fetch(written, call.Version.Text)
	}
	if record := b.opts.Lock.Find(b.release.Engine, call); record != nil {
		return b.opts.FetchRecorded(written, record)
	}
	return Download{}
}

// mayStay reports whether a call's installed module is in its own folder, and is what the module lock records.
// init would keep it either way.
func (w *walk) mayStay(e edge, installed place) bool {
	pkg, locked := installed.Package, e.Locked
	if pkg == nil {
		return false
	}
	own, _ := w.tree.Real(w.manifest.dir) // the manifest was read from there
	switch {
	case pkg.Dir != path.Join(own, string(e.key)):
		return false
	case locked == nil:
		return w.opts.Lock == nil || !e.Source.IsInstallable()
	}
	dir, _ := w.tree.Real(installed.Dir)
	if pkg.Version != locked.Version || workspace.Rel(pkg.Dir, dir) != cmp.Or(locked.record.Dir, ".") {
		return false
	}
	pkg.Hash, pkg.Commit = w.loader.packages.digest(pkg.Dir), locked.Commit
	return pkg.Hash == locked.Hash
}

// leaveToInit adds the gap of a call that init has to install itself.
func (w *walk) leaveToInit(call *Call) {
	why := " has a source that only the engine installs"
	if call.Source.IsPrivate() {
		why = " has a private source, which lockaudit writes into no file"
	}
	w.graph.addCallGap(call, diag.NotInstalled, call.Label()+why, "")
}
