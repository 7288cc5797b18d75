package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/modules"
)

// goal is a version of a provider or of the engine that some roots are to admit.
type goal struct {
	dependency.Dependency
	to      dependency.Release
	uses    map[string]*dependency.Available // by the root's folder
	changes map[string]bool                  // those of the roots that are not there yet

	installed map[string]string // the engine's version that a pipeline had for each root, where that line is edited
}

func (g *goal) String() string { return g.Name + " " + g.to.Name }

// chooseTarget sets the goal for the provider or the engine that the user has named.
func (p *planner) chooseTarget(ctx context.Context, offers []*dependency.Available) {
	c := p.choiceFor(offers...)
	to, found := c.newest(ctx)
	if !found {
		return
	}
	p.targetReleases = []string{to.Name}
	g := p.addGoal(to, slices.DeleteFunc(offers, func(o *dependency.Available) bool {
		return o.IsAhead(to) && c.stays(ctx, o, to)
	}))
	if g.Kind == dependency.Engine {
		p.moveEngine(g)
	}
}

func (p *planner) addGoal(to dependency.Release, offers []*dependency.Available) *goal {
	g := &goal{
		to: to, uses: map[string]*dependency.Available{}, changes: map[string]bool{}, installed: map[string]string{},
	}
	for _, o := range offers {
		r := o.Root
		g.Dependency, g.uses[r.Dir] = o.Dependency, o
		if o.Provider != nil && !r.Library && r.Lock.Ignored != nil {
			p.Plan.ExpectUnlocked(r, o.Provider.Address, to.Name)
		}
		if o.Provider == nil || o.IsAt(to) || r.Library || r.Lock.File == nil && r.Lock.Ignored != nil {
			continue
		}
		g.changes[r.Dir], p.mend[r.Dir] = true, true
		p.holdsOthers(r, diag.Span{}, "the lock file", p.Dependents.Readers(r.Lock.Name, change.LockSubject))
	}
	p.goals = append(p.goals, g)
	return g
}

// requirementsIn returns one module's constraints on what a goal is about.
func (g *goal) requirementsIn(r *facts.Root, m *modules.Module) (demands modules.VersionRequirements) {
	if g.Kind == dependency.Engine {
		for _, c := range m.RequiredVersion {
			demands = append(demands,
				modules.VersionRequirement{Constraint: constraint.Of(constraint.Engine, c.Text), Module: m, Pos: c.Pos})
		}
		return demands
	}
	for _, need := range m.Providers {
		if need.Version.Text != "" && need.Provider.Short(r.Engine.Name) == g.Name {
			demands = append(demands, modules.VersionRequirement{
				Constraint: constraint.Of(constraint.Provider, need.Version.Text), Module: m, Pos: need.Version.Pos,
			})
		}
	}
	return demands
}

// admitGoals edits the root's own constraints that exclude a goal, and wishes for other versions of the remote modules
// that do.
func (p *planner) admitGoals(ctx context.Context, files *gather.Gatherer, r *facts.Root) {
	for _, g := range p.goals {
		if g.uses[r.Dir] == nil {
			continue
		}
		var own, all modules.VersionRequirements
		for _, m := range r.Graph.Modules {
			all = append(all, g.requirementsIn(r, m)...)
			if m.Package == nil {
				own = append(own, g.requirementsIn(r, m)...)
			}
		}
		inTheWay := own.Excluding(g.to.Version)
		if len(own) > 0 && len(all.Excluding(g.to.Version)) == 0 && !all.Set().Admits(g.to.Version) {
			inTheWay = own[:1] // a pre-release has to be named by one constraint
		}
		for _, d := range inTheWay {
			p.editConstraint(g, r, d)
		}
		for _, call := range r.Calls {
			if call.Caller.Package == nil && call.Target != nil && g.fitOf(r, call.Target) != fits {
				g.changes[r.Dir] = true
				p.planModuleMove(ctx, files, g, r, call.Call)
			}
		}
	}
}

// editConstraint moves a constraint, or widens it if a root that stays behind reads it too.
func (p *planner) editConstraint(g *goal, r *facts.Root, d modules.VersionRequirement) {
	g.changes[r.Dir] = true
	staying := slices.DeleteFunc(p.Dependents.Readers(d.Pos.Filename, change.SubjectOf(g.Dependency)),
		func(other *facts.Root) bool {
			return g.uses[other.Dir] != nil
		})
	written := d.Constraint.Move(g.to.Version)
	if len(staying) > 0 || p.Dependents.MayHaveAbsentReaders(r, d.Pos.Filename) {
		written = d.Constraint.Widen(g.to.Version)
		p.Log.Widened(d.Pos.Filename, written, staying)
	}
	if written == d.Constraint.Text() {
		p.Log.Refuse(r, d.Pos,
			fmt.Sprintf("%s is a pre-release, and the only constraint that could name it is shared", g),
			"give the root a constraint of its own")
	} else if err := p.Files.ReplaceString(d.Pos, d.Constraint.Text(), written); err != nil {
		p.Log.Refuse(r, d.Pos, fmt.Sprintf("the constraint \"%s\" excludes %s, and %v", d.Constraint, g, err),
			change.ManualRemedy(err, written))
	}
}
