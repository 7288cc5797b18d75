package terragrunt

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// copying says which files Terragrunt copies from a folder on this machine.
type copying struct{ include, exclude []string }

func readCopying(c *tgconfig.Config) (_ copying, o Outcome) {
	patterns := func(name string) (all []string) {
		for _, list := range c.Each("terraform", name) {
			all = append(all, list.Texts()...)
			if list.Doubt() != nil {
				o.hide(Blind, gapIn(name, list.Doubt()))
			}
		}
		return all
	}
	include, exclude := patterns("include_in_copy"), patterns("exclude_from_copy")
	return copying{include, exclude}, o
}

func (c copying) takes(name string) bool {
	matches := func(pattern string) bool {
		pattern = path.Clean(pattern)
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	}
	if slices.ContainsFunc(c.exclude, matches) {
		return false
	}
	base := path.Base(name)
	return !strings.HasPrefix(base, ".") || base == filename.Lock || slices.ContainsFunc(c.include, matches)
}

// filesIn returns the files in a folder and in its tests folder that the engine reads and that takes accepts.
// The result maps each name, relative to dir, to the real file.
func filesIn(tree *workspace.Tree, dir string, takes func(name string) bool) map[string]string {
	files := map[string]string{}
	if dir == "" {
		return files
	}
	for _, folder := range []string{".", filename.TestDir} {
		resolved, _ := tree.Real(path.Join(dir, folder))
		listing, _ := tree.List(resolved) // most modules have no tests folder
		for _, entry := range listing {
			if name := path.Join(folder, entry.Name); resolved != "" && !entry.Type.IsDir() &&
				filename.ReadByEngine(name) && takes(name) {
				files[name] = tree.RealEntry(entry)
			}
		}
	}
	return files
}
