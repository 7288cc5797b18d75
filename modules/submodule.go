package modules

import (
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`)

// inEmptySubmodule reports whether dir is, or would be in, a git submodule that this clone lacks and CI's may have.
func (l *Loader) inEmptySubmodule(dir string) bool {
	for folder := range workspace.Upward(dir, ".") {
		if listing, err := l.tree.List(folder); err == nil {
			return len(listing) == 0 && l.isSubmodule(folder)
		}
	}
	return false
}

func (l *Loader) isSubmodule(dir string) bool {
	for top := range workspace.Upward(dir, ".") {
		src, _ := l.tree.Read(path.Join(top, ".gitmodules")) // few folders have one
		names := func(match []string) bool { return path.Join(top, match[1]) == dir }
		if slices.ContainsFunc(submodulePath.FindAllStringSubmatch(string(src), -1), names) {
			return true
		}
	}
	return false
}
