package change

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Command returns a command line of lockaudit that runs on some roots, with the flags of this run. To keep a long list
// short, it names a folder in place of the roots below it, unless that takes in a root to avoid.
func (d *Draft) Command(words []string, roots, avoid []*facts.Root) string {
	ws, rerun := d.Gatherer.Workspace, roots[0].Rerun
	avoided := map[string]bool{}
	for _, r := range avoid {
		avoided[r.Dir] = true
	}
	cleared := map[string]bool{}
	isClear := func(dir string) bool {
		if _, known := cleared[dir]; !known {
			entries, err := d.Gatherer.Finder.Search(dir)
			cleared[dir] = err == nil &&
				!slices.ContainsFunc(entries, func(e discover.Entry) bool { return avoided[e.Dir] })
		}
		return cleared[dir]
	}
	mayUseParents := len(roots) > maxNames && !rerun.AsRoots
	var paths []string
	for _, r := range roots {
		dir := r.Dir
		for mayUseParents && dir != ws.Dir && workspace.Within(ws.Dir, dir) && isClear(path.Dir(dir)) {
			dir = path.Dir(dir)
		}
		paths = append(paths, ws.Show(dir))
	}
	// A folder stands for the roots below it too, so a root with an avoided one inside has to be named exactly.
	exactly := rerun.AsRoots || slices.ContainsFunc(roots, func(r *facts.Root) bool {
		return slices.ContainsFunc(avoid, func(other *facts.Root) bool { return workspace.Within(r.Dir, other.Dir) })
	})
	if exactly {
		paths = Paths(slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool { return r.Library }))
	}
	return render.CommandForPaths(render.Command(slices.Concat(words, rerun.Flags)...), text.Distinct(paths), exactly)
}
