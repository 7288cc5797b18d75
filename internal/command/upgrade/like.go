package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// assignLike gives each use in the chosen roots the goal of the release that its dependency has below the path of
// --like. It fails if that path holds no root, or one of the chosen ones.
func (j job) assignLike(ctx context.Context, g *goals) error {
	gatherer, ws := j.base.Gatherer, j.base.Gatherer.Workspace
	top, models, err := j.rootsBelow(ctx, j.Like)
	if err != nil {
		return fmt.Errorf("--like %s: %w", j.Like, err)
	}
	all := map[dependency.Dependency][]*dependency.Available{}
	partners := map[string]*facts.Root{} // by the path below top
	for _, m := range models {
		partners[workspace.Rel(top, m.Dir)] = m
		if slices.ContainsFunc(m.Gaps(), facts.Unfinished) {
			g.unread = append(g.unread, m)
		}
		for _, u := range dependency.UsesIn(m) {
			if u.Kind != dependency.Engine || dependency.PinsEngine(m) {
				all[u.Dependency] = append(all[u.Dependency], j.catalog.Available(ctx, u))
			}
		}
	}
	for _, r := range j.base.Dependents.Chosen {
		var partner *facts.Root
		for _, given := range gatherer.Request.Given() {
			if dir, _ := ws.Resolve(given); workspace.Within(dir, r.Dir) {
				partner = cmp.Or(partner, partners[workspace.Rel(dir, r.Dir)])
			}
		}
		if beside := path.Dir(top); workspace.Within(beside, r.Dir) { // as for stage and prod/app
			_, below, _ := strings.Cut(workspace.Rel(beside, r.Dir), "/")
			partner = cmp.Or(partner, partners[below])
		}
		for _, u := range dependency.UsesIn(r) {
			if len(all[u.Dependency]) > 0 && (u.Kind != dependency.Engine || dependency.PinsEngine(r)) {
				g.assignLike(u, closestTo(u, partner, all[u.Dependency]), j.Like)
			}
		}
	}
	return nil
}

// rootsBelow returns the name of a folder that the user has typed, and the roots in it and below it.
func (j job) rootsBelow(ctx context.Context, typed string) (string, []*facts.Root, error) {
	g := j.base.Gatherer
	top, err := g.Workspace.Resolve(typed)
	if err != nil {
		return "", nil, errors.New("there is no such folder")
	}
	entries, err := g.Finder.Search(top)
	isNoModel := func(e discover.Entry) bool { return e.Library || !workspace.Within(top, e.Dir) }
	entries = slices.DeleteFunc(entries, isNoModel)
	if err != nil || len(entries) == 0 {
		return "", nil, cmp.Or(err, errors.New("it holds no root"))
	}
	roots, err := g.Load(ctx, entries)
	if i := slices.IndexFunc(roots, j.base.Dependents.IsChosen); i >= 0 {
		return "", nil, fmt.Errorf("%s is among the roots that are to move: name only the others", roots[i].Path())
	}
	return top, roots, err
}

// closestTo returns those uses of a dependency that a use is to be like: the partner's call of the same name, or else
// the partner's uses, or else all. partner may be nil.
func closestTo(u dependency.Use, partner *facts.Root, all []*dependency.Available) []*dependency.Available {
	inPartner := slices.DeleteFunc(slices.Clone(all), func(a *dependency.Available) bool { return a.Root != partner })
	sameCall := slices.DeleteFunc(slices.Clone(inPartner), func(a *dependency.Available) bool {
		return u.Call == nil || a.Call.Name != u.Call.Name || a.Call.Caller.Path() != u.Call.Caller.Path()
	})
	switch {
	case len(sameCall) > 0:
		return sameCall
	case len(inPartner) > 0:
		return inPartner
	}
	return all
}

// assignLike gives a use the goal of the one release that some others have. If they have several or none, it warns.
func (g *goals) assignLike(u dependency.Use, models []*dependency.Available, from string) {
	var names []string
	for _, m := range models {
		if m.Err != nil {
			g.assign(func(context.Context, *dependency.Variable) error { return m.Err }, u)
			return
		}
		names = append(names, cmp.Or(tested(m), &dependency.Release{Name: "no release"}).Name)
	}
	names = text.Distinct(names)
	if len(names) == 1 && tested(models[0]) != nil {
		g.assign(dependency.UpTo(*tested(models[0])), u)
		return
	}
	g.warn(u.Root, fmt.Sprintf("%s is not promoted, since it is on %s below %s", u.Name, text.Some(names, 3), from))
}

// tested returns the release that a use has, or nil. For a range, that is the one in the module lock, if there is any.
func tested(a *dependency.Available) *dependency.Release {
	if a.Call != nil && a.Call.Locked != nil {
		isRecorded := func(r dependency.Release) bool { return r.Name == a.Call.Locked.Version }
		if i := slices.IndexFunc(a.Releases, isRecorded); i >= 0 {
			return &a.Releases[i]
		}
	}
	return a.Selected()
}
