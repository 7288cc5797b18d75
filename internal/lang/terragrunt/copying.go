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

// copyFilter holds the patterns of include_in_copy and exclude_from_copy, which say what Terragrunt copies
// from a folder on this machine.
type copyFilter struct{ include, exclude []string }

// readCopyFilter gathers the patterns from all the files of a configuration. An unknown one may exclude any file.
func readCopyFilter(c *tgconfig.Config) (_ copyFilter, o Outcome) {
	patterns := func(name string) (all []string) {
		for _, list := range c.AllSettings("terraform", name) {
			all = append(all, list.Texts()...)
			if list.Reason() != nil {
				o.addUnknown(MayReplace, name, list.Reason())
			}
		}
		return all
	}
	include, exclude := patterns("include_in_copy"), patterns("exclude_from_copy")
	return copyFilter{include, exclude}, o
}

// copies reports whether Terragrunt copies a file. It leaves out hidden files, apart from the lock
// file, unless they are included.
func (c copyFilter) copies(name string) bool {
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

// engineFilesIn returns the files in a folder and in its tests folder that the engine reads and that keep accepts. The
// result maps each name, relative to dir, to the real file.
func engineFilesIn(tree *workspace.Tree, dir string, keep func(name string) bool) map[string]string {
	files := map[string]string{}
	if dir == "" {
		return files
	}
	for _, folder := range []string{".", filename.TestDir} {
		resolved, _ := tree.Real(path.Join(dir, folder))
		listing, _ := tree.List(resolved) // most modules have no tests folder
		for _, entry := range listing {
			name := path.Join(folder, entry.Name)
			if resolved != "" && !entry.Type.IsDir() && filename.ReadByEngine(name) && keep(name) {
				files[name] = tree.RealEntry(entry)
			}
		}
	}
	return files
}
