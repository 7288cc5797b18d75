package workspace

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

var submodulePath = lazyregexp.New(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// InEmptySubmodule reports whether dir is, or would be, in a git submodule that is not checked out.
func (t *Tree) InEmptySubmodule(dir string) bool {
	for folder := range Upward(dir, ".") {
		if listing, err := t.List(folder); err == nil {
			return len(listing) == 0 && t.isSubmodule(folder)
		}
	}
	return false
}

// isSubmodule reports whether a .gitmodules file in or above dir names that folder.
func (t *Tree) isSubmodule(dir string) bool {
	for top := range Upward(dir, ".") {
		src, _ := t.Read(path.Join(top, filename.GitModules)) // few folders have one
		names := func(match []string) bool { return path.Join(top, match[1]) == dir }
		if slices.ContainsFunc(submodulePath.FindAllStringSubmatch(string(src), -1), names) {
			return true
		}
	}
	return false
}
