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
			p.addRequirements(&e, alike)
		} else {
			p.addObstacles(ctx, &e, alike)
		}
	}
	for _, v := range members[1:] {
		e.Members = append(e.Members, v.Name())
		isObstacle := func(x solver.Exclusion) bool { return x.Variable == &v.Variable && x.Requirement == nil }
		if !slices.ContainsFunc(c.Exclusions, isObstacle) || !v.Module {
			e.addLimit(ctx, v, constraintsOn(v, c))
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
func (p *Problem) addRequirements(e *Explanation, exclusions []solver.Exclusion) {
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
func (p *Problem) addObstacles(ctx context.Context, e *Explanation, alike []solver.Exclusion) {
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

// addLimit adds the step that says why a variable has no other release to offer, where no exclusion says that. required
// has the constraints on it.
func (e *Explanation) addLimit(ctx context.Context, v *Variable, required constraint.Set) {
	add := func(remedy, format string, args ...any) {
		e.Steps = append(e.Steps, Step{Text: fmt.Sprintf(format, args...)})
		e.Remedy = cmp.Or(e.Remedy, remedy)
	}
	needsNewerThan := func(r *Release) bool {
		return r != nil && slices.ContainsFunc(required, func(c *constraint.Constraint) bool { return c.IsAbove(r.Version) })
	}
	switch u := v.Use(); {
	case v.Goal != solver.Follow && needsNewerThan(v.To):
		add("", "%s is to go no further than %s", v.Name(), v.To.Name)
	case v.Goal != solver.Follow && needsNewerThan(v.Wanted):
		add("", "%s has no release after %s that it may take", v.Name(), v.Wanted.Name)
	case v.Goal != solver.Follow:
		add("", "%s is to move too", v.Name())
	case u.Kind == Engine:
		add("", "%s is at %s, and moves only if it is named", u.Root.Engine.Name.Title(), v.Current.Name)
	case v.excepted:
		add("", "%s is to stay where it is", v.Name())
	case u.Name == "":
		add("point the call at a version that fits, and run this again", "the source of %s has no list of releases", u.Call.Name)
	case v.Available(ctx).Err != nil:
		cause := diag.Of(v.Available(ctx).Err)
		add(cause.Hint, "%s", cause.Message)
	case v.Moves == solver.Nowhere && v.Available(ctx).Current == nil:
		add("choose a tag that fits, and name it too: "+u.Name+"@TAG", "%s is on no tag to move on from", u.Call.Name)
	case v.Moves == solver.Nowhere:
		add("", "%s is to stay at %s", v.Name(), v.Current.Name)
	case v.Module:
		newest, _ := v.Available(ctx).Newest(nil)
		add("", "%s has no release after %s", v.Name(), cmp.Or(newest.Name, v.Current.Name))
	case v.Current != nil && v.Moves == solver.Forward && !needsNewerThan(v.Current):
		add("name the full version of "+v.Name()+" too, if it may go back", "%s is at %s, and does not go back unasked", v.Name(), v.Current.Name)
	default:
		add("", "%s has no release that fits", v.Name())
	}
}

// Reason returns the words for why a variable follows another. It is "" for one that was asked to move.
func (p *Problem) Reason(c solver.Choice) string {
	switch x := c.Reason; {
	case x == nil:
		return ""
	case x.Partner != nil:
		if partner := p.Variable(x.Partner); !partner.Module {
			return "stays with " + partner.Name()
		}
		return "stays with " + p.Variable(x.Partner).Use().Call.Name
	case x.Variable == c.Variable:
		return fmt.Sprintf("%s needs %s \"%s\"", x.Release.Name, p.Variable(x.Requirement.On).Name(), x.Requirement.Constraint)
	case x.Requirement.Constraint == nil:
		return p.Variable(x.Variable).Name() + "@" + x.Release.Name + " needs it"
	default:
		return fmt.Sprintf("%s@%s needs \"%s\"", p.Variable(x.Variable).Name(), x.Release.Name, x.Requirement.Constraint)
	}
}
