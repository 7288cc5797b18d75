package terragrunt

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// applyStandIns uses the files that the user's "generated" setting supplies. Each one replaces the unknown text of the
// generate block that writes its name, or else counts as a file that a hook or the pipeline adds.
//
// It returns an empty outcome if a file was added or the setting is {}, since the user has then said what the hooks
// write. Otherwise it returns hookOutcome, with a hint on each gap to use the setting.
func (d decoder) applyStandIns(hookOutcome Outcome) Outcome {
	u, standIns := d.unit, d.place.StandIns
	var added generatedFiles
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		d.view.MarkRead(standIns[name])
		claims := func(g *generatedFile) bool { return g.name == name && (g.ifExists != skip || g.isUnknown()) }
		if !slices.ContainsFunc(u.generated, claims) && filename.ReadByEngine(name) {
			g := &generatedFile{name: name, ifExists: overwrite}
			g.useStandIn(d.view, standIns[name])
			added = append(added, g)
		}
	}
	for _, g := range u.generated {
		if file := standIns[g.name]; file != "" && g.isUnknown() {
			g.useStandIn(d.view, file)
		} else if path.Base(g.name) != filename.Lock {
			g.outcome.suggestSetting("commit a copy of what it writes, and " + d.standInHint(g.pos, g.name))
		}
	}
	u.generated = append(added, u.generated...)
	if added != nil || standIns != nil && len(standIns) == 0 {
		return Outcome{}
	}
	for i, gap := range hookOutcome.Gaps {
		hint := d.standInHint(gap.Pos, "NAME.tf")
		hookOutcome.Gaps[i].Hint = "for each file that it adds, " + hint + " (generated = {} if it adds none)"
		hookOutcome.Gaps[i].NeedsSetting = true
	}
	return hookOutcome
}

// useStandIn takes the file's text from a file of the repository, and forgets all that was unknown about it.
func (g *generatedFile) useStandIn(view *tgconfig.View, standIn string) {
	g.contents, g.origins = textSource{file: standIn}, nil
	g.callsModules = moduleBlock.MatchString(view.Text(standIn)) // an unreadable file is reported where it is parsed
	g.outcome, g.reason, g.optional = Outcome{}, nil, false
}

// standInHint says what to put in the config file to give a stand-in for the file called name.
// Its pattern covers all the units that share the block at pos.
func (d decoder) standInHint(pos diag.Span, name string) string {
	top, dir, shared := d.opts.Top, d.unit.Dir, path.Dir(pos.Filename)
	pattern := workspace.Rel(top, dir)
	if shared != dir && workspace.Within(shared, dir) && workspace.Within(top, shared) {
		pattern = path.Join(workspace.Rel(top, shared), "**")
	}
	standIn := "ci/" + path.Base(name)
	return fmt.Sprintf("put root %q { generated = { %q = %q } } in %s", pattern, name, standIn, filename.Settings)
}
