package baseline

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// hasEditedFault reports whether a root of the commit has a fault in a file that the change edits.
func hasEditedFault(s *sides, was *facts.Root) bool {
	isEdited := func(f modules.Fault) bool { return s.rewind.Touches(f.Pos.Filename) }
	return slices.ContainsFunc(was.Graph.Faults, isEdited) ||
		len(was.Lock.Faults) > 0 && s.rewind.Touches(was.Lock.Name)
}

// undoSyntaxErrors returns a patch over the commit for each file whose syntax the change mends. The file goes back to
// its last revision that parses, or is left out if it has none.
//
// A syntax error hides most else that is wrong with a root. Without this patch, the change that mends it would be
// blamed for all that was wrong before.
func undoSyntaxErrors(ctx context.Context, s *sides) *workspace.Patch {
	patch := workspace.NewPatch()
	for _, name := range s.rewind.restored {
		if !filename.ReadByEngine(name) && path.Ext(name) != ".hcl" || !isBroken(s.then.Workspace, name) ||
			isBroken(s.now.Workspace, name) {
			continue
		}
		if src, found := lastThatParses(ctx, s, name); found {
			patch.PutContent(name, src)
		} else {
			patch.Remove(name)
		}
	}
	return patch
}

// lastThatParses returns the newest revision of a file, up to the commit, that has no syntax error.
func lastThatParses(ctx context.Context, s *sides, name string) (_ []byte, found bool) {
	top := s.now.Workspace.Disk.Path(s.top)
	for src := range git.Revisions(ctx, top, s.commit, workspace.Rel(s.top, name), revisionsToSearch) {
		if !hasSyntaxError(name, src) {
			return src, true
		}
	}
	return nil, false
}

// isBroken reports whether a file is there, and has a syntax error.
func isBroken(ws *workspace.Workspace, name string) bool {
	src, err := ws.Read(name)
	return err == nil && hasSyntaxError(name, src)
}

func hasSyntaxError(name string, src []byte) bool {
	isJSON := path.Ext(name) == ".json"
	if syntax.CheckLength(src, isJSON) != nil {
		return false // such a file is a gap
	}
	_, fault := syntax.Parse(name, src, isJSON)
	return fault != nil
}
