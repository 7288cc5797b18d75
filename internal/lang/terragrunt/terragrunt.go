// Package terragrunt works out what Terragrunt would put in a unit's working directory. It runs nothing.
//
// Whatever depends on a command, the environment, a cloud or another unit's outputs is unknown. If such a value decides
// what the unit depends on, the result is a [Gap] that names the expression.
//
// The settings of a unit come from package tgconfig. Package address parses its source, package holes judges the
// unknown parts of its generated files, and package refusal words the mistakes on which Terragrunt stops.
package terragrunt

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Reader parses each file once, however many units include it. It is safe for concurrent use.
type Reader struct {
	tree    *workspace.Tree
	topOf   func(dir string) string
	store   *repo.Store
	configs *tgconfig.Loader
	writer  *writer
	units   once.Map[string, *Unit]
	stacks  once.Map[string, *Stack]
}

// NewReader reads units from a tree. topOf gives the top of the repository that holds a folder.
// No expression of a unit reads a file outside its repository.
func NewReader(t *workspace.Tree, topOf func(dir string) string) *Reader {
	store := repo.NewStore(t)
	return &Reader{tree: t, topOf: topOf, store: store, configs: tgconfig.NewLoader(t, store), writer: &writer{tree: t}}
}

// Unit returns the unit in dir, or nil if there is no Terragrunt configuration.
func (r *Reader) Unit(dir string) *Unit {
	return r.units.Get(dir, func() *Unit {
		name := r.store.ConfigIn(dir)
		if name == "" || r.isScaffold(dir) {
			return nil
		}
		return r.read(&repo.Place{Dir: dir, Home: dir}, name, r.topOf(dir))
	})
}

// isScaffold recognises a template for terragrunt scaffold. Its terragrunt.hcl is a Go template, and not valid HCL.
func (r *Reader) isScaffold(dir string) bool {
	return r.tree.Has(dir, filename.Scaffold) || strings.Contains("/"+dir+"/", "/"+filename.ScaffoldDir+"/")
}
