package gather

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// mutedFile returns a file of a root's own whose code a comment has swallowed, or nil.
// The engines accept such a file, so it is only sought where it could explain an entry that nothing needs.
func mutedFile(t *workspace.Tree, r *facts.Root) *diag.Diagnostic {
	if !r.Whole() || !r.Lock.Salvageable && !slices.ContainsFunc(r.Providers, isUnneeded) {
		return nil
	}
	for _, m := range r.Graph.Modules {
		if m.Package != nil {
			continue
		}
		listing, _ := t.List(m.Dir) // the graph has been read from it
		for _, e := range listing {
			if n := filename.Of(e.Name); e.Name != filename.Unit &&
				(n.Kind != filename.Config || n.JSON || n.Hidden()) {
				continue
			}
			src, _ := t.Read(e.Path)
			if problem := syntax.Muted(t.RealEntry(e), src); problem != nil {
				return problem
			}
		}
	}
	return nil
}

func isUnneeded(p *facts.Provider) bool { return len(p.Requirements) == 0 }
