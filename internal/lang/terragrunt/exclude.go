package terragrunt

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// exclusionFiles are the files whose lines take units out of run --all, each with what starts such a line.
var exclusionFiles = []struct{ name, prefix string }{{".terragrunt-excludes", ""}, {".terragrunt-filters", "!./"}}

// coversInit reports whether an action of an exclude block stands for init.
func coversInit(action string) bool {
	return action == "all" || action == "all_except_output" || action == "init"
}

// isExcluded reports whether run --all is sure to pass over the unit's init.
func (d decoder) isExcluded() bool {
	if blocks := d.config.Blocks("exclude"); len(blocks) > 0 {
		b := blocks[0]
		if b.Setting("if").Is("true") && slices.ContainsFunc(b.Setting("actions").Texts(), coversInit) {
			return true
		}
	}
	return d.config.Setting("", "skip").Is("true") || d.isExcludedByFile() // releases before 1.0 have skip
}

// isExcludedByFile reports whether a file of exclusions in a folder above the unit names it.
func (d decoder) isExcludedByFile() bool {
	for dir := range workspace.Upward(d.unit.Dir, d.opts.Top) {
		for _, file := range exclusionFiles {
			if !d.view.Has(dir, file.name) {
				continue
			}
			name, _ := d.view.Find(path.Join(dir, file.name)) // one that may not be read excludes nothing
			for line := range strings.Lines(string(syntax.Normalize([]byte(d.view.Text(name))))) {
				pattern, excludes := strings.CutPrefix(strings.TrimSpace(line), file.prefix)
				if excludes && pattern != "" &&
					doublestar.MatchUnvalidated(path.Clean(pattern), workspace.Rel(dir, d.unit.Dir)) {
					return true
				}
			}
		}
	}
	return false
}
