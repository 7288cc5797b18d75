package upgrade

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// engineEditor edits what chooses the engine's version: the version files, the config file and the pipelines.
type engineEditor struct {
	*change.Draft
	goal   *goal
	shared *sharedEdits
}

// editAll makes the edits that give each of the goal's roots the new version, and warns of what it has to leave.
func (e engineEditor) editAll() {
	g := e.goal
	e.editPipelines()
	var filesIn once.Map[string, []*facts.VersionFile]
	for _, r := range e.Dependents.Chosen {
		if g.uses[r.Dir] == nil {
			continue
		}
		e.Plan.ExpectEngine(r, g.to.Version)
		if key, set := e.Gatherer.Engines.VersionKey(r.Dir, r.Engine.Name); set && key.Version != g.to.Version {
			subject := change.SettingSubject(r, key.Pos.Line)
			e.editSetting(r, key.Pos, subject, key.Written, withSamePrefix(key.Written, g.to.Version))
		}
		e.editVersionFiles(r, &filesIn)
		e.warnOfIgnoredFile(r)
		if r.Engine.Source == facts.FromBinary && r.VersionFile == nil && r.Engine.Version != g.to.Version {
			const warning = "no version file chooses the engine, and this machine has %s: install %s here and in CI"
			e.Log.Warn(r, fmt.Sprintf(warning, r.Engine.Version, g))
		}
	}
}

// editVersionFiles edits the version files in a root's folder and above it. Some version managers still read a file
// that another one hides, so that is edited too, unless it serves a root which the user has left out. filesIn remembers
// the files of each folder.
func (e engineEditor) editVersionFiles(r *facts.Root, filesIn *once.Map[string, []*facts.VersionFile]) {
	ws := e.Gatherer.Workspace
	for dir := range workspace.Upward(r.Dir, ws.Top(r.Dir)) {
		files := filesIn.Get(dir, func() []*facts.VersionFile { return versionFilesIn(ws.Tree, dir, r.Engine.Name) })
		for _, file := range files {
			if r.VersionFile != nil && file.Pos == r.VersionFile.Pos {
				e.editVersionFile(r, r.VersionFile)
			} else if !e.hasLeftOutRoot(dir) && !e.Gatherer.Finder.LeadsToPrivate(file.Pos.Filename) {
				e.editVersionFile(r, file)
			}
		}
	}
}

// warnOfIgnoredFile warns of a version file that git ignores and that has another version, since it is not edited.
func (e engineEditor) warnOfIgnoredFile(r *facts.Root) {
	to := e.goal.to.Name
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
var versionPrefix = regexp.MustCompile(`^(\D*)(\d+(?:\.\d+){0,2})(-[\w.]+)?$`)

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

// editVersionFile makes a version file select the goal. It stops the draft if the root's own file has no version to
// edit, and may select another.
func (e engineEditor) editVersionFile(r *facts.Root, file *facts.VersionFile) {
	release := e.goal.to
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
	e.goal.changes[r.Dir] = true
	what := "the version in " + e.Gatherer.Workspace.Show(at.Filename)
	if e.shared.refuseIfLeftOut(r, at, what, e.Dependents.Readers(at.Filename, subject)) {
		return
	}
	if err := e.Files.ReplaceVersion(at, from, to); err != nil {
		e.Log.Refuse(r, at, fmt.Sprintf("%s %v", what, err), edit.ManualRemedy(err, to))
	}
}
