// Package upgrade edits versions across a repository. [Plan] moves one dependency, with the fewest edits that admit its
// new version. [PlanPins] rewrites the module calls that float, so that they keep what init selects.
//
// An upgrade works in rounds over a [change.Draft]. Each round edits what excludes the new version, and reads the roots
// again: a module that has moved may need another provider moved, and that may need another module.
package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// planner is the state of one upgrade.
type planner struct {
	*change.Draft
	target  Target
	subject dependency.Dependency // what the target names
	users   []*facts.Root         // the chosen roots that use the subject

	// The releases that the subject is taken to. A repository with several series of tags has one for each.
	targetReleases []string

	goals     []*goal
	callEdits map[callID]*callEdit
	searches  map[searchKey]searchResult
	mend      map[string]bool // the roots whose lock files may have to change, by folder
	shared    *sharedEdits
}

// Plan works out how to move a dependency in the roots that a gatherer was opened for. The gatherer must be online. It
// fails only if it cannot run: whatever keeps a root from moving is a diagnostic in the draft's log.
func Plan(ctx context.Context, g *gather.Gatherer, target Target) (*change.Draft, error) {
	draft, err := change.Begin(ctx, g)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Draft:     draft,
		target:    target,
		callEdits: map[callID]*callEdit{},
		searches:  map[searchKey]searchResult{},
		mend:      map[string]bool{},
		shared:    &sharedEdits{draft: draft, command: []string{"upgrade", target.String()}},
	}
	p.Log.Reasons = map[dependency.Dependency]string{}
	if err := p.chooseTargets(ctx); err != nil {
		return nil, err
	}
	if err := p.editUntilStable(ctx); err != nil {
		return nil, err
	}
	opts := change.ProveOptions{Users: p.users, Mend: p.mend, Exactly: p.goalVersion, Renewed: p.isTarget}
	if _, err := p.Prove(ctx, opts); err != nil {
		return nil, err
	}
	p.summarize()
	return draft, context.Cause(ctx)
}

// chooseTargets finds the uses of what the user has named, and chooses the release that each is to move to. It fails if
// the name fits no dependency or several, or if the version is not valid.
func (p *planner) chooseTargets(ctx context.Context) error {
	uses, err := dependency.Find(p.target.Name, p.Dependents.Chosen)
	if errors.Is(err, dependency.ErrUnused) {
		for _, r := range p.Dependents.Chosen {
			if slices.ContainsFunc(r.Gaps(), facts.Unfinished) { // the module that could not be fetched may use it
				p.Log.AddGaps(r)
				p.subject.Name, err = p.target.Name, nil
			}
		}
	}
	if len(uses) == 0 {
		return err
	}
	p.subject = uses[0].Dependency
	if p.subject.Kind != dependency.Module && p.target.Version != "" {
		if _, err := constraint.ParseVersion(p.target.Version); err != nil {
			return err
		}
	}
	available, err := dependency.ListAvailable(ctx, p.Gatherer, uses)
	if err != nil {
		return err
	}
	for _, a := range available {
		p.users = append(p.users, a.Root)
	}
	available = p.withoutFailedLookups(available)
	if p.subject.Kind == dependency.Module {
		p.chooseCallTargets(ctx, available)
	} else {
		p.chooseTarget(ctx, available)
	}
	return nil
}

// withoutFailedLookups returns the uses whose releases are known, and stops the draft for the others.
func (p *planner) withoutFailedLookups(available []*dependency.Available) []*dependency.Available {
	return slices.DeleteFunc(available, func(a *dependency.Available) bool {
		if a.Err != nil {
			p.Log.AddError(a.Root, a.Err)
		}
		return a.Err != nil
	})
}

// maxRounds is far more than real modules need. It ends the work where two requirements keep undoing each other.
const maxRounds = 12

// editUntilStable edits the roots and reads them again, round after round, until they admit every goal and no new
// conflict arises. It stops the draft if that takes more than [maxRounds].
func (p *planner) editUntilStable(ctx context.Context) (err error) {
	g, roots := p.Gatherer, p.Dependents.Chosen
	for range maxRounds {
		for _, r := range roots {
			p.admitGoals(ctx, g, r)
			p.applyCallEdits(r)
		}
		if p.Files.Apply() {
			g, roots, err = p.Reread(ctx, p.Dependents.Chosen)
			if err != nil {
				return err
			}
		} else if !p.addGoalsForConflicts(ctx, g, roots) {
			p.review(roots)
			return nil
		}
	}
	for _, r := range p.users {
		p.Log.Refuse(r, diag.Span{},
			"each move calls for another, and no set of versions was found that fits together",
			"upgrade the modules one at a time first")
	}
	return nil
}

// review takes the chosen roots as the edits leave them. It logs the moves that package proof does not report, and
// stops the draft for what init would not notice, such as arguments that no longer fit.
func (p *planner) review(roots []*facts.Root) {
	for i, r := range roots {
		p.reviewCalls(p.Dependents.Chosen[i], r)
		for _, g := range p.goals {
			if !g.changes[r.Dir] {
				continue
			}
			if r.Unread != nil || len(r.Graph.Gaps) > 0 {
				p.Log.AddGaps(r)
			}
			if u := g.uses[r.Dir]; u.Kind == dependency.Engine || r.Library {
				from := cmp.Or(g.installed[r.Dir], u.CurrentName())
				// Package proof reports no move of an engine, and none in a library.
				p.Log.Moved(u.Use, from, g.to.Name, p.Log.Reasons[g.Dependency])
			}
		}
	}
}

// goalVersion returns the version that a goal gives a provider in a root. It reports false if there is no such goal.
func (p *planner) goalVersion(r *facts.Root, provider lockfile.Address) (constraint.Version, bool) {
	for _, g := range p.goals {
		if u := g.uses[r.Dir]; u != nil && u.Provider != nil && u.Provider.Address == provider {
			return g.to.Version, true
		}
	}
	return constraint.Version{}, false
}

// isTarget reports whether a call in a chosen root is to the module that the user has named.
func (p *planner) isTarget(r *facts.Root, call *modules.Call) bool {
	u, ok := dependency.OfCall(r, call)
	return ok && u.Dependency == p.subject && p.Dependents.IsChosen(r)
}

// summarize writes the summaries into the log. If some roots are blocked, it adds the command that moves the others.
func (p *planner) summarize() {
	name, to := p.subject.Name, text.Some(text.Distinct(p.targetReleases), 3)
	move, unchanged := name+" to "+to, fmt.Sprintf("%s is at %s already.", name, to)
	if to == "" {
		move, unchanged = name, name+" has no version to move from."
	}
	p.Log.Summaries = change.Summaries{
		Changed:   "Moved " + move + ".",
		DryRun:    "Would move " + move + ".",
		Unchanged: unchanged,
		Stopped:   "Cannot move " + move + ".",
	}
	if blocked, sure := p.Log.BlockedRoots(); sure && len(blocked) > 0 {
		p.Log.CommandForOthers = p.commandWithout(p.shared.withSharers(blocked))
	}
}

// commandWithout returns the command that moves all but the roots with the given paths, or "" if no other would move.
func (p *planner) commandWithout(blocked map[string]bool) string {
	isBlocked := func(r *facts.Root) bool { return blocked[r.Path()] }
	free := slices.DeleteFunc(slices.Clone(p.users), func(r *facts.Root) bool { return isBlocked(r) || !p.moves(r) })
	avoid := slices.DeleteFunc(slices.Clone(p.Dependents.Chosen), func(r *facts.Root) bool { return !isBlocked(r) })
	if len(free) == 0 || len(avoid) == 0 {
		return ""
	}
	return p.Command(p.shared.command, slices.Compact(free), slices.Concat(avoid, p.Dependents.AllLeftOut(nil)))
}

// moves reports whether the upgrade changes anything for a root.
func (p *planner) moves(r *facts.Root) bool {
	return p.mend[r.Dir] || slices.ContainsFunc(p.goals, func(g *goal) bool { return g.changes[r.Dir] })
}
