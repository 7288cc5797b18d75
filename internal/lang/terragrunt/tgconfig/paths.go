package tgconfig

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func originalDir(s *scope) string {
	s.run.view.Used.Personal = true
	return repo.Absolute(s.run.view.Place.Dir)
}

// ofParent makes a function of the unit's folder and the included file's folder.
// If there are several includes, the call's argument is the label that chooses among them.
func ofParent(spell func(parent, unit string) string) function {
	return named("", func(s *scope, _ interp.Call, label string) (cty.Value, error) {
		switch {
		case s.included:
			return cty.StringVal(spell(s.folder, s.dir)), nil
		case len(s.includes) == 0:
			return cty.StringVal(spell(s.dir, s.dir)), nil
		}
		for _, i := range s.includes {
			switch {
			case len(s.includes) > 1 && i.label != label:
			case i.scope == nil:
				return trace.Unknown(i.doubt), nil
			default:
				return cty.StringVal(spell(i.scope.folder, s.dir)), nil
			}
		}
		return cty.NilVal, errors.New("it must name one of the includes")
	})
}

// findInParents stops at the top of the repository, although Terragrunt searches further.
// If the call has a fallback, this assumes that no file above the repository is a part of the configuration.
func findInParents(s *scope, c interp.Call, name string) (cty.Value, error) {
	view, store := s.run.view, s.run.loader.store
	var missing []string
	for dir := range workspace.Upward(s.dir, view.Top) {
		if dir == s.dir {
			continue
		}
		found := path.Join(dir, name)
		if len(c.Args) == 0 && store.ConfigIn(dir) != "" {
			found = path.Join(dir, store.ConfigIn(dir))
		}
		switch _, err := view.Find(found); {
		case err == nil:
			return cty.StringVal(repo.Absolute(found)), nil
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, found)
		case len(c.Args) < 2 && !errors.Is(err, repo.ErrOutside):
			return s.unread(c, found, err)
		}
	}
	if v, isAssumed := s.assumeIgnored(c, missing...); isAssumed {
		return v, nil
	}
	if len(c.Args) > 1 {
		return c.Args[1], nil
	}
	return cty.NilVal, interp.Refusal{
		Message: "no folder above it in the repository has that file",
		Hint:    RestoreHint,
		Lack:    trace.Lack{Files: missing},
		Unsure:  !view.IsOutermost() || slices.ContainsFunc(missing, view.MayAppear),
	}
}

func abspath(_ *scope, c interp.Call, name string) (cty.Value, error) {
	if !path.IsAbs(name) {
		return c.Unknown("and so on the folder where Terragrunt is started"), nil
	}
	return cty.StringVal(path.Clean(name)), nil
}
