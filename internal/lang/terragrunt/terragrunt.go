// Package terragrunt works out what Terragrunt would put in a unit's working directory: the unit's source, its own
// files and its generated files. It also expands a stack into its units. It runs nothing.
//
// Whatever depends on a command, a cloud, another unit's outputs or an environment that was not given is unknown.
// If such a value decides what the unit depends on, the result is a [diag.Gap] that names the expression.
//
// The settings of a unit come from package tgconfig, which evaluates its expressions with package tgeval.
package terragrunt

import (
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Reader parses each file once, however many units include it. It is safe for concurrent use.
type Reader struct {
	tree      *workspace.Tree
	topOf     func(dir string) string
	given     ReaderOptions
	store     *tgconfig.Store
	configs   *tgconfig.Loader
	generated *memoryFiles
	cycles    *cycleFinder
	units     once.Map[string, *Unit]
	stacks    once.Map[string, *Stack]

	commitsStackLocks once.Map[string, bool] // by the top of the repository; see [Unit.LockFolder]
}

// ReaderOptions holds what a reader cannot tell from the files. Its functions are called concurrently.
type ReaderOptions struct {
	Inputs  func(dir string) pipeline.Inputs // what the pipeline gives the unit or stack in dir
	Tracked func(file string) bool           // whether git tracks a file that its patterns ignore
	Private func(file string) bool           // whether no output may quote a file
	Omitted func(dir, file string) bool      // whether the unit in dir is to be read as if a file were not there
	Shared  *Shared                          // with the readers of other versions of the files
}

// NewReader reads units from a tree. topOf gives the top of the repository that holds a folder.
// No expression of a unit reads a file outside its repository.
func NewReader(tree *workspace.Tree, topOf func(dir string) string) *Reader {
	return newReader(tree, topOf, ReaderOptions{
		Inputs:  func(string) pipeline.Inputs { return pipeline.Inputs{} },
		Tracked: func(string) bool { return false },
		Private: func(string) bool { return false },
		Omitted: func(string, string) bool { return false },
		Shared:  new(Shared),
	})
}

// With returns a new reader of the same tree, which takes given into account.
func (r *Reader) With(given ReaderOptions) *Reader { return newReader(r.tree, r.topOf, given) }

func newReader(tree *workspace.Tree, topOf func(dir string) string, given ReaderOptions) *Reader {
	store := tgconfig.NewStore(tree, &given.Shared.files, given.Private, given.Omitted)
	r := &Reader{
		tree:      tree,
		topOf:     topOf,
		given:     given,
		store:     store,
		configs:   tgconfig.NewLoader(store),
		generated: &memoryFiles{tree: tree},
	}
	r.cycles = newCycleFinder(r.dependenciesIn)
	return r
}

// Unit returns the unit in dir, or nil if there is no Terragrunt configuration.
func (r *Reader) Unit(dir string) *Unit {
	return r.units.Get(dir, func() *Unit {
		name := r.store.UnitFileIn(dir)
		if name == "" || r.IsScaffold(dir) {
			return nil
		}
		return r.readUnit(&tgconfig.Place{Dir: dir, Home: dir}, name, r.topOf(dir))
	})
}
