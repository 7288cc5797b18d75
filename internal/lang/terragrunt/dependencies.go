package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// dependency is a dependency block whose outputs are read.
type dependency struct {
	dir   string // of the other unit
	title string // of the block
	pos   diag.Span
}

// decodeDependencies records the units whose outputs are read, and an error for each dependency that leads to no unit.
func (d decoder) decodeDependencies() {
	var errs []diag.Diagnostic
	blocks, count := d.config.Blocks("dependency"), map[string]int{}
	for _, b := range blocks {
		count[b.Label]++
	}
	for _, b := range blocks {
		enabled, skips, target := b.Setting("enabled"), b.Setting("skip_outputs"), b.Setting("config_path")
		isRead := (!enabled.IsSet() || enabled.Is("true")) && (!skips.IsSet() || skips.Is("false"))
		// Of two blocks with one label, either may switch the dependency off.
		if written, known := target.Text(); known && isRead && count[b.Label] == 1 {
			errs = append(errs, d.addDependency(b, target.Pos, written)...)
		}
	}
	for _, b := range d.config.Blocks("dependencies") {
		paths := b.Setting("paths")
		for _, written := range paths.Texts() {
			errs = append(errs, d.addDependency(b, paths.Pos, written)...)
		}
	}
	d.unit.outcome.addErrors(errs...)
}

// addDependency checks one path of a dependency or dependencies block, and returns its error if it has one.
// Only the first kind reads outputs.
func (d decoder) addDependency(b tgconfig.Block, pos diag.Span, written string) []diag.Diagnostic {
	u, top := d.unit, d.view.Top
	dir, readsOutputs := workspace.Join(u.Dir, written), b.Kind == "dependency"
	switch {
	case d.isGone(dir, readsOutputs):
		return []diag.Diagnostic{d.view.WithSpelling(diag.Diagnostic{
			Pos:     pos,
			Message: fmt.Sprintf("%s leads to %s, where there is no unit", b.Title(), workspace.Rel(top, dir)),
			Hint:    "correct the path, or remove the dependency",
		}, dir)}
	case readsOutputs && d.place.Stack == nil && workspace.Within(top, dir):
		u.dependencies = append(u.dependencies, dependency{dir: dir, title: b.Title(), pos: pos})
	}
	return nil
}

// isGone reports whether a folder is missing, and neither a stack nor the pipeline is likely to make it.
// With mustBeUnit, a folder that is left without a unit's file counts as missing.
func (d decoder) isGone(dir string, mustBeUnit bool) bool {
	target, err := d.view.Probe(dir)
	isMissing := errors.Is(err, fs.ErrNotExist) || mustBeUnit && err == nil && isSurelyNoUnit(d.view.Entries(target))
	if !isMissing || d.place.Stack != nil || strings.Contains(dir, filename.StackDir) {
		return false
	}
	for above := range workspace.Upward(dir, d.view.Top) {
		if d.view.Has(above, filename.UnitStack) {
			return false
		}
	}
	return !d.view.GitIgnores(path.Join(dir, filename.Unit))
}

// isSurelyNoUnit reports whether a folder with these names has files, and no HCL file among them, since TG_CONFIG may
// name any of those. An empty folder may be a submodule that is not checked out.
func isSurelyNoUnit(names []string) bool {
	mayConfigure := func(name string) bool { return strings.Contains(name, ".hcl") && name != filename.Lock }
	return len(names) > 0 && !slices.ContainsFunc(names, mayConfigure)
}

// dependencyCycles returns an error for each dependency that leads back to the unit.
// It reads other units, so it cannot be a part of reading this one.
func (u *Unit) dependencyCycles() (errs []diag.Diagnostic) {
	for _, d := range u.dependencies {
		if u.file.reader.cycles.joins(u.Dir, d.dir) {
			errs = append(errs, diag.Diagnostic{
				Pos:     d.pos,
				Message: d.title + " leads back to this unit, through the dependencies of other units",
				Hint:    "remove one dependency of the circle",
			})
		}
	}
	return errs
}

// dependenciesIn returns the folders whose outputs the unit in dir reads.
func (r *Reader) dependenciesIn(dir string) (dirs []string) {
	// The reader knows a stack's unit only once it has read that stack.
	if strings.Contains(dir, filename.StackDir) || r.store.UnitFileIn(dir) == "" {
		return nil
	}
	if u := r.Unit(dir); u != nil {
		for _, d := range u.dependencies {
			dirs = append(dirs, d.dir)
		}
	}
	return dirs
}
