package modules

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// List returns the files that Terragrunt would put in the root's folder or in its tests folder.
func (a *unitBuilder) List(dir string, kind filename.Kind) (files []tffile.Ref) {
	if kind == filename.Mock { // these may lie in any folder, and only the top and the folder of tests are laid out
		return a.loader.files.List(dir, kind)
	}
	for _, name := range slices.Sorted(maps.Keys(a.layout.Files)) {
		if ref, ok := tffile.RefTo(dir, path.Base(name), a.layout.Files[name], kind); ok &&
			path.Join(a.rootDir, path.Dir(name)) == dir {
			files = append(files, ref)
		}
	}
	return files
}

// File returns where Terragrunt copies a file of the working directory from, or "".
func (a *unitBuilder) File(name string) string { return a.layout.Files[name] }

// Input returns TF_VAR_name, which Terragrunt sets from the unit's inputs unless the user has set it.
func (a *unitBuilder) Input(name string, input computed.Input) computed.Input {
	var doubt *terragrunt.Unknown
	if !input.Given {
		input.Text, input.Given, doubt = a.unit.Input(name)
	}
	doubt = cmp.Or(a.layout.Values, doubt)
	if doubt != nil {
		input.Unknown, input.Hint = fmt.Sprintf("var.%s, and so on %s",
			name, doubt.What), cmp.Or(doubt.Remedy, "give that variable a constant value")
		input.NeedsSetting = doubt.NeedsSetting
	}
	return input
}

// Find returns what a local call finds in Terragrunt's copy. Where it reports false, it has put the reason in the
// graph.
func (a *unitBuilder) Find(call *Call, dir string) (place, bool) {
	home, from, pkg := a.unit.Home, call.Caller.Dir, call.Caller.Package
	switch belowSource := workspace.Within(a.rootDir, from) && workspace.Within(home, a.rootDir); {
	// The caller lies in a package that init installs, and Terragrunt has no part in it.
	case pkg != nil && pkg != a.pkg:
	case pkg == nil && workspace.Within(home, from) && !belowSource:
		return a.chooseCopy(call, workspace.Rel(home, dir))
	case pkg != nil || a.source.Dir != "" && workspace.Within(a.unit.Source.Top, from) || belowSource:
		return a.chooseCopy(call, workspace.Rel(a.rootDir, dir))
	default: // a link has led out of both the unit and its source
	}
	return place{Dir: dir, Package: pkg}, true
}

// chooseCopy looks for a folder of the working directory among the unit's own folders, and then in its source.
func (a *unitBuilder) chooseCopy(call *Call, name string) (place, bool) {
	u := a.unit
	own, theirs := path.Join(u.Home, name), path.Join(a.rootDir, name)
	isOwn := name != "." && workspace.Within(u.Home, own) && hasConfig(a.loader, own)
	unsure := func(reason, hint string) { a.graph.addCallGap(call, diag.NotAssembled, call.Label()+reason, hint) }
	switch {
	case name != "." && u.Generates(name):
		unsure(" is a folder that Terragrunt generates files into", "")
	case u.Source == nil && !workspace.Within(u.Home, own):
		unsure(" is outside the unit, and Terragrunt 1.0 copies only the unit",
			"give the unit a source such as ../..//live/app, with all that it calls before the //")
		return place{Dir: own}, true // earlier releases of Terragrunt run in the unit itself, and find the folder
	case isOwn && own != theirs && a.inSource(theirs):
		unsure(" is a folder that both the unit and its source have files in", "")
	case isOwn || u.Source == nil:
		return place{Dir: own}, true
	case a.source.Dir == "":
		unsure(" may be a folder of the unit's source", "")
	case !workspace.Within(a.copied(), theirs):
		a.graph.refuse(call, diag.NotFound,
			fmt.Sprintf("%s calls %s, which is outside what Terragrunt copies", call.Name, call.Source),
			"put // in the unit's source, after a folder that holds both modules")
	default:
		return place{Dir: theirs, Package: a.pkg}, true
	}
	return place{}, false
}

func hasConfig(loader *Loader, dir string) bool {
	return len(loader.files.List(dir, filename.Config)) > 0
}

// inSource reports whether the unit's source has files in a folder. In Terragrunt's cache they cannot be told from the
// unit's own.
func (a *unitBuilder) inSource(dir string) bool {
	if a.sourceIs(Recorded) {
		return a.pkg.record.Folder(workspace.Rel(a.pkg.Dir, dir)) != nil
	}
	return !a.source.Cached && hasConfig(a.loader, dir)
}

// copied returns the top of all that Terragrunt copies with the source.
func (a *unitBuilder) copied() string {
	if a.pkg != nil {
		return a.pkg.Dir
	}
	return a.unit.Source.Top
}
