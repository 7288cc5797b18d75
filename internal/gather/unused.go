package gather

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// commentedOutFile returns a diagnostic for the first of a root's own files in which a comment runs on into code, or
// nil. That happens where lines end in a lone CR. The engines accept such a file, so it is only sought where it could
// explain a lock entry that nothing needs.
func commentedOutFile(t *workspace.Tree, r *facts.Root) *diag.Diagnostic {
	if !r.Whole() || !r.Lock.Salvageable && !slices.ContainsFunc(r.Providers, isUnneeded) {
		return nil
	}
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
