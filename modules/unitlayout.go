package modules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// List returns the files that Terragrunt would put in the root's folder or in its tests folder.
func (b *unitBuilder) List(dir string, kind filename.Kind) (files []tffile.Ref) {
	if kind == filename.Mock { // these may lie in any folder, and only the top and the folder of tests are laid out
		return b.loader.files.List(dir, kind)
	}
	for _, name := range slices.Sorted(maps.Keys(b.layout.Files)) {
		ref, ok := tffile.RefTo(dir, path.Base(name), b.layout.Files[name], kind)
		if ok && path.Join(b.rootDir, path.Dir(name)) == dir {
			files = append(files, ref)
		}
	}
	return files
}

// File returns where Terragrunt copies a file of the working directory from, or "".
func (b *unitBuilder) File(name string) string { return b.layout.Files[name] }

// Input returns TF_VAR_name, which Terragrunt sets from the unit's inputs unless the user has set it.
func (b *unitBuilder) Input(name string, input computed.Input) computed.Input {
	var unknown *tgeval.Reason
	if !input.Given {
		input.Text, input.Given, unknown = b.unit.Input(name)
	}
	if reason := cmp.Or(b.layout.UnknownValues, unknown); reason != nil {
		input.Unknown = fmt.Sprintf("var.%s, and so on %s", name, reason.What)
		input.Hint = cmp.Or(reason.Hint, "give that variable a constant value")
		input.NeedsSetting = reason.NeedsSetting
	}
	return input
}

// Find returns the folder that a local call leads to in Terragrunt's copy.
// If it reports false, it has put the reason in the graph.
func (b *unitBuilder) Find(call *Call, dir string) (place, bool) {
	home, from, pkg := b.unit.Home, call.Caller.Dir, call.Caller.Package
	switch belowSource := workspace.Within(b.rootDir, from) && workspace.Within(home, b.rootDir); {
	case pkg != nil && pkg != b.pkg: // init installs the caller's package, and Terragrunt has no part in it
	case pkg == nil && workspace.Within(home, from) && !belowSource:
		return b.chooseCopy(call, workspace.Rel(home, dir))
	case pkg != nil || b.source.Dir != "" && workspace.Within(b.unit.Source.Top, from) || belowSource:
		return b.chooseCopy(call, workspace.Rel(b.rootDir, dir))
	default: // a link has led out of both the unit and its source
	}
	return place{Dir: dir, Package: pkg}, true
}

// chooseCopy looks for a folder of the working directory among the unit's own folders, and then in its source.
func (b *unitBuilder) chooseCopy(call *Call, name string) (place, bool) {
	u := b.unit
	own, theirs := path.Join(u.Home, name), path.Join(b.rootDir, name)
	isOwn := name != "." && workspace.Within(u.Home, own) && hasConfig(b.loader, own)
	addGap := func(reason, hint string) { b.graph.addCallGap(call, diag.NotAssembled, call.Label()+reason, hint) }
	switch {
	case name != "." && b.layout.GeneratesInto(name):
		addGap(" is a folder that Terragrunt generates files into", "")
	case u.Source == nil && !workspace.Within(u.Home, own):
		addGap(" is outside the unit, and Terragrunt 1.0 copies only the unit",
			"give the unit a source such as ../..//live/app, with all that it calls before the //")
		return place{Dir: own}, true // earlier releases of Terragrunt run in the unit itself, and find the folder
	case isOwn && own != theirs && b.inSource(theirs):
		addGap(" is a folder that both the unit and its source have files in", "")
	case isOwn || u.Source == nil:
		return place{Dir: own}, true
	case b.source.Dir == "":
		addGap(" may be a folder of the unit's source", "")
	case !workspace.Within(b.copiedTop(), theirs):
		const hint = "put // in the unit's source, after a folder that holds both modules"
		message := fmt.Sprintf("%s calls %s, which is outside what Terragrunt copies", call.Name, call.Source)
		b.graph.refuse(call, diag.NotFound, message, hint)
	default:
		return place{Dir: theirs, Package: b.pkg}, true
	}
	return place{}, false
}

func hasConfig(loader *Loader, dir string) bool {
	return len(loader.files.List(dir, filename.Config)) > 0
}

// inSource reports whether the unit's source has code in a folder. It is false for Terragrunt's cache, where the
// source's files cannot be told from the unit's own.
func (b *unitBuilder) inSource(dir string) bool {
	if b.sourceIs(Recorded) {
		return b.pkg.record.Folder(workspace.Rel(b.pkg.Dir, dir)) != nil
	}
	return !b.source.Cached && hasConfig(b.loader, dir)
}

// copiedTop returns the top of all that Terragrunt copies with the source.
func (b *unitBuilder) copiedTop() string {
	if b.pkg != nil {
		return b.pkg.Dir
	}
	return b.unit.Source.Top
}
