package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// engineMove is a release of the engine, with the roots that are to have it.
type engineMove struct {
	to        dependency.Release
	uses      map[string]*dependency.Available // by the root's folder
	installed map[string]string                // what a pipeline had for each root, where that line is edited
}

// engineEditor edits what chooses the engine's version: the version files, the config file and the pipelines.
type engineEditor struct {
	*editor
	*engineMove
}

// editEngines makes the edits that give each root the release that is chosen for its engine,
// and warns of what it has to leave. A root's own files come first, since the first edit of a line counts.
func (e *editor) editEngines(ctx context.Context, choices []solver.Choice) {
	var editors []engineEditor
	for _, alike := range text.GroupBy(choices, func(c solver.Choice) dependency.Release { return c.Release }) {
		move := &engineMove{alike[0].Release, map[string]*dependency.Available{}, map[string]string{}}
		for _, c := range alike {
			for _, u := range e.problem.Variable(c.Variable).Uses {
				move.uses[u.Root.Dir] = e.job.catalog.Available(ctx, u)
			}
		}
		editors = append(editors, engineEditor{e, move})
	}
	var filesIn once.Map[string, []*facts.VersionFile]
	for _, step := range []func(engineEditor, *facts.Root){
		engineEditor.editOwnSettings,
		func(e engineEditor, r *facts.Root) { e.editHiddenFiles(r, &filesIn) },
	} {
		for _, each := range editors {
			for _, r := range each.roots() {
				step(each, r)
			}
		}
	}
	for _, each := range editors {
		each.editPipelines()
		each.logMoves()
	}
}

// roots returns the roots that are to have the release.
func (e engineEditor) roots() []*facts.Root {
	stays := func(r *facts.Root) bool { return e.uses[r.Dir] == nil }
	return slices.DeleteFunc(slices.Clone(e.Dependents.Chosen), stays)
}

// editOwnSettings edits the key in the config file and the version file that choose a root's engine.
func (e engineEditor) editOwnSettings(r *facts.Root) {
	to := e.to.Version
	e.Plan.ExpectEngine(r, to)
	if key, set := e.Gatherer.Engines.VersionKey(r.Dir, r.Engine.Name); set && key.Version != to {
		e.editSetting(r, key.Pos, change.SettingSubject(r, key.Pos.Line), key.Written, withSamePrefix(key.Written, to))
	}
	ws := e.Gatherer.Workspace
	if r.VersionFile != nil && workspace.Within(ws.Top(r.Dir), r.VersionFile.Pos.Filename) {
		e.editVersionFile(r, r.VersionFile)
	}
	e.warnOfIgnoredFile(r)
	if r.Engine.Source == facts.FromBinary && r.VersionFile == nil && r.Engine.Version != to {
		const warning = "no version file chooses the engine, and this machine has %s: install %s %s here and in CI"
		e.Log.Warn(r, fmt.Sprintf(warning, r.Engine.Version, r.Engine.Name, e.to.Name))
	}
}

// logMoves logs the move of each root in which something was edited, since package proof reports none of an engine.
func (e engineEditor) logMoves() {
	for _, r := range e.roots() {
		if u := e.uses[r.Dir]; e.engineEdited[r.Dir] {
			e.changed[r.Dir] = true
			e.Log.Moved(u.Use, cmp.Or(e.installed[r.Dir], u.CurrentName()), e.to.Name, "")
		}
	}
}

// editHiddenFiles edits the other version files in a root's folder and above it, since some version managers still read
// a file that another one hides. It leaves one that serves a root which the user has left out. filesIn remembers the
// files of each folder.
func (e engineEditor) editHiddenFiles(r *facts.Root, filesIn *once.Map[string, []*facts.VersionFile]) {
	ws := e.Gatherer.Workspace
	for dir := range workspace.Upward(r.Dir, ws.Top(r.Dir)) {
		files := filesIn.Get(dir, func() []*facts.VersionFile { return versionFilesIn(ws.Tree, dir, r.Engine.Name) })
		for _, file := range files {
			isOwn := r.VersionFile != nil && file.Pos == r.VersionFile.Pos
			if !isOwn && !e.hasLeftOutRoot(dir) && !e.Gatherer.Finder.LeadsToPrivate(file.Pos.Filename) {
				e.editVersionFile(r, file)
			}
		}
	}
}

// warnOfIgnoredFile warns of a version file that git ignores and that has another version, since it is not edited.
func (e engineEditor) warnOfIgnoredFile(r *facts.Root) {
	to := e.to.Name
	file := e.Gatherer.Working().Engines.VersionFile(r.Setup, r.Engine.Name)
	if file != nil && (r.VersionFile == nil || file.Pos != r.VersionFile.Pos) && file.Allows != to {
		name := e.Gatherer.Workspace.Show(file.Pos.Filename)
		e.Log.Warn(r, fmt.Sprintf("%s was left, since git ignores it: write %s there", name, to))
	}
}

// hasLeftOutRoot reports whether a root that the user has not chosen lies in a folder or below it.
func (e engineEditor) hasLeftOutRoot(dir string) bool {
	return slices.ContainsFunc(e.Dependents.AllLeftOut(nil), func(r *facts.Root) bool {
		return workspace.Within(dir, r.Dir)
	})
}

// versionFilesIn returns every version file in a folder that names the engine, even those that another one hides. It
// finds them by taking each away, in a patch, to see the next.
func versionFilesIn(t *workspace.Tree, dir string, engine lockfile.Engine) (files []*facts.VersionFile) {
	taken := workspace.NewPatch()
	file := probe.ReadVersionFile(t, dir, engine)
	for file != nil {
		if slices.ContainsFunc(files, func(seen *facts.VersionFile) bool { return seen.Pos == file.Pos }) {
			break // it lies behind a link, which a patch cannot take away
		}
		files = append(files, file)
		taken.Remove(file.Pos.Filename)
		file = probe.ReadVersionFile(t.Patched(taken), dir, engine)
	}
	return files
}

// versionPrefix matches the first numbers of a version, as in mise's 1.5, with any words before them.
var versionPrefix = lazyregexp.New(`^(\D*)(\d+(?:\.\d+){0,2})(-[\w.]+)?$`)

// versionFileEdit returns the text to replace in a version file, and its replacement, so that the file selects a
// version. It keeps the form of the value. It reports false if the file admits the version already, or names none.
func versionFileEdit(file *facts.VersionFile, v constraint.Version) (from, to string, needed bool) {
	switch allows := constraint.Of(constraint.Engine, file.Allows); {
	case file.Request == facts.ExactVersion && file.Allows != v.String():
		return file.Value, withSamePrefix(file.Value, v), true
	case file.Request != facts.VersionRange || allows.Admits(v):
		return "", "", false
	case file.Value == file.Allows:
		return file.Value, allows.MoveTo(v), true
	}
	from = versionPrefix.FindStringSubmatch(file.Value)[2]
	numbers := strings.Split(v.String(), ".")[:1+strings.Count(from, ".")]
	return from, strings.Join(numbers, "."), true
}

// editVersionFile makes a version file select the release. It stops the draft if the root's own file has no version to
// edit, and may select another.
func (e engineEditor) editVersionFile(r *facts.Root, file *facts.VersionFile) {
	release := e.to
	at := diag.Between(cmp.Or(file.ValuePos, file.Pos), token.Position{})
	name := path.Base(at.Filename)
	isOwn := r.VersionFile != nil && file.Pos == r.VersionFile.Pos
	switch from, to, needed := versionFileEdit(file, release.Version); {
	case needed:
		e.editSetting(r, at, change.SettingSubject(r, 0), from, to)
	case !isOwn:
	case file.Request == facts.MinRequired && !startsAt(r.RequiredVersion.Set(), release.Version):
		const remedy = "raise required_version to >= %[1]s, or write %[1]s in that file, and run this again"
		e.Log.Refuse(r, at, name+" selects the oldest version that required_version admits",
			fmt.Sprintf(remedy, release.Name))
	case file.Request >= facts.OtherVersion && !file.IsSystem() && !strings.Contains(file.Value, release.Name):
		e.Log.Refuse(r, at, name+" does not name a plain version, so it is not known what it would select",
			fmt.Sprintf("write %s in it, and run this again", release.Name))
	}
}

// startsAt reports whether a version is the oldest that some constraints admit. It is also true if they admit only one
// version, since the upgrade then replaces that.
func startsAt(required constraint.Set, v constraint.Version) bool {
	_, single := required.Range().Single()
	floor := required.Range().Floor()
	return single || floor != nil && floor.At == v
}

// withSamePrefix returns a version as text, with a leading v if the old text has one.
func withSamePrefix(old string, to constraint.Version) string {
	if strings.HasPrefix(old, "v") {
		return "v" + to.String()
	}
	return to.String()
}

// editSetting replaces the engine's version in a version file or in the config file. It stops the draft if a root that
// the user has left out reads that line too, or if the line cannot be edited.
func (e engineEditor) editSetting(r *facts.Root, at diag.Span, subject change.Subject, from, to string) {
	e.engineEdited[r.Dir] = true
	what := "the version in " + e.Gatherer.Workspace.Show(at.Filename)
	if e.shared.refuseIfLeftOut(r, at, what, e.Dependents.Readers(at.Filename, subject)) {
		return
	}
	if err := e.Files.ReplaceVersion(at, from, to); err != nil {
		e.Log.Refuse(r, at, fmt.Sprintf("%s %v", what, err), edit.ManualRemedy(err, to))
	}
}
