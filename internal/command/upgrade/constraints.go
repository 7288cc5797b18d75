package upgrade

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/solver"
	"github.com/lockaudit/lockaudit/modules"
)

// constraintEdit is a line of the user's that excludes the release which one use is to have.
type constraintEdit struct {
	modules.VersionRequirement
	use dependency.Use
	to  dependency.Release
}

// lockedAhead returns the providers that stay, and whose locked release the chosen modules need although the user's own
// constraints exclude it. A run that was killed after it had written the lock file leaves that behind.
func lockedAhead(ctx context.Context, a *attempt) (providers []*dependency.Variable) {
	for _, c := range a.solution.Choices {
		required, _ := a.problem.Requirements(ctx, a.problem.Variable(c.Variable), c.Release) // the solver has had this
		for _, r := range required {
			v := a.problem.Variable(r.On)
			conflicts := func(u dependency.Use) bool {
				return append(u.OwnConstraints().Set(), r.Constraint).Conflict() != nil
			}
			_, chosen := a.chosen[v]
			if !chosen && v.Use().Kind == dependency.Provider && r.Constraint != nil && v.Current != nil &&
				slices.ContainsFunc(v.Uses, conflicts) {
				providers = append(providers, v)
			}
		}
	}
	return providers
}

// admit collects the user's own constraints that exclude the release of a provider or the engine.
func (e *editor) admit(ctx context.Context, v *dependency.Variable, c solver.Choice) {
	to := c.Release.Version
	for _, u := range v.Uses {
		own := u.OwnConstraints()
		inTheWay := own.Excluding(to)
		isUnnamed := to.Prerelease != "" && v.Goal != solver.Follow && !u.Constraints().Admits(to)
		if isUnnamed && len(own) > 0 && len(inTheWay) == 0 {
			inTheWay = own[:1] // a pre-release has to be named by one constraint
		}
		for _, line := range inTheWay {
			e.constraints = append(e.constraints, &constraintEdit{line, u, c.Release})
			e.changed[u.Root.Dir] = true
			e.engineEdited[u.Root.Dir] = e.engineEdited[u.Root.Dir] || u.Kind == dependency.Engine
		}
		if u.Root.Library && u.Kind == dependency.Provider && len(inTheWay) > 0 { // which package proof does not report
			e.Log.Moved(u, v.Available(ctx).CurrentName(), c.Release.Name, e.problem.Reason(c))
		}
	}
}

// editConstraint rewrites one line, so that it admits the release of each root that asks for it. If another root reads
// the line too, it only widens it, so that the old versions still fit.
func (e *editor) editConstraint(sameLine []*constraintEdit) {
	slices.SortStableFunc(sameLine, func(a, b *constraintEdit) int { return dependency.Compare(a.to, b.to) })
	line, r := sameLine[0], sameLine[0].use.Root
	moving := map[string]bool{}
	for _, c := range sameLine {
		moving[c.use.Root.Dir] = true
	}
	readers := e.Dependents.Readers(line.Pos.Filename, change.SubjectOf(line.use.Dependency))
	staying := slices.DeleteFunc(readers, func(other *facts.Root) bool { return moving[other.Dir] })
	widens := len(staying) > 0 || e.Dependents.MayHaveAbsentReaders(r, line.Pos.Filename)

	written := line.Constraint
	if !widens {
		written = constraint.Of(written.Dialect(), written.MoveTo(line.to.Version))
	}
	for _, c := range sameLine {
		if widens || !written.Bounds(c.to.Version) {
			written = constraint.Of(written.Dialect(), written.Widen(c.to.Version))
		}
	}
	if widens {
		e.Log.Widened(line.Pos.Filename, written.Text(), staying)
	}
	release := line.use.Name + " " + line.to.Name
	if written.Text() == line.Constraint.Text() {
		e.Log.Refuse(r, line.Pos, release+" is a pre-release, and the only constraint that could name it is shared",
			"give the root a constraint of its own")
	} else if err := e.Files.ReplaceString(line.Pos, line.Constraint.Text(), written.Text()); err != nil {
		o := dependency.UneditableConstraint(line.use, line.VersionRequirement, line.to, written.Text(), err)
		e.Log.Obstructed(o)
	}
}
