// Package terragrunt works out what Terragrunt would put in a unit's working directory. It runs nothing.
//
// Whatever depends on a command, a cloud, another unit's outputs or an environment that was not given is unknown.
// If such a value decides what the unit depends on, the result is a [Gap] that names the expression.
//
// The settings of a unit come from package tgconfig. Package address parses its source, package holes judges the
// unknown parts of its generated files, package mistakes finds what a file alone shows to be wrong, and package refusal
// words the other mistakes on which Terragrunt stops.
package terragrunt

import (
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Reader parses each file once, however many units include it. It is safe for concurrent use.
type Reader struct {
	tree    *workspace.Tree
	topOf   func(dir string) string
	given   Given
	store   *repo.Store
	configs *tgconfig.Loader
	writer  *writer
	units   once.Map[string, *Unit]
	stacks  once.Map[string, *Stack]

	keepsStackLocks once.Map[string, bool] // by the top of the repository
}

// Given is what a reader is told beside the files. Its functions are called concurrently.
type Given struct {
	Inputs  func(dir string) pipeline.Inputs // what the pipeline gives the unit or stack in dir
	Tracked func(file string) bool           // whether git tracks a file that its patterns ignore
	Private func(file string) bool           // whether no output may quote a file
	Omitted func(dir, file string) bool      // whether the unit in dir is to do without a file that is there
}

// NewReader reads units from a tree. topOf gives the top of the repository that holds a folder.
// No expression of a unit reads a file outside its repository.
func NewReader(t *workspace.Tree, topOf func(dir string) string) *Reader {
	store := repo.NewStore(t)
	nothing := Given{Inputs: func(string) pipeline.Inputs {
		return pipeline.Inputs{}
	}, Tracked: func(string) bool { return false }}
	return &Reader{
		tree:    t,
		topOf:   topOf,
		given:   nothing,
		store:   store,
		configs: tgconfig.NewLoader(t, store),
		writer:  &writer{tree: t},
	}
}

// With returns the reader, which from now on takes given into account. It must not have been used yet.
func (r *Reader) With(given Given) *Reader {
	r.given, r.store.Private, r.store.Omitted = given, given.Private, given.Omitted
	return r
}

// Unit returns the unit in dir, or nil if there is no Terragrunt configuration.
func (r *Reader) Unit(dir string) *Unit {
	return r.units.Get(dir, func() *Unit {
		name := r.store.ConfigIn(dir)
		if name == "" || r.IsScaffold(dir) {
			return nil
		}
		return r.read(&repo.Place{Dir: dir, Home: dir}, name, r.topOf(dir))
	})
}
