package baseline

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// restoreInput has, for each key of the config file that can lead a root to other code, a function that puts the
// commit's value of that key back into the present inputs.
var restoreInput = map[string]func(now, then pipeline.Inputs) pipeline.Inputs{
	"env": func(now, then pipeline.Inputs) pipeline.Inputs {
		if then.Env == nil && now.Env != nil {
			then.Env = pipeline.Env{} // what was not known is taken to have had its default
		}
		now.Env = then.Env
		return now
	},
	"var_files": func(now, then pipeline.Inputs) pipeline.Inputs {
		now.VarFiles = then.VarFiles
		return now
	},
}

// inputLoosenings returns a loosening for env or var_files if its new value makes some root read other code than the
// earlier value would. A change could hide a broken module in that way. A setting that only closes a gap does not
// count. It fails only if ctx ends.
func inputLoosenings(ctx context.Context, s *sides, roots []*facts.Root) (found []config.Loosening, _ error) {
	for _, key := range slices.Sorted(maps.Keys(restoreInput)) {
		earlier := func(dir string) pipeline.Inputs {
			return restoreInput[key](s.now.Finder.Pipelines.Inputs(dir), s.then.Finder.Pipelines.Inputs(dir))
		}
		paths, err := readingOtherCode(ctx, s.now, roots, earlier)
		if err != nil {
			return nil, err
		}
		if len(paths) > 0 {
			words := fmt.Sprintf("has another %s, which changes what %s reads", key, text.Some(paths, 3))
			found = append(found, s.gate.Loosening(key, words))
		}
	}
	return found, nil
}

// readingOtherCode returns the paths of the roots that would have other calls or requirements with earlier inputs.
// It leaves out a root whose graph has gaps both with those inputs and in the commit.
func readingOtherCode(
	ctx context.Context, now *gather.Gatherer, roots []*facts.Root, earlier func(dir string) pipeline.Inputs,
) (paths []string, _ error) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool {
		return r.Library || r.Before == nil || r.Before.Dir != r.Dir ||
			reflect.DeepEqual(earlier(r.Dir), now.Finder.Pipelines.Inputs(r.Dir))
	})
	if len(roots) == 0 {
		return nil, nil
	}
	overrides := gather.Overrides{Discovery: func(s *discover.Settings) { s.Inputs = earlier }}
	sameFiles := now.Patched(workspace.NewPatch()) // a patched gatherer reuses the lock files that are parsed already
	otherwise, err := sameFiles.With(overrides).Reread(ctx, roots)
	if err != nil {
		return nil, err
	}
	for i, r := range roots {
		wasWhole := otherwise[i].Whole() || r.Before.Whole()
		if wasWhole && !slices.Equal(dependenciesOf(r), dependenciesOf(otherwise[i])) {
			paths = append(paths, r.Path())
		}
	}
	return paths, nil
}

// dependenciesOf lists what a root calls and what it requires, in a form that can be compared.
func dependenciesOf(r *facts.Root) (all []string) {
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			all = append(all, call.Source.Actual().Written()+" "+call.Version.Text)
		}
		for _, required := range m.Providers {
			all = append(all, required.Provider.String()+" "+required.Version.Text)
		}
		for _, required := range m.RequiredVersion {
			all = append(all, required.Text)
		}
	}
	return all
}
