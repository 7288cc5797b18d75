package gather

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Facts returns all that a report of some roots is made from. now decides which ignores have expired.
// It fails if a comment that ignores a finding is malformed.
func (g *Gatherer) Facts(roots []*facts.Root, now time.Time) (*facts.Run, error) {
	run := &facts.Run{Roots: roots, WorkDir: g.Workspace.Dir, Top: g.top(), Severities: g.config.Severities}
	covers := func(dir string) bool { return g.Finder.Repository(dir).Covers(roots, dir) }
	add := func(ignores []config.Ignore, surveyed func(dir string) bool) {
		for _, i := range ignores {
			run.Ignores = append(run.Ignores,
				facts.Ignore{Ignore: i, Expired: i.Expired(now), Surveyed: surveyed(path.Dir(i.Pos.Filename))})
		}
	}
	add(g.config.Ignores, func(dir string) bool { return covers(dir) || covers(run.Top) })
	comments, err := g.readComments(roots)
	add(comments, func(dir string) bool {
		return covers(run.Top) || slices.ContainsFunc(roots, func(r *facts.Root) bool {
			return !r.Library && r.Dir == dir
		})
	})
	return run, err
}

// readComments returns the ignore comments in the files that the roots use.
// It leaves out the files that were read only to find the roots.
func (g *Gatherer) readComments(roots []*facts.Root) ([]config.Ignore, error) {
	ws, c := g.Workspace, g.config
	sources := ws.Annotated()
	if len(sources) == 0 {
		return nil, nil
	}
	used := ownFolders(ws.Tree, roots)
	var all []config.Ignore
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !used[path.Dir(name)] && (!filename.ActsFromAfar(name) || c.Excludes(name)) {
			continue
		}
		found, err := config.Comments(ws.Show(name), name, sources[name], rules.Names())
		private := g.Finder.LeadsToPrivate(name)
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

// ownFolders returns the folders whose files the roots use: the user's own modules, and the folders that their links
// lead to.
func ownFolders(t *workspace.Tree, roots []*facts.Root) map[string]bool {
	used, listed := map[string]bool{}, map[string]bool{}
	for _, r := range roots {
		used[r.Dir], used[path.Join(r.Dir, filename.TestDir)] = true, true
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
