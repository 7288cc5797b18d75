package baseline

import (
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// This file holds a change to what the pipeline gives a root against the base, so that no new setting steers round a
// break.

// covers reports whether the change brings a stand-in that would take the place of a committed file.
func (b *Base) covers(dir, name, standIn string) bool {
	if b.gate.Then.For(dir).StandIns[name] != "" || b.gate.Then.For(b.origin(dir)).StandIns[name] != "" {
		return false
	}
	file := path.Join(dir, name)
	target, err := b.now.Workspace.Real(file)
	return err == nil && target != standIn && !b.unheld.Repository(dir).Ignores(file)
}

// withoutCoverings takes such stand-ins out of the settings, so that the change is judged by the committed files.
func (b *Base) withoutCoverings(inputs func(dir string) pipeline.Inputs) func(dir string) pipeline.Inputs {
	return func(dir string) pipeline.Inputs {
		in := inputs(dir)
		if len(in.StandIns) == 0 {
			return in
		}
		in.StandIns = maps.Clone(in.StandIns)
		maps.DeleteFunc(in.StandIns, func(name, standIn string) bool { return b.covers(dir, name, standIn) })
		if len(in.StandIns) == 0 {
			in.StandIns = nil // an empty map would say that a unit's hooks add no file
		}
		return in
	}
}

// coverings returns a loosening for each name of a committed file that a new stand-in has.
func (b *Base) coverings(roots []*facts.Root) (found []config.Loosening) {
	covered := map[string][]string{}
	for _, r := range roots {
		for name, standIn := range b.gate.Now.For(r.Dir).StandIns {
			if !r.Library && b.covers(r.Dir, name, standIn) {
				covered[name] = append(covered[name], r.Path())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(covered)) {
		words := fmt.Sprintf("has a stand-in for %s, which is committed in %s", name, text.Some(covered[name], 3))
		found = append(found, b.gate.Loosening("generated", words))
	}
	return found
}

// steering returns a loosening where a new env or var_files leads roots to other code than the earlier setting would.
// A setting that only closes a gap is none. It fails only if ctx ends.
func (b *Base) steering(ctx context.Context, roots []*facts.Root) (found []config.Loosening, _ error) {
	for _, key := range []string{"env", "var_files"} {
		earlier := func(dir string) pipeline.Inputs {
			in, was := b.now.Finder.Inputs(dir), b.then.Finder.Inputs(dir)
			switch {
			case key == "var_files":
				in.VarFiles = was.VarFiles
			case was.Env == nil && in.Env != nil:
				in.Env = pipeline.Env{} // what was not known is taken to have had its default
			default:
				in.Env = was.Env
			}
			return in
		}
		steered, err := b.steered(ctx, roots, earlier)
		if err != nil {
			return nil, err
		}
		if len(steered) > 0 {
			words := fmt.Sprintf("has another %s, which changes what %s reads", key, text.Some(steered, 3))
			found = append(found, b.gate.Loosening(key, words))
		}
	}
	return found, nil
}

// steered returns the paths of the roots that would read other code, all of it in sight, with earlier inputs.
func (b *Base) steered(
	ctx context.Context, roots []*facts.Root, earlier func(dir string) pipeline.Inputs,
) (paths []string, _ error) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(r *facts.Root) bool {
		return r.Library || r.Before == nil || r.Before.Dir != r.Dir ||
			reflect.DeepEqual(earlier(r.Dir), b.now.Finder.Inputs(r.Dir))
	})
	if len(roots) == 0 {
		return nil, nil
	}
	g := b.now.Patched(workspace.NewPatch())
	g.Steer(func(guide *discover.Settings) { guide.Inputs = earlier })
	otherwise, err := g.Reread(ctx, roots)
	if err != nil {
		return nil, err
	}
	for i, r := range roots {
		if (otherwise[i].Whole() || r.Before.Whole()) && !slices.Equal(codeOf(r), codeOf(otherwise[i])) {
			paths = append(paths, r.Path())
		}
	}
	return paths, nil
}

// codeOf lists what a root calls and what it requires, in a form that can be compared.
func codeOf(r *facts.Root) (code []string) {
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			code = append(code, call.Source.Actual().Written()+" "+call.Version.Text)
		}
		for _, need := range m.Providers {
			code = append(code, need.Provider.String()+" "+need.Version.Text)
		}
		for _, required := range m.RequiredVersion {
			code = append(code, required.Text)
		}
	}
	return code
}
