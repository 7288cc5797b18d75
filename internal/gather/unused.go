package gather

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// hiddenCode returns a diagnostic for a slip that keeps code from the engine, or nil. The engines accept such a root,
// so it is only sought where it could explain a lock entry that nothing needs.
func hiddenCode(t *workspace.Tree, r *facts.Root) *diag.Diagnostic {
	if !r.Whole() || !r.Lock.Salvageable && !slices.ContainsFunc(r.Providers, isUnneeded) {
		return nil
	}
	return cmp.Or(commentedOutFile(t, r), sourceWithoutCode(t, r))
}

// sourceWithoutCode returns a diagnostic for the first call that leads to a folder with no code of its own, or nil.
// A unit may have such a source on purpose, if it brings the resources or the calls itself.
func sourceWithoutCode(t *workspace.Tree, r *facts.Root) *diag.Diagnostic {
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			target := call.Target
			if m.Package != nil || target == nil || call.AsRoot && hasOwnCode(m) {
				continue
			}
			listing, _ := t.List(target.Dir) // the graph has been read from it
			isRecorded := target.Package != nil && target.Package.From == modules.Recorded
			isCode := func(e workspace.Entry) bool { return filename.IsConfig(e.Name) }
			if !isRecorded && !slices.ContainsFunc(listing, isCode) {
				return &diag.Diagnostic{
					Pos:     call.Pos,
					Message: call.Name + " leads to a folder with no .tf or .tofu file",
					Hint:    "correct the source, and leave the lock file as it is",
				}
			}
		}
	}
	return nil
}

// hasOwnCode reports whether a unit's own and generated files have a resource, or a call beside its source.
func hasOwnCode(unit *modules.Module) bool {
	isUsed := func(p modules.Requirement) bool { return p.InUse }
	return len(unit.Calls) > 1 || slices.ContainsFunc(unit.Providers, isUsed)
}

// commentedOutFile returns a diagnostic for the first of a root's own files in which a comment runs on into code, or
// nil. That happens where lines end in a lone CR.
func commentedOutFile(t *workspace.Tree, r *facts.Root) *diag.Diagnostic {
	for _, m := range r.Graph.Modules {
		if m.Package != nil {
			continue
		}
		listing, _ := t.List(m.Dir) // the graph has been read from it
		for _, e := range listing {
			name := filename.Of(e.Name)
			isNativeCode := name.Kind == filename.Config && !name.JSON && !name.Hidden()
			if !isNativeCode && e.Name != filename.Unit {
				continue
			}
			src, _ := t.Read(e.Path)
			if fault := syntax.SwallowedByComment(t.RealEntry(e), src); fault != nil {
				return fault
			}
		}
	}
	return nil
}

// isUnneeded reports whether a provider is in the lock, and nothing that was seen requires it.
func isUnneeded(p *facts.Provider) bool { return len(p.Requirements) == 0 }
