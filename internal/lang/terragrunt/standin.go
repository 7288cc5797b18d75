package terragrunt

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// takeStandIns puts the user's stand-ins among the drafts, and returns what is left of the outcome of the hooks.
//
// A stand-in replaces the text of a generate block only if that text is not known. One that no block claims is a file
// that a hook or the pipeline adds. With such a stand-in, or with none in generated = {}, the user has said what the
// hooks do.
func (u *Unit) takeStandIns(ofHooks Outcome, view *repo.View) Outcome {
	standIns := u.place.StandIns
	var added []*draft
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		view.Note(standIns[name])
		claimed := slices.ContainsFunc(u.drafts, func(d *draft) bool {
			return d.name == name && (d.ifExists != skip || d.isUnseen())
		})
		if !claimed && filename.ReadByEngine(name) {
			d := &draft{name: name, ifExists: overwrite}
			d.takeFrom(u.reader.tree, standIns[name])
			added = append(added, d)
		}
	}
	for _, d := range u.drafts {
		if file := standIns[d.name]; file != "" && d.isUnseen() {
			d.takeFrom(u.reader.tree, file)
		} else if path.Base(d.name) != filename.Lock {
			d.outcome.advise("commit a copy of what it writes, and " + u.howToStandIn(d.pos, d.name))
		}
	}
	u.drafts = append(added, u.drafts...)
	if added != nil || standIns != nil && len(standIns) == 0 {
		return Outcome{}
	}
	for i, gap := range ofHooks.Gaps {
		ofHooks.Gaps[i].Remedy = "for each file that it adds, " + u.howToStandIn(gap.Pos, "NAME.tf") +
			" (generated = {} if it adds none)"
		ofHooks.Gaps[i].NeedsSetting = true
	}
	return ofHooks
}

// isUnseen reports whether a part of the draft that matters is not known.
func (d *draft) isUnseen() bool {
	return !d.outcome.isClear() || d.optional || d.doubt != nil && filename.Of(d.name).Kind == filename.Values
}

func (d *draft) takeFrom(tree *workspace.Tree, standIn string) {
	src, _ := tree.Read(standIn) // an unreadable file is reported where it is parsed
	d.file, d.callsModules = standIn, moduleBlock.Match(src)
	d.lines, d.outcome, d.doubt, d.optional = nil, Outcome{}, nil, false
}

// advise gives a remedy that names a setting to each gap that has none.
func (o *Outcome) advise(remedy string) {
	for i, gap := range o.Gaps {
		if gap.Remedy == "" {
			o.Gaps[i].Remedy, o.Gaps[i].NeedsSetting = remedy, true
		}
	}
}

// howToStandIn spells the line of the config file for a stand-in. It covers all the units that share the block at pos.
func (u *Unit) howToStandIn(pos diag.Span, name string) string {
	pattern := workspace.Rel(u.top, u.Dir)
	if shared := path.Dir(pos.Filename); shared != u.Dir && workspace.Within(shared, u.Dir) &&
		workspace.Within(u.top, shared) {
		pattern = path.Join(workspace.Rel(u.top, shared), "**")
	}
	return fmt.Sprintf("put root %q { generated = { %q = %q } } in %s",
		pattern, name, "ci/"+path.Base(name), filename.Settings)
}
