// Package upgrade moves one dependency across a repository, with the fewest edits that admit its new version.
//
// It works in rounds over a [change.Draft]. Each round edits what stands in the way, and reads the roots again:
// a module that has moved may need another provider moved, and that may need another module.
package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/dependency"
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
	target         Target
	subject        dependency.Dependency
	users          []*facts.Root // the chosen roots that use it
	targetReleases []string      // the releases that it is taken to; a repository with several series of tags has one for each

	goals     []*goal
	callEdits map[callID]*callEdit
	searches  map[searchKey]searchResult
	mend      map[string]bool // the roots whose lock files may have to change, by folder
	ties      [][]*facts.Root // roots that can only move together
}

// Plan works out how to move a dependency in the roots that a gatherer was opened for. The gatherer must be online.
// It fails only if it cannot start: whatever stands in the way is in the draft's account.
func Plan(ctx context.Context, g *gather.Gatherer, target Target) (*change.Draft, error) {
	draft, err := change.Begin(ctx, g)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Draft: draft, target: target, callEdits: map[callID]*callEdit{}, searches: map[searchKey]searchResult{}, mend: map[string]bool{},
	}
	p.Log.Reasons = map[dependency.Dependency]string{}
	if err = p.chooseTargets(ctx); err == nil {
		err = p.editUntilStable(ctx)
	}
	if err == nil {
		_, err = p.Prove(ctx,
			change.ProveOptions{Users: p.users, Mend: p.mend, Exactly: p.goalVersion, Renewed: p.isTarget})
	}
	if err != nil {
		return nil, err
	}
	p.summarize()
	return draft, context.Cause(ctx)
}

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
	offers, err := dependency.ListAvailable(ctx, p.Gatherer, uses)
	if err != nil {
		return err
	}
	for _, o := range offers {
		p.users = append(p.users, o.Root)
	}
	offers = p.withoutFailedLookups(offers)
	if p.subject.Kind == dependency.Module {
		p.chooseCallTargets(ctx, offers)
	} else {
		p.chooseTarget(ctx, offers)
	}
	return nil
}

// withoutFailedLookups returns the offers whose releases are known, and stops the draft for the others.
func (p *planner) withoutFailedLookups(offers []*dependency.Available) []*dependency.Available {
	return slices.DeleteFunc(offers, func(o *dependency.Available) bool {
		if o.Err != nil {
			p.Log.AddError(o.Root, o.Err)
		}
		return o.Err != nil
	})
}

// maxRounds is far more than real modules need. It ends the work where two demands keep undoing each other.
const maxRounds = 12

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

// review looks at the roots as the edits leave them, for what init alone would not notice.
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
				from := cmp.Or(g.installed[r.Dir], currentName(u))
				// The proof sees no release of it.
				p.Log.Moved(u.Use, from, g.to.Name, p.Log.Reasons[g.Dependency])
			}
		}
	}
}

func currentName(o *dependency.Available) string {
	if o.Current == nil {
		return ""
	}
	return o.Current.Name
}

// goalVersion is [fix.Options.Exactly].
func (p *planner) goalVersion(r *facts.Root, provider lockfile.Address) (constraint.Version, bool) {
	for _, g := range p.goals {
		if u := g.uses[r.Dir]; u != nil && u.Provider != nil && u.Provider.Address == provider {
			return g.to.Version, true
		}
	}
	return constraint.Version{}, false
}

func (p *planner) isTarget(r *facts.Root, call *modules.Call) bool {
	u, ok := dependency.OfCall(r, call)
	return ok && u.Dependency == p.subject && p.Dependents.IsChosen(r)
}

func (p *planner) summarize() {
	a, name, to := p.Log, p.subject.Name, text.Some(text.Distinct(p.targetReleases), 3)
	move := name + " to " + to
	a.Idle = fmt.Sprintf("%s is at %s already.", name, to)
	if to == "" {
		move, a.Idle = name, name+" has no version to move from."
	}
	a.Done, a.Planned, a.Failed = "Moved "+move+".", "Would move "+move+".", "Cannot move "+move+"."
	if held, sure := a.BlockedRoots(); sure && len(held) > 0 {
		a.CommandForOthers = p.commandWithout(held)
	}
}

// commandWithout returns the command for the roots that can move although some are held back, or "" if there are none.
func (p *planner) commandWithout(held map[string]bool) string {
	isHeld := func(r *facts.Root) bool { return held[r.Path()] }
	for grown := true; grown; {
		before := len(held)
		for _, tied := range p.ties {
			if slices.ContainsFunc(tied, isHeld) {
				for _, r := range tied {
					held[r.Path()] = true
				}
			}
		}
		grown = len(held) > before
	}
	free := slices.DeleteFunc(slices.Clone(p.users), func(r *facts.Root) bool { return isHeld(r) || !p.moves(r) })
	if len(free) == 0 || !slices.ContainsFunc(p.Dependents.Chosen, isHeld) {
		return ""
	}
	avoid := slices.DeleteFunc(slices.Clone(p.Dependents.Chosen), func(r *facts.Root) bool { return !isHeld(r) })
	return p.Command([]string{"upgrade", p.target.String()}, slices.Compact(free),
		slices.Concat(avoid, p.Dependents.AllLeftOut(nil)))
}

// moves reports whether the upgrade changes anything for a root.
func (p *planner) moves(r *facts.Root) bool {
	return p.mend[r.Dir] || slices.ContainsFunc(p.goals, func(g *goal) bool { return g.changes[r.Dir] })
}

// holdsOthers stops the draft if a root can only move together with roots that the user has not chosen.
// what names the thing that they share.
func (p *planner) holdsOthers(r *facts.Root, at diag.Span, what string, sharers []*facts.Root) bool {
	p.ties = append(p.ties, sharers)
	if outside := p.Dependents.LeftOut(sharers); len(outside) > 0 {
		together := p.Command([]string{"upgrade", p.target.String()}, slices.Concat(p.Dependents.Chosen, outside),
			p.Dependents.AllLeftOut(outside))
		p.Log.Refuse(r, at, fmt.Sprintf("%s is shared with %s, which you did not ask to move",
			what, text.Some(change.Paths(outside), 3)), "move them together: "+together)
		return true
	}
	if at.IsValid() && p.Dependents.MayHaveAbsentReaders(r, at.Filename) {
		p.Log.Refuse(r, at, what+" may be shared with roots that this sparse checkout leaves out",
			"git sparse-checkout disable")
		return true
	}
	return false
}
