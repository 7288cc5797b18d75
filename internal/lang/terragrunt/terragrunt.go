// Package terragrunt works out what Terragrunt would put in a unit's working directory. It runs nothing.
//
// Whatever depends on a command, the environment, a cloud or another unit's outputs is unknown. Where that decides
// what the unit depends on, the result is a [Gap] that names the expression.
package terragrunt

import (
	"path"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const valuesName = "terragrunt.values.hcl"

// Reader parses each file once, however many units include it. It is safe for concurrent use.
type Reader struct {
	tree    *workspace.Tree
	topOf   func(dir string) string
	configs once.Map[string, *config]
	texts   once.ErrMap[string, *dataFile]
	drafts  once.Map[draftKey, string] // where each generated file is mounted
	units   once.Map[string, *Unit]
	shared  sync.Map                        // each *imported that is the same for all units
	decoded once.ErrMap[[2]string, weighed] // by function and text
	stacks  once.Map[string, *Stack]
}

// NewReader reads units from a tree. topOf gives the top of the repository that holds a folder.
// No expression of a unit reads a file outside its repository.
func NewReader(t *workspace.Tree, topOf func(dir string) string) *Reader {
	return &Reader{tree: t, topOf: topOf}
}

// Unit returns the unit in dir, or nil if there is no Terragrunt configuration.
func (r *Reader) Unit(dir string) *Unit {
	return r.units.Get(dir, func() *Unit {
		name := r.configIn(dir)
		if name == "" || r.isScaffold(dir) {
			return nil
		}
		return r.read(&placement{dir: dir, home: dir}, name, r.topOf(dir))
	})
}

// isScaffold recognises what terragrunt scaffold makes units from, which is a Go template and no HCL.
func (r *Reader) isScaffold(dir string) bool {
	return r.tree.Has(dir, "boilerplate.yml") || strings.Contains("/"+dir+"/", "/.boilerplate/")
}

// configIn returns the name of a folder's configuration, or "". Terragrunt prefers JSON.
func (r *Reader) configIn(dir string) string {
	for _, name := range []string{filename.Unit + ".json", filename.Unit} {
		if r.tree.Has(dir, name) && !r.tree.IsDir(path.Join(dir, name)) {
			return name
		}
	}
	return ""
}

// Doubt is an expression whose value is not known here.
type Doubt struct {
	What string // the expression, and unless that is plain, why
	Pos  syntax.Span
}

// Gap is a part of a unit that could not be seen.
type Gap struct {
	Pos    syntax.Span
	Reason string
}

// hides returns the gap that a doubt leaves in something.
func (d *Doubt) hides(what string) Gap { return Gap{d.Pos, what + " depends on " + d.What} }
