package modules

import (
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// inWorkingDir returns what a local call finds in Terragrunt's copy. Where it reports false, it has put the reason in the graph.
func (w *walk) inWorkingDir(e edge, dir string) (*Package, string, bool) {
	u, pkg := w.unit, e.from.module.Package
	var name string // from the working directory
	switch belowSource := workspace.Within(w.root, e.from.dir) && workspace.Within(u.Home, w.root); {
	case pkg != nil && pkg != u.pkg:
		return pkg, dir, true
	case pkg == nil && workspace.Within(u.Home, e.from.dir) && !belowSource:
		name = workspace.Rel(u.Home, dir)
	case pkg != nil || u.source.Dir != "" && workspace.Within(u.Source.Top, e.from.dir) || belowSource:
		name = workspace.Rel(w.root, dir)
	default:
		return pkg, dir, true // a link has led out of both
	}
	return w.chooseCopy(e, name)
}

// chooseCopy looks for a folder of the working directory among the unit's own, and then in its source.
func (w *walk) chooseCopy(e edge, name string) (*Package, string, bool) {
	u, called := w.unit, fmt.Sprintf("%s (%s)", e.call.Name, e.source)
	own, theirs := path.Join(u.Home, name), path.Join(w.root, name)
	isOwn := name != "." && workspace.Within(u.Home, own) && w.hasConfig(own)
	unsure := func(reason, hint string) {
		w.gap(e.from.module, Gap{Kind: NotAssembled, Pos: e.call.Pos, Reason: called + reason, Hint: hint})
	}
	switch {
	case name != "." && u.Generates(name):
		unsure(" is a folder that Terragrunt generates files into", "")
	case u.Source == nil && !workspace.Within(u.Home, own):
		unsure(" is outside the unit, and Terragrunt 1.0 copies only the unit", "give the unit a source such as ../..//live/app, with all that it calls before the //")
		return nil, own, true // as earlier releases would
	case isOwn && own != theirs && w.inSource(theirs):
		unsure(" is a folder that both the unit and its source have files in", "")
	case isOwn || u.Source == nil:
		return nil, own, true
	case u.source.Dir == "":
		unsure(" may be a folder of the unit's source", "")
	case !workspace.Within(u.copied(), theirs):
		w.refuse(e, NotFound, fmt.Sprintf("%s calls %s, which is outside what Terragrunt copies", e.call.Name, e.source),
			"put // in the unit's source, after a folder that holds both modules")
	default:
		return u.pkg, theirs, true
	}
	return nil, "", false
}

func (l *Loader) hasConfig(dir string) bool { return len(l.list(dir, isConfig)) > 0 }

// inSource reports whether the unit's source has files in a folder. A cache cannot tell them from the unit's own.
func (w *walk) inSource(dir string) bool {
	if pkg := w.unit.pkg; pkg != nil && pkg.record != nil {
		return pkg.record.folder(workspace.Rel(pkg.Dir, dir)) != nil
	}
	return !w.unit.source.Cached && w.hasConfig(dir)
}

// copied returns the folder that Terragrunt copies the source with.
func (u *unit) copied() string {
	if u.pkg != nil {
		return u.pkg.Dir
	}
	return u.Source.Top
}
