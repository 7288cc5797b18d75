// Package upgrade edits versions across a repository. [Plan] moves dependencies, and [PlanPins] rewrites the module
// calls that float, so that they keep what init selects.
//
// An upgrade gives goals to the variables of a [dependency.Problem], has the solver choose every version, and makes the
// edits of that choice in a [change.Draft], which package proof then checks.
//
// The solver moves no module to suit a lock entry that was stale before the run, so in such a root an upgrade may be
// refused that is possible after fix. The types of a module's inputs and outputs, and the inputs of a Stack's
// components, are not checked.
package upgrade

import (
	"context"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/gather"
)

// job is what all the attempts at one upgrade share.
type job struct {
	Request
	base    *change.Draft // empty
	catalog *dependency.Catalog
}

// Plan works out how to move dependencies in the roots that a gatherer was opened for. The gatherer must be online. It
// fails only if it cannot run: whatever keeps a root from moving is a diagnostic in the draft's log.
func Plan(ctx context.Context, g *gather.Gatherer, r Request) (*change.Draft, error) {
	base, err := change.Begin(ctx, g, r.about())
	if err != nil {
		return nil, err
	}
	j := job{r, base, dependency.NewCatalog(base.Gatherer)}
	goals, err := j.goals(ctx)
	if err != nil {
		return nil, err
	}
	plan := j.planAllOrNothing
	if r.All {
		plan = j.planWhatCanMove
	}
	a, err := plan(ctx, goals)
	if err != nil {
		return nil, err
	}
	return a.Draft, context.Cause(ctx)
}

// planAllOrNothing plans an upgrade that stops if any root cannot take part. It then adds the commands that would work.
func (j job) planAllOrNothing(ctx context.Context, goals goals) (*attempt, error) {
	a, err := j.attempt(ctx, goals, nil)
	if err == nil {
		err = a.explainConflicts(ctx)
	}
	if err == nil {
		err = a.prove(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := a.finish(ctx); err != nil {
		return nil, err
	}
	return a, adviser{a}.suggestCommands(ctx)
}

// planWhatCanMove plans an upgrade that goes on without the roots which cannot take part, and says why they cannot.
func (j job) planWhatCanMove(ctx context.Context, goals goals) (*attempt, error) {
	held := map[string]bool{}
	var earlier []*change.Log
	for {
		a, err := j.attempt(ctx, goals, held)
		if err == nil {
			err = a.prove(ctx)
		}
		if err != nil {
			return nil, err
		}
		if !a.holdBlockedRoots(held) {
			for _, log := range earlier {
				a.Log.HoldBack(log)
			}
			return a, a.finish(ctx)
		}
		earlier = append(earlier, a.Log)
	}
}
