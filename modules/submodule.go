package modules

import (
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// inEmptySubmodule reports whether dir is, or would be in, a git submodule that is not checked out here, but may be in
// CI.
func inEmptySubmodule(t *workspace.Tree, dir string) bool {
	for folder := range workspace.Upward(dir, ".") {
		if listing, err := t.List(folder); err == nil {
			return len(listing) == 0 && isSubmodule(t, folder)
		}
	}
	return false
}

func isSubmodule(t *workspace.Tree, dir string) bool {
	for top := range workspace.Upward(dir, ".") {
		src, _ := t.Read(path.Join(top, filename.GitModules)) // few folders have one
		names := func(match []string) bool { return path.Join(top, match[1]) == dir }
		if slices.ContainsFunc(submodulePath.FindAllStringSubmatch(string(src), -1), names) {
			return true
		}
	}
	return false
}
