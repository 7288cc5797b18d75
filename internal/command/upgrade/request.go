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
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Request is what the user has asked to move. It has targets, or All, or Like.
type Request struct {
	Targets []dependency.Target
	All     bool     // every provider and module, each within its major
	Patch   bool     // with All: within its minor
	Like    string   // a path below which the roots have the versions to reach
	Except  []string // the dependencies that have to stay

	Validate bool // run the real validate before anything is written
}

// words returns the arguments that ask for the same again.
func (r Request) words() []string {
	words := []string{"upgrade"}
	for _, t := range r.Targets {
		words = append(words, t.String())
	}
	if r.All {
		words = append(words, "--all")
	}
	if r.Patch {
		words = append(words, "--patch")
	}
	for _, name := range r.Except {
		words = append(words, "--except", source.Redact(name))
	}
	if r.Validate {
		words = append(words, "--validate")
	}
	return words
}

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
	named := map[dependency.Use]string{}
	find := func(word string) ([]dependency.Use, error) {
		uses, err := dependency.Find(word, roots)
		if errors.Is(err, dependency.ErrUnused) && len(unread) > 0 {
			g.unread = unread
			return nil, nil
		}
		for _, u := range uses {
			if named[u] != "" {
				return nil, fmt.Errorf("%q and %q both name %s", source.Redact(named[u]), source.Redact(word), u.Name)
			}
			named[u] = word
		}
		return uses, err
	}
	for _, word := range text.Distinct(j.Except) {
		uses, err := find(word)
		if err != nil {
			return g, fmt.Errorf("--except: %w", err)
		}
		g.assign(dependency.Stay, uses...)
	}
	for i, t := range j.Targets {
		uses, err := find(t.Name)
		if i > 0 && errors.Is(err, dependency.ErrUnused) {
			return g, fmt.Errorf("there is no path %s, and %w", source.Redact(t.Name), err)
		}
		if err = cmp.Or(err, checkVersion(t, uses)); err != nil {
			return g, err
		}
		g.uses[t] = uses
		g.assign(dependency.Reach(t), uses...)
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
	goal := dependency.NewestWithin(constraint.SameMajor)
	if j.Patch {
		goal = dependency.NewestWithin(sameMinor)
	}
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
	g.assign(goal, slices.Concat(providers, calls)...)
}

func sameMinor(a, b constraint.Version) bool { return a.Major == b.Major && a.Minor == b.Minor }

// warnIfBehind warns of a call that --all leaves on its dated tag, if there is a later one.
func (g *goals) warnIfBehind(a *dependency.Available) {
	if newest, found := a.Newest(nil); found && newest.Name != a.CurrentName() {
		const warning = "%s is not moved to %s, since a date does not say what is compatible: name it to move it"
		g.warn(a.Root, fmt.Sprintf(warning, a.Name, newest.Name))
	}
}
