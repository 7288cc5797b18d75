package address

import (
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Guess interprets a source in which each * is an unknown part.
// If the unknown parts are all in the query and the rest parses, Guess returns the address.
// Otherwise it returns a glob for the folders of the repository that the source may stand for.
func Guess(pattern string, from Context) (a Address, glob string) {
	base, _, _ := strings.Cut(pattern, "?")
	if parsed, err := Parse(pattern, from); err == nil && !strings.Contains(base, "*") {
		return parsed, ""
	}
	if below, startsUnknown := strings.CutPrefix(base, "*/"); startsUnknown {
		return a, path.Join(from.Top, below)
	}
	if strings.HasPrefix(base, ".") || strings.HasPrefix(base, "/") {
		return a, workspace.Join(from.Dir, base)
	}
	_, subdir := source.CutSubdir(base)
	return a, path.Join(from.Top, subdir)
}
