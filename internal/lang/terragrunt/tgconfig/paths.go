package tgconfig

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// originalDir implements get_original_terragrunt_dir, which names the unit even in a file that the unit reads.
func originalDir(s *scope) string {
	s.evaluation.view.used.unitSpecific = true
	return Absolute(s.evaluation.view.Place.Dir)
}

// ofInclude makes a function such as path_relative_to_include. format computes its result from the folders of the
// included file and of the unit. If there are several includes, the call's argument is the label of one.
func ofInclude(format func(parent, unit string) string) function {
	return withStringArgument("", func(s *scope, _ tgeval.Call, label string) (cty.Value, error) {
		switch {
		case s.included:
			return cty.StringVal(format(s.fileDir, s.dir)), nil
		case len(s.includes) == 0:
			return cty.StringVal(format(s.dir, s.dir)), nil
		}
		for _, i := range s.includes {
			switch {
			case len(s.includes) > 1 && i.label != label:
			case i.scope == nil:
				return tgeval.Unknown(i.reason), nil
			default:
				return cty.StringVal(format(i.scope.fileDir, s.dir)), nil
			}
		}
		return cty.NilVal, errors.New("it must name one of the includes")
	})
}

// findInParents implements find_in_parent_folders. It stops at the top of the repository, although Terragrunt searches
// further. If the call has a fallback, this assumes that no file above the repository is a part of the configuration.
func findInParents(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	view := s.evaluation.view
	var missing []string
	for dir := range workspace.Upward(s.dir, view.Top) {
		if dir == s.dir {
			continue
		}
		found := path.Join(dir, name)
		if len(c.Args) == 0 && view.UnitFileIn(dir) != "" {
			found = path.Join(dir, view.UnitFileIn(dir))
		}
		switch _, err := view.Find(found); {
		case err == nil:
			return cty.StringVal(Absolute(found)), nil
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, found)
		case len(c.Args) < 2 && !errors.Is(err, errOutside):
			return s.readFailed(c, found, err)
		}
	}
	if v, isAssumed := s.assumeIgnoredExists(c, missing...); isAssumed {
		return v, nil
	}
	if len(c.Args) > 1 {
		return c.Args[1], nil
	}
	callErr := tgeval.CallError{
		Message:   "no folder above it in the repository has that file",
		Hint:      RestoreHint,
		Missing:   tgeval.Missing{Files: missing},
		Uncertain: !view.isOutermost() || slices.ContainsFunc(missing, view.GitIgnores),
	}
	if misspelt, found := view.misspelt(callErr.Message, missing...); found {
		misspelt.Uncertain = callErr.Uncertain
		callErr = misspelt
	}
	return cty.NilVal, callErr
}

// abspath implements abspath. A relative path is unknown, since it depends on where Terragrunt is started.
func abspath(_ *scope, c tgeval.Call, name string) (cty.Value, error) {
	if !path.IsAbs(name) {
		return c.Unknown("and so on the folder where Terragrunt is started"), nil
	}
	return cty.StringVal(path.Clean(name)), nil
}
