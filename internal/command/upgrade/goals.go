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
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// goals is a request as the solver gets it.
type goals struct {
	assignments []dependency.Assignment
	uses        map[dependency.Target][]dependency.Use // that each target names
	warnings    []change.Note
	unread      []*facts.Root // they may use a target, and a download has failed in them
}

// goals finds the uses that the request names. It fails if a name fits no dependency or several, or if a version is not
// valid.
func (j job) goals(ctx context.Context) (goals, error) {
	roots := j.base.Dependents.Chosen
	g := goals{uses: map[dependency.Target][]dependency.Use{}}
	unread := slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool {
		return !slices.ContainsFunc(r.Gaps(), facts.Unfinished)
	})
	find := func(word string) ([]dependency.Use, error) {
		uses, err := dependency.Find(word, roots)
		if errors.Is(err, dependency.ErrUnused) && len(unread) > 0 {
			g.unread = unread
			return nil, nil
		}
		return uses, err
	}
	if err := g.assignNamed(j.Request, find); err != nil {
		return g, err
	}
	for _, r := range roots {
		if len(j.Targets) == 0 && !r.Whole() { // nothing else would say that a dependency in there was missed
			g.warn(r, "not everything could be read, so more may be behind: lockaudit --online says why")
		}
	}
	switch {
	case j.All:
		g.unread = unread
		j.assignEverything(ctx, &g)
	case j.Like != "":
		return g, j.assignLike(ctx, &g)
	}
	return g, nil
}

// assignNamed gives the uses that --except and the targets name their goals. find returns the uses that a word names.
func (g *goals) assignNamed(r Request, find func(word string) ([]dependency.Use, error)) error {
	taken := map[dependency.Use]bool{}
	for _, word := range r.Except {
		t, err := dependency.ParseTarget(word)
		uses, notFound := find(t.Name)
		if err == nil && t.Version != "" {
			err = fmt.Errorf("write %s with no version", source.Redact(t.Name))
		}
		if err != nil || notFound != nil {
			return fmt.Errorf("--except: %w", cmp.Or(err, notFound))
		}
		for _, u := range uses {
			taken[u] = true
		}
		g.assign(dependency.Stay, uses...)
	}
	for i, t := range r.Targets {
		uses, err := find(t.Name)
		if i > 0 && errors.Is(err, dependency.ErrUnused) {
			return fmt.Errorf("there is no path %s, and %w", source.Redact(t.Name), err)
		}
		if err := cmp.Or(err, checkVersion(t, uses)); err != nil {
			return err
		}
		// A repository may be named beside one of its series, which then counts for those calls.
		free := slices.DeleteFunc(slices.Clone(uses), func(u dependency.Use) bool { return taken[u] })
		if len(free) == 0 && len(uses) > 0 {
			return fmt.Errorf("%s is named twice", uses[0].Name)
		}
		for _, u := range free {
			taken[u] = true
		}
		g.uses[t] = free
		g.assign(dependency.Reach(t), free...)
	}
	return nil
}

func (g *goals) assign(goal dependency.Goal, uses ...dependency.Use) {
	g.assignments = append(g.assignments, dependency.Assignment{Uses: uses, Goal: goal})
}

func (g *goals) warn(r *facts.Root, text string) {
	g.warnings = append(g.warnings, change.Note{Text: text, Roots: []string{r.Path()}})
}

// checkVersion fails if a target's version cannot be one. Only a module can have a tag there.
func checkVersion(t dependency.Target, uses []dependency.Use) (err error) {
	if len(uses) > 0 && uses[0].Kind != dependency.Module && t.Version != "" {
		_, err = constraint.ParseVersion(t.Version)
	}
	return err
}

// assignEverything gives each provider, and then each module, the goal of the newest release in its major or its minor.
func (j job) assignEverything(ctx context.Context, g *goals) {
	var providers, calls []dependency.Use
	for _, r := range j.base.Dependents.Chosen {
		for _, u := range dependency.UsesIn(r) {
			switch {
			case u.Kind == dependency.Provider:
				providers = append(providers, u)
			case u.IsOnDate():
				g.warnIfBehind(j.catalog.Available(ctx, u))
			case u.Kind == dependency.Module:
				calls = append(calls, u)
			}
		}
	}
	g.assign(dependency.NewestWithin(j.isSameSeries), slices.Concat(providers, calls)...)
}

// warnIfBehind warns of a call that --all leaves on its dated tag, if there is a later one.
func (g *goals) warnIfBehind(a *dependency.Available) {
	if newest, found := a.Newest(nil); found && newest.Name != a.CurrentName() {
		const warning = "%s is not moved to %s, since a date does not say what is compatible: name it to move it"
		g.warn(a.Root, fmt.Sprintf(warning, a.Name, newest.Name))
	}
}
