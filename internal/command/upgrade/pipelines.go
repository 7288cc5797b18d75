package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// editPipelines edits the lines of the CI pipelines that install the engine for the roots that move, and warns of
// those that it has to leave.
func (e engineEditor) editPipelines() {
	moving := slices.DeleteFunc(slices.Clone(e.Dependents.Chosen), func(r *facts.Root) bool {
		return e.uses[r.Dir] == nil || r.Library
	})
	if len(moving) == 0 {
		return
	}
	ws, engine := e.Gatherer.Workspace, moving[0].Engine.Name
	for _, top := range e.Gatherer.Request.Tops(ws) {
		roots := slices.DeleteFunc(slices.Clone(moving), func(r *facts.Root) bool {
			return !workspace.Within(top, r.Dir)
		})
		installs := pipeline.ReadInstalls(ws.Tree, top).Of(engine)
		for _, in := range installs {
			isElsewhere := func(other pipeline.Install) bool { return other.Pos.Filename != in.Pos.Filename }
			isUnaffected := func(r *facts.Root) bool { return !in.MayApplyTo(r.Dir) }
			affected := slices.DeleteFunc(slices.Clone(roots), isUnaffected)
			if in.VersionText() != "" && !in.Matches(e.to.Version) && len(affected) > 0 {
				isOnly := len(installs.CertainVersions()) == 1 && !slices.ContainsFunc(installs, isElsewhere)
				e.editPipeline(affected, in, isOnly || in.Projects != nil)
			}
		}
		e.warnOfOtherMentions(roots, top, installs)
	}
}

// editPipeline edits one line that installs the engine, if it serves only roots that move, and otherwise warns of it.
//
// surelyServes says that the line names its roots, or is the only one. If so, and it also serves a root that stays,
// while one that moves would stop admitting the old version, the draft is stopped.
func (e engineEditor) editPipeline(moving []*facts.Root, in pipeline.Install, surelyServes bool) {
	runsAnother := func(r *facts.Root) bool {
		if dependency.PinsEngine(r) {
			return r.Engine.Name != in.Engine || r.Engine.Version != in.Version
		}
		return r.Engine.Name != in.Engine || !r.RequiredVersion.Admits(in.Version)
	}
	served := slices.DeleteFunc(slices.Clone(moving), runsAnother)
	staying := slices.DeleteFunc(e.Dependents.AllLeftOut(nil), func(r *facts.Root) bool {
		return !in.MayApplyTo(r.Dir) || in.Projects == nil && runsAnother(r)
	})
	where := fmt.Sprintf("%s:%d", e.Gatherer.Workspace.Show(in.Pos.Filename), in.Pos.Line)
	raisesFloor := slices.ContainsFunc(served, func(r *facts.Root) bool {
		return !r.RequiredVersion.Admits(e.to.Version)
	})
	editable := len(served) > 0 && len(staying) == 0 && in.IsExact() && !in.Digest
	switch {
	case raisesFloor && len(staying) > 0 && surelyServes:
		for _, r := range served {
			e.shared.refuseIfLeftOut(r, in.Pos, "the version that "+where+" installs", slices.Concat(served, staying))
		}
		return
	case editable:
		if err := e.Files.ReplaceVersion(in.Pos, in.Version.String(), e.to.Name); err == nil {
			for _, r := range served {
				e.engineEdited[r.Dir] = true
				e.installed[r.Dir] = in.VersionText()
			}
			return
		}
	}
	const warning = "%s still installs %s: change that by hand if it runs the roots that move"
	e.Log.Warn(moving[0], fmt.Sprintf(warning, where, in.VersionText()))
}

// warnOfOtherMentions warns of each line of a pipeline that has a root's old version, in a form which is not
// known to install the engine.
func (e engineEditor) warnOfOtherMentions(moving []*facts.Root, top string, installs pipeline.Installs) {
	old := map[string]*facts.Root{}
	for _, r := range moving {
		if from := e.uses[r.Dir].CurrentName(); from != "" && from != e.to.Name {
			old[from] = r
		}
	}
	ws := e.Gatherer.Workspace
	for _, name := range pipeline.DefinitionFiles(ws.Tree, top) {
		src, _ := ws.Read(name) // most repositories lack some of them
		for i, line := range strings.Split(string(src), "\n") {
			isInstall := func(in pipeline.Install) bool { return in.Pos.Filename == name && in.Pos.Line == i+1 }
			for _, version := range versionInText.FindAllString(line, -1) {
				if r := old[version]; r != nil && !slices.ContainsFunc(installs, isInstall) {
					const warning = "%s:%d still has %s: change that by hand if it is the engine's version"
					e.Log.Warn(r, fmt.Sprintf(warning, ws.Show(name), i+1, version))
				}
			}
		}
	}
}

var versionInText = lazyregexp.New(`\d+(?:\.\d+)+`)
