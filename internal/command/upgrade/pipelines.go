package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// movePipelines edits the lines that install the engine for the roots that move, and names those that it has to leave.
func (p *planner) movePipelines(g *goal) {
	moving := slices.DeleteFunc(slices.Clone(p.Dependents.Chosen), func(r *facts.Root) bool {
		return g.uses[r.Dir] == nil || r.Library
	})
	if len(moving) == 0 {
		return
	}
	ws, engine := p.Gatherer.Workspace, moving[0].Engine.Name
	for _, top := range p.Gatherer.Request.Tops(ws) {
		roots := slices.DeleteFunc(slices.Clone(moving), func(r *facts.Root) bool {
			return !workspace.Within(top, r.Dir)
		})
		installs := pipeline.ReadInstalls(ws.Tree, top).Of(engine)
		for _, in := range installs {
			isElsewhere := func(other pipeline.Install) bool { return other.Pos.Filename != in.Pos.Filename }
			affected := slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool { return !in.MayServe(r.Dir) })
			if in.Named() != "" && !in.Gives(g.to.Version) && len(affected) > 0 {
				isOnly := len(installs.Binding()) == 1 && !slices.ContainsFunc(installs, isElsewhere)
				p.movePipeline(g, affected, in, isOnly || in.Projects != nil)
			}
		}
		p.nameOtherMentions(g, roots, top, installs)
	}
}

// movePipeline takes whether the line is sure to serve its roots, since it names them, or no other file and version is
// there.
func (p *planner) movePipeline(g *goal, moving []*facts.Root, in pipeline.Install, sole bool) {
	isElsewhere := func(r *facts.Root) bool {
		if r.Engine.Source == facts.FromConfig || r.Engine.Source == facts.FromVersionFile {
			return r.Engine.Name != in.Engine || r.Engine.Version != in.Version
		}
		return r.Engine.Name != in.Engine || !r.RequiredVersion.Set().Admits(in.Version)
	}
	served := slices.DeleteFunc(slices.Clone(moving), isElsewhere)
	staying := slices.DeleteFunc(p.Dependents.AllLeftOut(nil), func(r *facts.Root) bool {
		return !in.MayServe(r.Dir) || in.Projects == nil && isElsewhere(r)
	})
	where := fmt.Sprintf("%s:%d", p.Gatherer.Workspace.Show(in.Pos.Filename), in.Pos.Line)
	raisesFloor := slices.ContainsFunc(served, func(r *facts.Root) bool {
		return !r.RequiredVersion.Set().Admits(g.to.Version)
	})
	switch {
	case raisesFloor && len(staying) > 0 && sole:
		for _, r := range served {
			p.holdsOthers(r, in.Pos, "the version that "+where+" installs", slices.Concat(served, staying))
		}
	case len(served) > 0 && len(staying) == 0 && in.IsExact() && !in.Digest &&
		p.Files.ReplaceVersion(in.Pos, in.Version.String(), g.to.Name) == nil:
		for _, r := range served {
			g.changes[r.Dir], g.installed[r.Dir] = true, in.Named()
		}
	default:
		p.Log.Warn(moving[0],
			fmt.Sprintf("%s still installs %s: change that by hand if it runs the roots that move", where, in.Named()))
	}
}

// nameOtherMentions tells of the pipelines that have a root's old version in a form which is not known to install it.
func (p *planner) nameOtherMentions(g *goal, moving []*facts.Root, top string, installs pipeline.Installs) {
	old := map[string]*facts.Root{}
	for _, r := range moving {
		if from := currentName(g.uses[r.Dir]); from != "" && from != g.to.Name {
			old[from] = r
		}
	}
	ws := p.Gatherer.Workspace
	for _, name := range pipeline.DefinitionFiles(ws.Tree, top) {
		src, _ := ws.Read(name) // most repositories lack some of them
		for i, line := range strings.Split(string(src), "\n") {
			isInstall := func(in pipeline.Install) bool { return in.Pos.Filename == name && in.Pos.Line == i+1 }
			for _, version := range versionInText.FindAllString(line, -1) {
				if r := old[version]; r != nil && !slices.ContainsFunc(installs, isInstall) {
					p.Log.Warn(r,
						fmt.Sprintf("%s:%d still has %s: change that by hand if it is the engine's version",
							ws.Show(name), i+1, version))
				}
			}
		}
	}
}

var versionInText = regexp.MustCompile(`\d+(?:\.\d+)+`)
