// Package tgconfig works out the settings of a Terragrunt configuration, with its locals, includes and functions.
//
// A setting is evaluated only when it is asked for. Whatever depends on a command, a cloud, another unit's outputs
// or an environment that was not given is unknown.
package tgconfig

import (
	"github.com/hashicorp/hcl/v2"

	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Loader holds the work that all units share. It is safe for concurrent use.
type Loader struct {
	tree    *workspace.Tree
	store   *repo.Store
	decoder interp.Decoder
	imports once.Map[importKey, *imported] // only those that are the same for every unit

	mistakes  once.Map[*tgfile.File, *diag.Diagnostic]
	blockUses once.Map[*tgfile.File, []hcl.Traversal]
}

// NewLoader returns a loader for the configurations in a tree, whose files it takes from store.
func NewLoader(tree *workspace.Tree, store *repo.Store) *Loader {
	return &Loader{tree: tree, store: store}
}

// Evaluation is the work on one unit or stack, within one budget. It is not safe for concurrent use.
type Evaluation struct {
	loader  *Loader
	view    *repo.View
	meter   *interp.Meter
	imports map[string]*imported // by file; an entry is nil while that file is being evaluated

	env     pipeline.Env
	envKey  string
	inside  *Evaluation // see [Evaluation.insider]
	seesAll bool        // this is an insider

	assumesIgnored bool // see [Evaluation.AssumeIgnoredFiles]
}

// Begin starts an evaluation that can read only the repository at top, and in which get_env sees env.
func (l *Loader) Begin(top string, env pipeline.Env) *Evaluation {
	return &Evaluation{
		loader: l, view: l.store.View(top, nil), meter: interp.NewMeter(&l.decoder), env: env, envKey: keyOf(env),
	}
}

// Unit opens the configuration called name at a place, with its includes. The result is nil only if the file was not
// found. With any other error, such as a [*tgfile.SyntaxError], the result holds what could be made out.
func (e *Evaluation) Unit(place *repo.Place, name string) (*Config, error) {
	s, err := e.open(place, name)
	if s == nil {
		return nil, err
	}
	s.includes = readIncludes(s)
	c := merge(s)
	c.autoinclude(place)
	return c, err
}

// Stack returns the stack file at a place, with its blocks.
// The blocks that an earlier call has returned must not be evaluated afterwards, because the evaluation has left their
// place.
func (e *Evaluation) Stack(place *repo.Place) (*tgfile.File, []Block, error) {
	s, err := e.open(place, filename.UnitStack)
	if err != nil {
		return nil, nil, err
	}
	return s.file, blocksIn(s, s.file.Blocks), nil
}

func (e *Evaluation) open(place *repo.Place, name string) (*scope, error) {
	e.view.Place, e.imports, e.inside = place, map[string]*imported{}, nil
	file, err := e.view.Config(path.Join(place.Dir, name))
	if file == nil {
		return nil, err
	}
	return newScope(e, file, place.Dir, place.Dir), err
}

// View returns the repository as it is seen from the place that was opened last.
func (e *Evaluation) View() *repo.View { return e.view }

// Reads returns the files and folders that have been used so far, sorted.
func (e *Evaluation) Reads() []string { return sortedKeys(e.view.Used.Reads) }

// Listed returns the folders that fileset has listed so far, and the private files among its results, sorted.
func (e *Evaluation) Listed() []string { return sortedKeys(e.view.Used.Listed) }

// Absent returns the names that have been looked for in vain, sorted.
func (e *Evaluation) Absent() []string { return sortedKeys(e.view.Used.Absent) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
