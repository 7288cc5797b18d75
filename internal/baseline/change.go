package baseline

import (
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// change is the names that differ between the commit and the working tree.
// A name may be that of a folder, as for a submodule.
type change struct {
	top   string
	names map[string]bool
	above map[string]bool // the folders that hold one of the names, however deep

	hasSettings   bool // a file that applies to the folders below it is among them, such as a version file
	hasModuleLock bool // a module lock is among them
}

// changeOf indexes the names that differ in the repository at top.
func changeOf(top string, names []string) *change {
	c := &change{top: top, names: map[string]bool{}, above: map[string]bool{}}
	for _, name := range names {
		c.names[name] = true
		for dir := range workspace.Upward(path.Dir(name), top) {
			c.above[dir] = true
		}
		_, governs := filename.SettingsScope(name)
		c.hasSettings = c.hasSettings || governs
		c.hasModuleLock = c.hasModuleLock || path.Base(name) == filename.ModuleLock
	}
	return c
}

// Touches reports whether a file differs, or anything below a folder does.
func (c *change) Touches(name string) bool {
	for holder := range workspace.Upward(name, c.top) {
		if c.names[holder] {
			return true
		}
	}
	return c.above[name]
}

// baseNames returns the last element, without any dots before it, of each changed name and each folder above one.
func (c *change) baseNames() map[string]bool {
	bases := map[string]bool{}
	for _, names := range []map[string]bool{c.names, c.above} {
		for name := range names {
			bases[strings.TrimLeft(path.Base(name), ".")] = true
		}
	}
	return bases
}
