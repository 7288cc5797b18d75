package modules

import (
	"cmp"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// This file has the steps of a walk that differ when the module lock binds, and when the graph is to be installed:
// see [Options.FetchRecorded] and [Options.Install].

// binds reports whether the module lock decides which module a remote call gets.
func (b *builder) binds(call *Call) bool {
	return !b.opts.KeepLocked && b.canFetchRecorded(call)
}

// canFetchRecorded reports whether a remote call could be given exactly the module of a record.
func (b *builder) canFetchRecorded(call *Call) bool {
	return b.opts.FetchRecorded != nil && b.opts.Lock != nil && call.Source.IsInstallable() &&
		!b.policyForbids(call.Source)
}

// checkRecord reports whether a call that the module lock binds has a record which init would keep.
// If it reports false, it has added a fault or a gap to the graph.
func (b *builder) checkRecord(call *Call) bool {
	allowed := constraint.Of(feature.ModuleDialect(b.release.Engine), call.Version.Text)
	switch {
	case call.Locked == nil:
		b.graph.AddGap(call.Caller, b.unrecordedGap(call))
	case !(manifestEntry{Version: call.Locked.Version}).satisfies(allowed):
		const format = "%s is recorded as %s, which its version does not admit"
		b.graph.refuse(call, Unavailable, fmt.Sprintf(format, call.Label(), call.Locked.Version),
			"lockaudit lock-modules --upgrade")
	default:
		return true
	}
	return false
}

// obtainToInstall is [builder.obtain] for a graph that is to be installed. A record never stands in for a module here.
// Where the module lock binds, the download comes before the installed module, whose hash ignores modes and hidden
// files: that one stays only if the download cannot be had.
func (w *walk) obtainToInstall(e edge, installed place) (at place, found bool) {
	call := e.Call
	w.noteRecord(call)
	if !w.isInOwnFolder(e, installed) {
		installed = place{}
	}
	var d Download
	switch binds := w.binds(call); {
	case w.policyForbids(call.Source):
		w.graph.AddGap(call.Caller, forbiddenGap(call))
		return place{}, false
	case binds && !w.checkRecord(call):
		return place{}, false
	case binds || installed.Package == nil && call.Source.IsInstallable():
		d = w.fetch(call)
	}
	if d.Err == nil && d.Files != nil {
		w.loader.learnRef(call, d)
		return w.loader.packages.downloaded(packageName(call, d.Version), d), true
	}
	if installed.Package != nil && (d.Err == nil || !diag.Of(d.Err).Definite()) && w.isAsRecorded(call, installed, d) {
		installed.Package.Name = packageName(call, installed.Package.Version)
		return installed, true
	}
	switch {
	case d.Err != nil:
		w.graph.addDownloadError(call, d.Err)
	case installed.Package != nil:
		message := call.Label() + " is installed with other content than the module lock records"
		w.graph.refuse(call, WrongChecksum, message, modlock.HintReinstall)
	default:
		w.leaveToInit(call)
	}
	return place{}, false
}

// isInOwnFolder reports whether a call is installed where init would put it. The manifest could name any folder.
func (w *walk) isInOwnFolder(e edge, installed place) bool {
	if installed.Package == nil {
		return false
	}
	dir, _ := w.tree.Real(w.manifest.dir) // the manifest was read from there
	return installed.Package.Dir == path.Join(dir, string(e.key))
}

// isAsRecorded reports whether an installed module is the one in the call's record, if it has one. One that only the
// engine can download may have written more files, since nothing could replace it.
func (w *walk) isAsRecorded(call *Call, installed place, d Download) bool {
	pkg, locked := installed.Package, call.Locked
	if locked == nil {
		return true
	}
	dir, _ := w.tree.Real(installed.Dir)
	if pkg.Version != locked.Version || workspace.Rel(pkg.Dir, dir) != cmp.Or(locked.record.Dir, ".") {
		return false
	}
	w.loader.packages.hashInstalled(pkg, locked.record)
	return pkg.Hash == locked.Hash || pkg.Grown && d.Err == nil
}

// leaveToInit adds the gap of a call that init has to install itself.
func (w *walk) leaveToInit(call *Call) {
	why := " and whatever it calls, since only the engine installs such a source"
	if call.Source.IsPrivate() {
		why = " and whatever it calls, since lockaudit writes a private source into no file"
	}
	w.graph.addCallGap(call, diag.NotInstalled, call.Label()+why, "")
}
