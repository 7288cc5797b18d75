package gather

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Facts returns all that a report of some roots is made from. now decides which ignores have expired.
// It fails if a comment that ignores a finding is malformed.
func (g *Gatherer) Facts(roots []*facts.Root, now time.Time) (*facts.Run, error) {
	run := &facts.Run{Roots: roots, WorkDir: g.Workspace.Dir, Top: g.Scope.Top(), Severities: g.Config.Severities}
	comments, err := readComments(g.view, g.Finder, roots)
	if err != nil {
		return nil, err
	}
	// An ignore can be called unused only if the run has every root that it might apply to.
	var covered once.Map[string, bool]
	hasAllBelow := func(dir string) bool {
		return covered.Get(dir, func() bool { return g.Finder.Repository(dir).IsCoveredBy(roots, dir) })
	}
	for _, i := range g.Config.Ignores {
		surveyed := hasAllBelow(path.Dir(i.Pos.Filename)) || hasAllBelow(run.Top)
		run.Ignores = append(run.Ignores, facts.Ignore{Ignore: i, Expired: i.Expired(now), AllRootsSeen: surveyed})
	}
	isRoot := map[string]bool{}
	for _, r := range roots {
		isRoot[r.Dir] = !r.Library
	}
	for _, i := range comments {
		surveyed := isRoot[path.Dir(i.Pos.Filename)] || hasAllBelow(run.Top)
		run.Ignores = append(run.Ignores, facts.Ignore{Ignore: i, Expired: i.Expired(now), AllRootsSeen: surveyed})
	}
	return run, nil
}

// readComments returns the ignore comments in the files that the roots use.
// It leaves out the files that were read only to find the roots.
func readComments(v view, finder *discover.Finder, roots []*facts.Root) ([]config.Ignore, error) {
	ws := v.ws
	sources := ws.Annotated()
	if len(sources) == 0 {
		return nil, nil
	}
	used := ownFolders(ws.Tree, roots)
	var all []config.Ignore
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		isUsed := used[path.Dir(name)] || filename.AffectsOtherFolders(name) && !v.config.Excludes(name)
		if !isUsed {
			continue
		}
		found, err := config.Comments(ws.Show(name), name, sources[name], rules.Names())
		private := finder.LeadsToPrivate(name)
		switch {
		case err != nil && private:
			return nil, fmt.Errorf("%s: %s", ws.Show(name), diag.Withheld)
		case err != nil:
			return nil, err
		}
		for _, ignore := range found {
			if private {
				ignore.Reason = "see " + ws.Show(name)
			}
			all = append(all, ignore)
		}
	}
	return all, nil
}

// ownFolders returns the folders whose files the roots use.
// Those are the user's own modules, and the folders that their links lead to.
func ownFolders(t *workspace.Tree, roots []*facts.Root) map[string]bool {
	used, listed := map[string]bool{}, map[string]bool{}
	for _, r := range roots {
		used[r.Dir] = true
		used[path.Join(r.Dir, filename.TestDir)] = true
		for _, m := range r.Graph.Modules {
			if m.Package != nil || listed[m.Dir] {
				continue
			}
			listed[m.Dir] = true
			listing, _ := t.List(m.Dir)
			for _, entry := range listing {
				used[path.Dir(t.RealEntry(entry))] = true
			}
		}
	}
	return used
}
