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
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/probe"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// moveEngine edits what chooses the engine's version: the version files, the config file and the pipelines.
func (p *planner) moveEngine(g *goal) {
	p.movePipelines(g)
	var inFolder once.Map[string, []*facts.VersionFile]
	for _, r := range p.Dependents.Chosen {
		if g.uses[r.Dir] == nil {
			continue
		}
		p.Plan.Engine(r, g.to.Version)
		if key, set := p.Gatherer.Engines.VersionKey(r.Dir, r.Engine.Name); set && key.Version != g.to.Version {
			p.rewriteSetting(g, r, key.Pos, change.SettingSubject(r, key.Pos.Line), key.Written,
				withSamePrefix(key.Written, g.to.Version))
		}
		ws := p.Gatherer.Workspace
		for dir := range workspace.Upward(r.Dir, ws.Top(r.Dir)) {
			for _, file := range inFolder.Get(dir, func() []*facts.VersionFile {
				return versionFilesIn(ws.Tree, dir, r.Engine.Name)
			}) {
				// A file that another one hides is still read by some version managers, so it follows unless it serves
				// other roots.
				if r.VersionFile != nil && file.Pos == r.VersionFile.Pos {
					p.moveVersionFile(g, r, r.VersionFile)
				} else if !p.servesOthers(dir) && !p.Gatherer.Finder.LeadsToPrivate(file.Pos.Filename) {
					p.moveVersionFile(g, r, file)
				}
			}
		}
		p.namePersonalFile(g, r)
		if r.Engine.Source == facts.FromBinary && r.VersionFile == nil && r.Engine.Version != g.to.Version {
			p.Log.Warn(r,
				fmt.Sprintf("no version file chooses the engine, and this machine has %s: install %s here and in CI",
					r.Engine.Version, g))
		}
	}
}

// namePersonalFile tells of a version file that only this working tree has, and that is not edited.
func (p *planner) namePersonalFile(g *goal, r *facts.Root) {
	file := p.Gatherer.Working().Engines.VersionFile(r.Setup, r.Engine.Name)
	if file != nil && (r.VersionFile == nil || file.Pos != r.VersionFile.Pos) && file.Allows != g.to.Name {
		p.Log.Warn(r, fmt.Sprintf("%s was left, since git ignores it: write %s there",
			p.Gatherer.Workspace.Show(file.Pos.Filename), g.to.Name))
	}
}

func (p *planner) servesOthers(dir string) bool {
	return slices.ContainsFunc(p.Dependents.AllLeftOut(nil), func(r *facts.Root) bool {
		return workspace.Within(dir, r.Dir)
	})
}

// versionFilesIn returns every version file of a folder that has the engine, by taking each away to see the next.
func versionFilesIn(t *workspace.Tree, dir string, engine lockfile.Engine) (files []*facts.VersionFile) {
	taken := workspace.NewPatch()
	for file := probe.ReadVersionFile(t, dir,
		engine); file != nil; file = probe.ReadVersionFile(t.Patched(taken), dir, engine) {
		if slices.ContainsFunc(files, func(seen *facts.VersionFile) bool { return seen.Pos == file.Pos }) {
			break // it lies behind a link, which a patch cannot take away
		}
		files = append(files, file)
		taken.Remove(file.Pos.Filename)
	}
	return files
}

var numbers = regexp.MustCompile(`^(\D*)(\d+(?:\.\d+){0,2})(-[\w.]+)?$`)

func (p *planner) moveVersionFile(g *goal, r *facts.Root, file *facts.VersionFile) {
	at, to := diag.Between(cmp.Or(file.ValuePos, file.Pos), token.Position{}), g.to.Version
	switch allows := constraint.Of(constraint.Engine, file.Allows); {
	case file.Request == facts.ExactVersion && file.Allows != to.String():
		p.rewriteSetting(g, r, at, change.SettingSubject(r, 0), file.Value, withSamePrefix(file.Value, to))
	case file.Request == facts.VersionRange && !allows.Admits(to) && file.Value == file.Allows:
		p.rewriteSetting(g, r, at, change.SettingSubject(r, 0), file.Value, allows.Move(to))
	case file.Request == facts.VersionRange && !allows.Admits(to): // the first numbers of a version, as in mise
		written := numbers.FindStringSubmatch(file.Value)[2]
		moved := strings.Join(strings.Split(to.String(), ".")[:1+strings.Count(written, ".")], ".")
		p.rewriteSetting(g, r, at, change.SettingSubject(r, 0), written, moved)
	case file.Request == facts.MinRequired && file.Pos == r.VersionFile.Pos &&
		!startsAt(r.RequiredVersion.Set(), to):
		p.Log.Refuse(r, at,
			fmt.Sprintf("%s selects the oldest version that required_version admits", path.Base(at.Filename)),
			fmt.Sprintf("raise required_version to >= %[1]s, or write %[1]s in that file, and run this again",
				g.to.Name))
	case file.Request >= facts.OtherVersion && file.Pos == r.VersionFile.Pos && file.Value != "system" &&
		!strings.Contains(file.Value, g.to.Name):
		p.Log.Refuse(r, at, fmt.Sprintf("%s does not name a plain version, so it is not known what it would select",
			path.Base(at.Filename)),
			fmt.Sprintf("write %s in it, and run this again", g.to.Name))
	}
}

// startsAt reports whether a version is the oldest that some constraints admit. One that names a single version is
// moved to it.
func startsAt(required constraint.Set, v constraint.Version) bool {
	_, single := required.Range().Single()
	floor := required.Range().Floor()
	return single || floor != nil && floor.At == v
}

// withSamePrefix writes a version with the v that the old one had.
func withSamePrefix(old string, to constraint.Version) string {
	if strings.HasPrefix(old, "v") {
		return "v" + to.String()
	}
	return to.String()
}

func (p *planner) rewriteSetting(g *goal, r *facts.Root, at diag.Span, subject change.Subject, from, to string) {
	g.changes[r.Dir] = true
	name := p.Gatherer.Workspace.Show(at.Filename)
	if p.holdsOthers(r, at, "the version in "+name, p.Dependents.Readers(at.Filename, subject)) {
		return
	}
	if err := p.Files.ReplaceVersion(at, from, to); err != nil {
		p.Log.Refuse(r, at, fmt.Sprintf("the version in %s %v", name, err), change.ManualRemedy(err, to))
	}
}
