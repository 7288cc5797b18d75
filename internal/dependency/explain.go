package dependency

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/report"
)

// Explanation is a conflict in words.
type Explanation struct {
	Variable *Variable
	Steps    []Step
	Remedy   string        // "" if nothing better is known than to ask for less
	Roots    []*facts.Root // the variable's roots in which the conflict stands

	Members   []string    // the names of the other dependencies that have a part in it
	Obstacles []*Obstacle // those of the variable's own releases, the newest first
	// Engine is a constraint on the engine that its version does not meet, if that is a part of the conflict.
	Engine *constraint.Constraint
}

// Step is one statement of a proof.
type Step struct {
	Text string            `json:"text"`
	At   []report.Location `json:"locations"`             // in the user's own files
	Line *report.Location  `json:"requirement,omitempty"` // in a downloaded module

	PassedOver bool `json:"-"` // it is about releases of the conflict's own variable that are passed over
}

// membersOf returns the variables that a conflict names, each once, in the order in which it comes to them.
func (p *Problem) membersOf(c solver.Conflict) []*Variable {
	members := []*Variable{p.Variable(c.Variable)}
	add := func(state *solver.Variable) {
		if v := p.Variable(state); !slices.Contains(members, v) {
			members = append(members, v)
		}
	}
	for _, x := range c.Exclusions {
		add(x.Variable)
		if x.Requirement != nil {
			add(x.Requirement.On)
		}
	}
	return members
}

// Explain words a conflict, with a step for each cause and not for each release.
func (p *Problem) Explain(ctx context.Context, c solver.Conflict) Explanation {
	members := p.membersOf(c)
	e := Explanation{Variable: members[0], Roots: members[0].Roots()}
	type cause struct {
		variable, on *solver.Variable
		kind         ObstacleKind
	}
	causeOf := func(x solver.Exclusion) cause {
		if x.Requirement != nil {
			return cause{variable: x.Variable, on: x.Requirement.On}
		}
		return cause{variable: x.Variable, kind: p.obstacleOf(ctx, x).Kind}
	}
	for _, alike := range text.GroupBy(c.Exclusions, causeOf) {
		if alike[0].Requirement != nil {
			e.addRequirements(p, alike)
		} else {
			e.addObstacles(ctx, p, alike)
		}
	}
	for _, v := range members[1:] {
		e.Members = append(e.Members, v.Name())
		isObstacle := func(x solver.Exclusion) bool { return x.Variable == &v.Variable && x.Requirement == nil }
		if !slices.ContainsFunc(c.Exclusions, isObstacle) || !v.Module {
			reason, remedy := limitOf(ctx, v, c)
			e.Steps, e.Remedy = append(e.Steps, Step{Text: reason}), cmp.Or(remedy, e.Remedy)
		}
	}
	e.Members = text.Distinct(e.Members)
	concerned := rootsOf(members[1:], func(*Variable) bool { return true })
	if some := slices.DeleteFunc(e.Variable.Roots(), func(r *facts.Root) bool { return !concerned[r] }); len(some) > 0 {
		e.Roots = some
	}
	return e
}

// obstacleOf returns the obstacle that an exclusion with no requirement stands for.
func (p *Problem) obstacleOf(ctx context.Context, x solver.Exclusion) *Obstacle {
	o, _ := p.Variable(x.Variable).Obstacle(ctx, x.Release) // the solver has had this answer
	return o
}

// addRequirements adds the steps for what some releases of a module require of one variable. It quotes each constraint
// if they are few, and else the first.
func (e *Explanation) addRequirements(p *Problem, exclusions []solver.Exclusion) {
	const few = 2
	byConstraint := text.GroupBy(exclusions, func(x solver.Exclusion) *constraint.Constraint {
		return x.Requirement.Constraint
	})
	if len(byConstraint) > few {
		byConstraint = [][]solver.Exclusion{exclusions}
	}
	for _, alike := range byConstraint {
		first := alike[0]
		step := Step{Text: p.describeRequirement(first) + describeOthers(alike), Line: first.Requirement.At}
		for _, u := range p.Variable(first.Variable).Uses {
			_, at := facts.Selector(u.Call)
			step.At = slices.Compact(append(step.At, u.Root.Locate(at)))
		}
		e.Steps = append(e.Steps, step)
		if on := p.Variable(first.Requirement.On); on.Use().Kind == Engine && on.Goal == solver.Follow {
			e.Engine = cmp.Or(e.Engine, first.Requirement.Constraint)
		}
	}
}

// describeRequirement returns the sentence that a release of a module needs a provider or the engine.
func (p *Problem) describeRequirement(x solver.Exclusion) string {
	release := strings.TrimSuffix(p.Variable(x.Variable).Name()+"@"+x.Release.Name, "@")
	needs := release + " needs " + p.Variable(x.Requirement.On).Name()
	if x.Requirement.Constraint == nil {
		return needs
	}
	return needs + ` "` + x.Requirement.Constraint.String() + `"`
}

// describeOthers returns the words for the releases of some exclusions after the first, or "" if there are none.
func describeOthers(alike []solver.Exclusion) string {
	var others []Release
	for _, x := range alike {
		if x.Release != alike[0].Release {
			others = append(others, x.Release)
		}
	}
	if len(others) == 0 {
		return ""
	}
	oldest, newest := slices.MinFunc(others, Compare), slices.MaxFunc(others, Compare)
	if oldest == newest {
		return ", and " + newest.Name + " does not fit either"
	}
	return ", and no release from " + oldest.Name + " to " + newest.Name + " fits either"
}

// addObstacles adds the step for some releases of a variable that have obstacles of one kind.
func (e *Explanation) addObstacles(ctx context.Context, p *Problem, alike []solver.Exclusion) {
	o := p.obstacleOf(ctx, alike[0])
	step := Step{Text: o.Reason, PassedOver: o.IsPassedOver() && alike[0].Variable == &e.Variable.Variable}
	if o.Kind != Uneditable { // which goes for any release
		step.Text += describeOthers(alike)
	}
	if o.At != nil {
		step.At = []report.Location{*o.At}
	}
	e.Steps = append(e.Steps, step)
	if e.Remedy == "" || o.Kind >= Mismatch { // these are for the user to mend
		e.Remedy = o.Remedy
	}
	for _, x := range alike {
		if x.Variable == &e.Variable.Variable {
			e.Obstacles = append(e.Obstacles, p.obstacleOf(ctx, x))
		}
	}
}

// constraintsOn returns the constraints that a conflict has on a variable.
func constraintsOn(v *Variable, c solver.Conflict) (all constraint.Set) {
	for _, x := range c.Exclusions {
		if r := x.Requirement; r != nil && r.On == &v.Variable && r.Constraint != nil {
			all = append(all, r.Constraint)
		}
	}
	return all
}

// limitOf returns why a variable has no other release to offer, where no exclusion says that, and what to do about it.
func limitOf(ctx context.Context, v *Variable, c solver.Conflict) (reason, remedy string) {
	required := constraintsOn(v, c)
	open, hasGoal := c.Open[&v.Variable]
	needsNewerThan := func(r *Release) bool {
		isAbove := func(c *constraint.Constraint) bool { return c.IsAbove(r.Version) }
		return r != nil && slices.ContainsFunc(required, isAbove)
	}
	switch u, name := v.Use(), v.Name(); {
	case hasGoal && open.Oldest == open.Newest:
		return name + " is to be at " + open.Oldest.Name, ""
	case hasGoal:
		return name + " is to be between " + open.Oldest.Name + " and " + open.Newest.Name, ""
	case v.excepted:
		return name + " is to stay where it is", "take it out of --except"
	case u.Kind == Engine:
		return u.Root.Engine.Name.Title() + " is at " + v.Current.Name + ", and moves only if it is named", ""
	case u.Name == "":
		return "the source of " + u.Call.Name + " has no list of releases",
			"point the call at a version that fits, and run this again"
	case v.Available(ctx).Err != nil:
		cause := diag.Of(v.Available(ctx).Err)
		return cause.Message, cause.Hint
	case v.Module && v.Available(ctx).Current == nil:
		return u.Call.Name + " is on no tag to move on from",
			"choose a tag that fits, and name it too: " + name + "@TAG"
	case v.Moves == solver.Nowhere:
		return name + " is to stay at " + v.Current.Name, ""
	case v.Module:
		newest, _ := v.Available(ctx).Newest(nil)
		return name + " has no release after " + cmp.Or(newest.Name, v.Current.Name), ""
	case v.Current != nil && v.Moves == solver.Forward && !needsNewerThan(v.Current):
		return name + " is at " + v.Current.Name + ", and does not go back unasked",
			"name the full version of " + name + " too, if it may go back"
	default:
		return name + " has no release that fits", ""
	}
}

// Reason returns the words for why a variable follows another. It is "" for one that was asked to move.
func (p *Problem) Reason(c solver.Choice) string {
	x := c.Reason
	switch {
	case x == nil:
		return ""
	case x.Partner != nil && x.Partner.Module:
		return "stays with " + p.Variable(x.Partner).Use().Call.Name
	case x.Partner != nil:
		return "stays with " + p.Variable(x.Partner).Name()
	}
	required, module := x.Requirement, p.Variable(x.Variable).Name()+"@"+x.Release.Name
	switch {
	case x.Variable == c.Variable && required.Constraint != nil:
		return fmt.Sprintf("%s needs %s \"%s\"", x.Release.Name, p.Variable(required.On).Name(), required.Constraint)
	case required.Constraint == nil:
		return module + " needs it"
	default:
		return fmt.Sprintf("%s needs \"%s\"", module, required.Constraint)
	}
}
