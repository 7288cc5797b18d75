package terragrunt

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// dependency is a unit whose outputs another one reads.
type dependency struct {
	dir, title string
	pos        diag.Span
}

// readDependencies notes the units whose outputs are read, and a fault for each dependency on a folder that is not
// there.
func (u *Unit) readDependencies(c *tgconfig.Config, view *repo.View) {
	check := func(b tgconfig.Block, at diag.Span, written string) {
		d, hasOutputs := dependency{
			workspace.Join(view.Place.Dir, written), b.Body().Title(), at,
		}, b.Body().Kind == "dependency"
		if u.reader.isGone(view, d.dir, hasOutputs) {
			u.own.object(refusal.MissingDependency(at, d.title, workspace.Rel(view.Top, d.dir)))
		} else if hasOutputs && view.Place.Stack == nil && workspace.Within(view.Top, d.dir) {
			u.dependencies = append(u.dependencies, d)
		}
	}
	blocks, count := c.Blocks("dependency"), map[string]int{}
	for _, b := range blocks {
		count[b.Label]++
	}
	for _, b := range blocks {
		enabled, skips, target := b.Setting("enabled"), b.Setting("skip_outputs"), b.Setting("config_path")
		isRead := (!enabled.IsSet() || enabled.Is("true")) && (!skips.IsSet() || skips.Is("false"))
		// Of two blocks, either may be switched off.
		if written, known := target.Text(); known && isRead && count[b.Label] == 1 {
			check(b, target.Pos, written)
		}
	}
	for _, b := range c.Blocks("dependencies") {
		paths := b.Setting("paths")
		for _, written := range paths.Texts() {
			check(b, paths.Pos, written)
		}
	}
}

// circles returns a fault for each dependency that leads back to the unit. It reads other units, so it cannot be a part
// of reading this one.
func (u *Unit) circles() (faults []diag.Diagnostic) {
	seen := map[string]bool{}
	var leadsBack func(d dependency) bool
	leadsBack = func(d dependency) bool {
		if d.dir == u.Dir || seen[d.dir] {
			return d.dir == u.Dir
		}
		seen[d.dir] = true
		// The reader knows a stack's unit only once it has read that stack.
		if strings.Contains(d.dir, filename.StackDir) || u.reader.store.ConfigIn(d.dir) == "" {
			return false
		}
		other := u.reader.Unit(d.dir)
		return other != nil && slices.ContainsFunc(other.dependencies, leadsBack)
	}
	for _, d := range u.dependencies {
		if leadsBack(d) {
			faults = append(faults, refusal.CircularDependency(d.pos, d.title))
		}
	}
	return faults
}

// isGone reports whether a folder is missing, and neither a stack nor the pipeline is likely to make it.
// With asUnit, a folder that is left without a unit's file counts as missing.
func (r *Reader) isGone(view *repo.View, dir string, asUnit bool) bool {
	target, err := view.Probe(dir)
	emptied := asUnit && err == nil && r.holdsNoUnit(target)
	if !emptied && !errors.Is(err, fs.ErrNotExist) || view.Place.Stack != nil ||
		strings.Contains(dir, filename.StackDir) {
		return false
	}
	for above := range workspace.Upward(dir, view.Top) {
		if r.tree.Has(above, filename.UnitStack) {
			return false
		}
	}
	return !view.MayAppear(path.Join(dir, filename.Unit))
}

// holdsNoUnit is false for a file, for the empty folder of a submodule, and beside any HCL file, since TG_CONFIG may
// name that one.
func (r *Reader) holdsNoUnit(dir string) bool {
	listing, _ := r.tree.List(dir)
	mayConfigure := func(e workspace.Entry) bool { return strings.Contains(e.Name, ".hcl") && e.Name != filename.Lock }
	return len(listing) > 0 && !slices.ContainsFunc(listing, mayConfigure)
}
