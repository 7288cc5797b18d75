package graph

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/lockaudit/lockaudit/internal/graph/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Download is what became of fetching a remote module. Its zero value means that such a source cannot be fetched.
type Download struct {
	Files                 fs.FS  // the whole package
	Dir                   string // of the module, in Files
	Version, Commit, Hash string

	// Without Files, one of these two may say why. Their positions are ignored.
	Fault *diag.Fault
	Gap   *diag.Gap
}

// Obtain returns the remote module that a call leads to. installed is the copy on the disk, or zero if there is none.
// Where it reports false, it has put the reason in the graph.
func (b *Builder) Obtain(call *Call, installed Place) (at Place, found bool) {
	locked := b.Record(call)
	if locked != nil {
		call.Locked = &Package{Name: locked.Source, Version: locked.Version, Commit: locked.Commit, Hash: locked.Hash}
	}
	var d Download
	if b.fetches(call.Source, locked) {
		fetch := b.opts.Fetch
		if call.AsRoot && b.opts.FetchRoot != nil {
			fetch = b.opts.FetchRoot
		}
		d = fetch(call.Source.Actual().Written(), call.Version.Text)
	}
	if call.Source.IsPrivate() {
		d = d.withheld(call)
	}
	switch shelf := &b.loader.packages; {
	case d.Fault != nil:
		b.Graph.Refuse(call, d.Fault.Kind, call.Label()+": "+d.Fault.Message, d.Fault.Hint)
	case d.Gap != nil:
		b.Graph.Miss(call, d.Gap.Kind, d.Gap.Reason, d.Gap.Hint)
	case d.Files != nil:
		return shelf.downloaded(packageName(call, d.Version), d), true
	case locked != nil && (installed.Package == nil || b.opts.KeepLocked):
		return shelf.recorded(packageName(call, locked.Version), locked), true
	case installed.Package != nil:
		if locked != nil || b.opts.Fetch != nil {
			shelf.measure(installed.Package, locked)
		}
		installed.Package.Name = packageName(call, installed.Package.Version)
		return installed, true
	case b.bars(call.Source):
		b.Graph.AddGap(call.Caller, diag.Gap{
			Kind: diag.NotInstalled, Pos: call.Pos, Barred: true,
			Reason: call.Label() + " is not fetched, since the policy does not allow it", Hint: "allow it, or ignore source-not-allowed for it",
		})
	default:
		reason, hint := b.whyAbsent(call)
		b.Graph.Miss(call, diag.NotInstalled, call.Label()+reason, hint)
	}
	return Place{}, false
}

// Record returns what the module lock has for a call, or nil.
func (b *Builder) Record(call *Call) *modlock.Record {
	if b.opts.Lock == nil {
		return nil // without the cost of spelling the key
	}
	return b.opts.Lock.Find(call.lockKey(b.Release.Engine))
}

func (c *Call) lockKey(engine lockfile.Engine) modlock.Key {
	return modlock.KeyOf(engine, c.Source, c.Version.Text, c.AsRoot)
}

func (b *Builder) fetches(s source.Ref, locked *modlock.Record) bool {
	return b.opts.Fetch != nil && (!b.opts.KeepLocked || locked == nil) && !b.bars(s)
}

func (b *Builder) bars(s source.Ref) bool { return b.opts.Bars != nil && b.opts.Bars(s) }

func (b *Builder) whyAbsent(call *Call) (reason, hint string) {
	switch {
	case b.opts.Fetch != nil:
		return " is not installed, and only the engine downloads such a source", ""
	case call.Source.IsPrivate():
		return " is not installed, and the module lock records no private source", "pass --online"
	case b.opts.Lock == nil:
		return " is not installed", ""
	case b.opts.Lock.Lacks(b.Release.Engine):
		return " is not in the module lock, which was written for the other engine", "lockaudit lock-modules --engine " + string(b.Release.Engine)
	}
	return " is not in the module lock", "lockaudit lock-modules"
}

// prefetch starts the downloads of a folder's calls together, since the walk itself takes one call at a time.
// The function that it returns waits until all of them have ended.
func (b *Builder) prefetch(f *tfdir.Folder) (wait func()) {
	if b.opts.Fetch == nil {
		return func() {}
	}
	var downloads parallel.Group
	for _, t := range f.Targets {
		if t.Source.IsRemote() && b.fetches(t.Source, b.Record(&Call{Written: &t.Written})) {
			downloads.Go(func() { b.opts.Fetch(t.Source.Parsed().Written(), t.Version.Text) })
		}
	}
	return downloads.Wait
}

func packageName(call *Call, version string) string {
	name, _, _ := strings.Cut(call.Source.String(), "?")
	name, _ = source.CutSubdir(name)
	_, pinned := call.Pin()
	return strings.TrimSuffix(name+"@"+cmp.Or(version, pinned), "@")
}
