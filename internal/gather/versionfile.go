package gather

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// engineDespiteVersionFile returns the engine that CI runs in a root whose required_version excludes its version file.
// It reports false unless the pipelines install a version of their own that may fit. The file is then only for laptops,
// and a root that CI accepts must not fail for it.
func (g *Graphs) engineDespiteVersionFile(r *facts.Root) (_ facts.Engine, found bool) {
	engine := r.Engine
	if engine.Source != facts.FromVersionFile || r.RequiredVersion.Admits(engine.Version) {
		return engine, false
	}
	top := g.ws.Top(r.Dir)
	own := g.ownInstalls.Get(top, func() pipeline.Installs { return pipeline.ReadOwnInstalls(g.ws.Tree, top) })
	for _, in := range own.For(r.Dir).Of(engine.Name) {
		switch {
		case in.IsExact() && r.RequiredVersion.Admits(in.Version):
			engine.Version, engine.Source, engine.PosInCI = in.Version, facts.FromPipeline, in.Pos
			return engine, true
		case !in.IsExact() && in.Series == "":
			engine.Version, engine.Source = constraint.Version{}, facts.NotKnown
			engine.WhyNoVersion = "the pipeline chooses its version as it runs"
			found = true
		}
	}
	return engine, found
}
