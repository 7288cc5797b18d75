package gather

import (
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// asItsEngineSees makes an ordinary root of a Terraform Stack that also has a module's code, if OpenTofu is run there.
// OpenTofu has no Stacks, so it reads that code and passes over the components.
func (g *Gatherer) asItsEngineSees(e discover.Entry) discover.Entry {
	if e.Kind != facts.Stack || len(g.loader.Files().List(e.Dir, filename.Config)) == 0 {
		return e
	}
	plain := e
	plain.Kind = facts.Kind{}
	if g.detector.Shown(g.clues(plain, g.flags.Engine)) == lockfile.OpenTofu {
		return plain
	}
	return e
}
