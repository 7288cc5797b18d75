package baseline

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// namedVersion returns the version that the repository names for a root's engine, in the files that g reads.
// That of a flag or of the binary does not count, since no change can move it.
func namedVersion(g *gather.Gatherer, r *facts.Root) facts.NamedVersion {
	key, inConfig := g.Engines.VersionKey(r.Dir, r.Engine.Name)
	switch file := r.VersionFile; {
	case r.Engine.Source == facts.FromPipeline:
		return exactly(r.Engine.Version, r.Engine.PosInCI)
	case inConfig && r.Engine.Source != facts.FromVersionFile:
		return exactly(key.Version, key.Pos)
	case file != nil && file.Request == facts.ExactVersion:
		return exactly(file.Version(), diag.Between(file.Pos, file.End))
	case file != nil && file.Request == facts.VersionRange:
		return facts.NamedVersion{Text: file.Value, Pos: diag.Between(file.Pos, file.End)}
	}
	for _, required := range r.RequiredVersion {
		if _, exact := required.Constraint.Range().Single(); exact && required.Module.Package == nil {
			return exactly(required.Constraint.Range().Floor().At, required.Pos)
		}
	}
	return facts.NamedVersion{}
}

func exactly(v constraint.Version, at diag.Span) facts.NamedVersion {
	return facts.NamedVersion{Text: v.String(), Exact: &v, Pos: at}
}
