package modules

import (
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/tree"
)

// inWorkingDir returns what a local call finds in Terragrunt's copy. Where it reports false, it has put the reason in the graph.
func (w *walk) inWorkingDir(e edge, dir string) (*Package, string, bool) {
	u, pkg := w.unit, e.from.module.Package
	var name string // from the working directory
	switch inSource := tree.Within(w.root, e.from.dir) && tree.Within(u.Home, w.root); {
	case pkg != nil && pkg != u.pkg:
		return pkg, dir, true
	case pkg == nil && tree.Within(u.Home, e.from.dir) && !inSource:
		name = tree.Rel(u.Home, dir)
	case pkg != nil || u.source.Dir != "" && tree.Within(u.Source.Top, e.from.dir) || inSource:
		name = tree.Rel(w.root, dir)
	default:
		return pkg, dir, true // a link has led out of both
	}
	return w.chooseCopy(e, name)
}

func (w *walk) chooseCopy(e edge, name string) (*Package, string, bool) {
	u, called := w.unit, fmt.Sprintf("%s (%s)", e.call.Name, e.source)
	own, theirs := path.Join(u.Home, name), path.Join(w.root, name)
	has := func(dir string) bool { return len(w.Loader.list(dir, isConfig)) > 0 }
	isOwn := name != "." && tree.Within(u.Home, own) && has(own)
	unsure := func(reason, hint string) {
		w.gap(e.from.module, Gap{Kind: NotAssembled, Pos: e.call.Pos, Reason: called + reason, Hint: hint})
	}
	switch {
	case name != "." && u.Generates(name):
		unsure(" is a folder that Terragrunt generates files into", "")
	case u.Source == nil && !tree.Within(u.Home, own):
		unsure(" is outside the unit, and Terragrunt 1.0 copies only the unit", "give the unit a source such as ../..//live/app, with all that it calls before the //")
		return nil, own, true // as earlier releases would
	case isOwn && u.source.Dir != "" && !u.source.Cached && own != theirs && (has(theirs) || u.isRecorded(theirs)):
		unsure(" is a folder that both the unit and its source have files in", "")
	case isOwn || u.Source == nil:
		return nil, own, true
	case u.source.Dir == "":
		unsure(" may be a folder of the unit's source", "")
	case u.pkg == nil && !tree.Within(u.Source.Top, theirs), u.pkg != nil && !tree.Within(u.pkg.Dir, theirs):
		w.refuse(e, NotFound, fmt.Sprintf("%s calls %s, which is outside what Terragrunt copies", e.call.Name, e.source),
			"put // in the unit's source, after a folder that holds both modules")
	default:
		return u.pkg, theirs, true
	}
	return nil, "", false
}

func (u *unit) isRecorded(dir string) bool {
	return u.pkg != nil && u.pkg.record != nil && u.pkg.record.folder(tree.Rel(u.pkg.Dir, dir)) != nil
}
