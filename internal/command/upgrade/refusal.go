package upgrade

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
)

// explainConflicts stops the draft for each goal that cannot be met, with the proof. It fails only if ctx ends.
func (a *attempt) explainConflicts(ctx context.Context) error {
	if a.solution == nil || len(a.solution.Conflicts) == 0 {
		return nil
	}
	conflicts, _ := a.problem.AllConflicts(ctx, a.solution) // if a look-up fails, those found so far are proof enough
	var engine []*constraint.Constraint
	explanations := make([]dependency.Explanation, len(conflicts))
	for i, c := range conflicts {
		explanations[i] = a.problem.Explain(ctx, c)
		if explanations[i].Engine != nil {
			engine = append(engine, explanations[i].Engine)
		}
	}
	withEngine := sync.OnceValue(func() string { return adviser{a}.commandWithEngine(ctx, engine) })
	for _, e := range explanations {
		if e.Engine != nil {
			e.Remedy = "move the engine too: " + withEngine()
		}
		a.refuse(e, a.chosen[e.Variable])
	}
	return context.Cause(ctx)
}

// refuse stops the draft for a conflict. best is what the variable could take instead.
func (a *attempt) refuse(e dependency.Explanation, best solver.Choice) {
	const askTheOwner = "ask the module's owner for a release that fits, or name another version of "
	v := e.Variable
	d := change.Diagnostic{
		Status: edit.Refused,
		Reason: v.Name() + " cannot move to " + describeGoal(v),
		Remedy: cmp.Or(e.Remedy, askTheOwner+v.Name()),
		Roots:  change.Paths(e.Roots),
		Steps:  e.Steps,
		Cause:  strings.Join(e.Members, " "),
	}
	if len(e.Steps) == 1 && len(e.Members) == 0 { // the obstacle says it all
		d.Reason, d.Locations, d.Steps = e.Steps[0].Text, e.Steps[0].At, nil
	}
	if len(e.Obstacles) > 0 && e.Obstacles[0].Violation != nil && e.Obstacles[0].Violation.Unanswered {
		d.Status = edit.Unanswered
	}
	if best.Variable != nil && best.Moves() {
		d.Newest = []string{best.Release.Name}
	}
	a.Log.Add(d)
}

// describeGoal returns the release that a variable is to reach, or the series, such as 6.x.
func describeGoal(v *dependency.Variable) string {
	switch {
	case v.From == nil || *v.From == *v.Wanted || v.Use().IsOnDate():
		return v.Wanted.Name
	case v.Target.Version != "":
		return v.Target.Version + ".x"
	}
	return dependency.SeriesOf(v.From.Version) + ".x"
}
