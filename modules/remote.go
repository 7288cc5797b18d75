package modules

import (
	"archive/zip"
	"cmp"
	"io/fs"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

// Download is the result of [Options.Fetch]. Its zero value means that Fetch does not handle such a source.
type Download struct {
	Files                 fs.FS  // the whole package
	Dir                   string // of the module, in Files
	Version, Commit, Hash string // as in [Package]

	Archive *zip.Reader // every file of the package, for [Graph.Layout]; it may be nil

	// These two are what a git repository has shown, even if there is an Err.
	Pin  Pin               // what the source's ref is there; "" leaves that to its spelling
	Tags map[string]string // the commit of each tag

	// Err says why there are no Files. A [*Diagnostic] of the kind [Unavailable] or [WrongChecksum] means that the
	// engine would refuse the call, and becomes a fault. Any other error becomes a gap, since the engine might still
	// install the module.
	Err error

	// Fallback says what this machine lacks for the download. If it is set, a record or an installed copy stands in
	// despite Err.
	Fallback *Diagnostic
}

// obtain returns the remote module that a call leads to: a download, a record of the module lock,
// or else installed, which is the copy on the disk or zero.
// If it reports false, it has added a fault or a gap to the graph.
func (b *builder) obtain(call *Call, installed place) (at place, found bool) {
	b.noteRecord(call)
	var locked *modlock.Record
	if call.Locked != nil {
		locked = call.Locked.record
	}
	if b.refusesKind(call) || b.binds(call) && !b.checkRecord(call) {
		return place{}, false
	}
	var d Download
	if b.shouldFetch(call) {
		d = b.fetch(call)
		b.loader.learnRef(call, d)
	}
	if d.Fallback != nil && (locked != nil || installed.Package != nil) {
		call.Fallback, d.Err = d.Fallback, nil
	}
	switch packages := &b.loader.packages; {
	case d.Err != nil:
		b.graph.addDownloadError(call, d.Err)
	case d.Files != nil:
		return packages.downloaded(packageName(call, d.Version), d), true
	case locked != nil && (installed.Package == nil || b.opts.KeepLocked):
		return packages.recorded(packageName(call, locked.Version), locked), true
	case installed.Package != nil:
		if locked != nil || b.opts.Fetch != nil {
			packages.hashInstalled(installed.Package, locked)
		}
		installed.Package.Name = packageName(call, installed.Package.Version)
		return installed, true
	case b.policyForbids(call.Source):
		b.graph.AddGap(call.Caller, forbiddenGap(call))
	default:
		b.graph.AddGap(call.Caller, b.notInstalledGap(call, d.Fallback))
	}
	return place{}, false
}

// noteRecord gives a remote call what the module lock has of it, and the loader that [Call.Commit] needs later.
func (b *builder) noteRecord(call *Call) {
	call.loader = b.loader
	call.Locked = b.opts.Lock.Find(b.release.Engine, call)
	call.Unrecorded = b.opts.Lock != nil && call.Locked == nil
}

// refusesKind reports whether the engine's release is too old for a call's kind of source, and then adds that fault.
// Terragrunt downloads a unit's source itself.
func (b *builder) refusesKind(call *Call) bool {
	if call.Source.Kind != OCI || call.AsRoot || !b.release.Refuses(feature.OCIRegistries) {
		return false
	}
	needs := b.release.Needs(feature.OCIRegistries)
	b.graph.refuse(call, InvalidSource, call.Label()+": an OCI source needs "+needs, "use "+needs)
	return true
}

// fetch downloads the module of a call. Where the module lock binds and has no record, it returns nothing.
func (b *builder) fetch(call *Call) Download {
	written := call.Source.Actual().Written()
	switch {
	case call.AsRoot && b.opts.FetchRoot != nil:
		return b.opts.FetchRoot(written, call.Version.Text)
	case b.binds(call):
		if record := b.opts.Lock.Find(b.release.Engine, call); record != nil {
			return b.opts.FetchRecorded(written, record)
		}
		return Download{}
	case b.opts.KeepLocked && b.canFetchRecorded(call): // a root that moves to the other engine keeps its modules
		if record := b.opts.Lock.findForOther(b.release.Engine, call); record != nil {
			return b.opts.FetchRecorded(written, record)
		}
	}
	return b.opts.Fetch(written, call.Version.Text)
}

// addDownloadError notes why a call's module was not downloaded.
// For a private source it leaves out the words of the server or of git, which would name that source.
func (g *Graph) addDownloadError(call *Call, err error) {
	const withheld = "the cause is not shown, since the source is private: run init to see it"
	cause := diag.Of(err)
	refused := cause.Kind == Unavailable || cause.Kind == WrongChecksum
	switch private := call.Source.IsPrivate(); {
	case refused && private:
		g.refuse(call, cause.Kind, call.Label()+": it cannot be installed", withheld)
	case refused && cause.OfServer:
		fault := *cause
		fault.Pos = call.Pos
		g.addFault(call.Caller, fault)
	case refused:
		g.refuse(call, cause.Kind, call.Label()+": "+cause.Message, cause.Hint)
	case private:
		g.addCallGap(call, NotFetched, call.Label()+" could not be downloaded", withheld)
	default:
		g.addCallGap(call, NotFetched, cause.Message, cause.Hint)
	}
}

// shouldFetch reports whether a remote call is downloaded: there is a way to, no record is preferred, and the policy
// allows its source.
func (b *builder) shouldFetch(call *Call) bool {
	if b.opts.Fetch == nil {
		return false
	}
	keepsRecord := b.opts.KeepLocked && b.opts.Lock.Find(b.release.Engine, call) != nil
	return !keepsRecord && !b.policyForbids(call.Source)
}

func (b *builder) policyForbids(s source.Handle) bool {
	return b.opts.Forbids != nil && b.opts.Forbids(s)
}

// notInstalledGap says why the remote module of a call is not at hand, and how to get it. lack is [Download.Fallback].
func (b *builder) notInstalledGap(call *Call, lack *Diagnostic) diag.Gap {
	gap := diag.Gap{Kind: diag.NotInstalled, Pos: call.Pos, Reason: call.Label()}
	switch {
	case lack != nil:
		gap.Cause = " is not installed, and " + lack.Message
		gap.Reason, gap.Hint = gap.Reason+gap.Cause, lack.Hint
	case b.opts.Fetch != nil:
		gap.Reason += " is not installed, and only the engine downloads such a source"
	case call.Source.IsPrivate():
		gap.Reason += " is not installed, and the module lock records no private source"
		gap.Hint = "pass --online"
	case b.opts.Lock == nil:
		gap.Reason += " is not installed"
	default:
		return b.unrecordedGap(call)
	}
	return gap
}

// unrecordedGap returns the gap of a call that the module lock has no record of.
func (b *builder) unrecordedGap(call *Call) diag.Gap {
	gap := diag.Gap{
		Kind:        diag.NotInstalled,
		Pos:         call.Pos,
		Reason:      call.Label() + " is not in the module lock",
		Hint:        "lockaudit lock-modules",
		NotRecorded: true,
	}
	if b.opts.Lock.IsForOtherEngine(b.release.Engine) {
		gap.Reason += ", which was written for the other engine"
		gap.Hint += " --engine " + string(b.release.Engine)
		gap.NotRecorded, gap.OtherEngine = false, true
	}
	return gap
}

// forbiddenGap returns the gap of a call whose source the policy does not allow.
func forbiddenGap(call *Call) diag.Gap {
	const cause = " is not fetched, since the policy does not allow it"
	return diag.Gap{
		Kind:              diag.NotInstalled,
		Pos:               call.Pos,
		Reason:            call.Label() + cause,
		Cause:             cause,
		Hint:              "allow it, or ignore source-not-allowed for it",
		ForbiddenByPolicy: true,
	}
}

// prefetch starts the downloads of a module's calls together, since the walk itself takes one call at a time.
// The function that it returns waits until all of them have ended.
func (w *walk) prefetch(v *visit) (wait func()) {
	mayKeepSome := w.opts.Install && w.opts.Lock == nil && len(w.manifest.downloads) > 0 && v.key != noKey
	if w.opts.Fetch == nil || mayKeepSome {
		return func() {}
	}
	var downloads parallel.Group
	for _, t := range v.folder.Targets {
		if call := (&Call{WrittenCall: &t.WrittenCall}); t.Source.IsRemote() && w.shouldFetch(call) {
			downloads.Go(func() { w.fetch(call) })
		}
	}
	return downloads.Wait
}

// packageName returns SOURCE@VERSION for a call. Without a version from a registry, it takes the ref or the checksum.
func packageName(call *Call, version string) string {
	name, _, _ := strings.Cut(call.Source.String(), "?")
	name, _ = source.CutSubdir(name)
	_, pinned := call.Pin()
	return strings.TrimSuffix(name+"@"+cmp.Or(version, pinned), "@")
}
