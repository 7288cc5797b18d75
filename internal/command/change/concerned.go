package change

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// About reports whether a root uses something that a change is asked to move.
type About func(*facts.Root) bool

// readChosen reads the roots that the command line asks for. Where the module lock shows that a change cannot concern
// a root, that root is read from its records, and nobody is asked about its modules.
func readChosen(ctx context.Context, g *gather.Gatherer, isAbout About) ([]*facts.Root, error) {
	if isAbout == nil {
		return g.Roots(ctx)
	}
	setups, err := g.Prepare(g.Scope.Choose)
	if err != nil {
		return nil, err
	}
	for i, s := range setups {
		lock, _ := g.Graphs.ModuleLock(s.Dir) // Prepare has read it
		setups[i].Online = lock.Content == nil
	}
	for { // a download can show a line that another root shares, so this goes on until no root is added
		roots, err := g.Resolve(ctx, setups, g.Engines.Probe)
		if err != nil || !slices.ContainsFunc(roots, isSpared) {
			return roots, err
		}
		concerned := withSharers(g, roots, func(r *facts.Root) bool { return r.Online || isAbout(r) || !isSettled(r) })
		if !slices.ContainsFunc(roots, func(r *facts.Root) bool { return isSpared(r) && concerned[r] }) {
			return roots, nil
		}
		for i, r := range roots {
			setups[i].Online = concerned[r]
		}
	}
}

// isSpared reports whether [readChosen] has read a root with no download.
func isSpared(r *facts.Root) bool { return !r.Online }

// Concerned returns the chosen roots in which the change may move or edit something.
func (d *Dependents) Concerned() []*facts.Root {
	return slices.DeleteFunc(slices.Clone(d.Chosen), isSpared)
}

// isSettled reports whether the module lock has all the remote modules of a root, as its next init will get them.
func isSettled(r *facts.Root) bool {
	return r.Whole() && !slices.ContainsFunc(r.Calls, func(call facts.Call) bool {
		pin, _ := call.Pin()
		return call.Source.IsRemote() && (call.Locked == nil || pin.Floats() && !r.LockedModules)
	})
}

// withSharers returns those of some roots that pass a test, and all that an edit for one of those may reach in turn.
// The engine's lines do not count, since it moves only where it is named, and then in every root.
func withSharers(g *gather.Gatherer, roots []*facts.Root, test func(*facts.Root) bool) map[*facts.Root]bool {
	d := newDependents(g)
	for _, r := range roots {
		d.index(r)
	}
	found, followed := map[*facts.Root]bool{}, map[string]bool{}
	queue := slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool { return !test(r) })
	for ; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if found[r] {
			continue
		}
		found[r] = true
		eachDependencyLine(r, func(file string, _ Subject) {
			if file != "" && !workspace.IsMounted(file) && !followed[file] {
				followed[file], queue = true, append(queue, d.Readers(file, "")...)
			}
		})
	}
	return found
}
