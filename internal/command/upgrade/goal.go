package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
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
	changes map[string]bool                  // the folders of the roots for which something has to change

	installed map[string]string // the engine's version that a pipeline had for each root, where that line is edited
}

func (g *goal) String() string { return g.Name + " " + g.to.Name }

// chooseTarget chooses the release of the provider or the engine that the user has named, and adds the goal for it. For
// the engine, it also edits the files that select its version.
func (p *planner) chooseTarget(ctx context.Context, uses []*dependency.Available) {
	c := p.choiceFor(uses...)
	to, found := c.newest(ctx)
	if !found {
		return
	}
	p.targetReleases = []string{to.Name}
	g := p.addGoal(to, slices.DeleteFunc(uses, func(a *dependency.Available) bool {
		return a.IsAhead(to) && c.stays(ctx, a, to)
	}))
	if g.Kind == dependency.Engine {
		engineEditor{p.Draft, g, p.shared}.editAll()
	}
}

// addGoal records that some uses are to move to a release, and marks the lock files that have to follow. It stops the
// draft if a root that the user has left out shares one of those.
func (p *planner) addGoal(to dependency.Release, uses []*dependency.Available) *goal {
	g := &goal{
		to: to, uses: map[string]*dependency.Available{}, changes: map[string]bool{}, installed: map[string]string{},
	}
	for _, a := range uses {
		r := a.Root
		g.Dependency = a.Dependency
		g.uses[r.Dir] = a
		if a.Provider != nil && !r.Library && r.Lock.Ignored != nil {
			p.Plan.ExpectUnlocked(r, a.Provider.Address, to.Name)
		}
		if a.Provider == nil || a.IsAt(to) || r.Library || r.Lock.File == nil && r.Lock.Ignored != nil {
			continue
		}
		g.changes[r.Dir], p.mend[r.Dir] = true, true
		p.shared.refuseIfLeftOut(r, diag.Span{}, "the lock file", p.Dependents.Readers(r.Lock.Name, change.LockSubject))
	}
	p.goals = append(p.goals, g)
	return g
}

// requirementsIn returns one module's constraints on the goal's provider, or on the engine.
func (g *goal) requirementsIn(r *facts.Root, m *modules.Module) (required modules.VersionRequirements) {
	if g.Kind == dependency.Engine {
		for _, c := range m.RequiredVersion {
			required = append(required,
				modules.VersionRequirement{Constraint: constraint.Of(constraint.Engine, c.Text), Module: m, Pos: c.Pos})
		}
		return required
	}
	for _, need := range m.Providers {
		if need.Version.Text != "" && need.Provider.Short(r.Engine.Name) == g.Name {
			required = append(required, modules.VersionRequirement{
				Constraint: constraint.Of(constraint.Provider, need.Version.Text), Module: m, Pos: need.Version.Pos,
			})
		}
	}
	return required
}

// admitGoals makes a root admit every goal. It edits the constraints in the user's own modules that exclude one, and
// plans a move for each remote module that does.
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
		toEdit := own.Excluding(g.to.Version)
		if len(own) > 0 && len(all.Excluding(g.to.Version)) == 0 && !all.Admits(g.to.Version) {
			toEdit = own[:1] // a pre-release has to be named by one constraint
		}
		for _, req := range toEdit {
			p.editConstraint(g, r, req)
		}
		for _, call := range r.Calls {
			if call.Caller.Package == nil && call.Target != nil && g.fitOf(r, call.Target) != fits {
				g.changes[r.Dir] = true
				p.planModuleMove(ctx, files, g, r, call.Call)
			}
		}
	}
}

// editConstraint rewrites a constraint so that it admits a goal. If a root that is not moving reads it too, it widens
// the constraint, so that the old versions still fit.
func (p *planner) editConstraint(g *goal, r *facts.Root, req modules.VersionRequirement) {
	g.changes[r.Dir] = true
	readers := p.Dependents.Readers(req.Pos.Filename, change.SubjectOf(g.Dependency))
	staying := slices.DeleteFunc(readers, func(other *facts.Root) bool { return g.uses[other.Dir] != nil })
	written := req.Constraint.MoveTo(g.to.Version)
	if len(staying) > 0 || p.Dependents.MayHaveAbsentReaders(r, req.Pos.Filename) {
		written = req.Constraint.Widen(g.to.Version)
		p.Log.Widened(req.Pos.Filename, written, staying)
	}
	if written == req.Constraint.Text() {
		p.Log.Refuse(r, req.Pos,
			fmt.Sprintf("%s is a pre-release, and the only constraint that could name it is shared", g),
			"give the root a constraint of its own")
		return
	}
	if err := p.Files.ReplaceString(req.Pos, req.Constraint.Text(), written); err != nil {
		p.Log.Refuse(r, req.Pos, fmt.Sprintf("the constraint \"%s\" excludes %s, and %v", req.Constraint, g, err),
			edit.ManualRemedy(err, written))
	}
}
