package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Loosening is one way in which a config file lets more through than an earlier one did.
type Loosening struct {
	Setting string // such as exclude
	Words   string
	Pos     diag.Span
}

// Gate compares the config file with the one from before the change under review. Where they differ in what they
// silence, the stricter one counts, so that a change cannot silence what it breaks.
type Gate struct {
	Head, Base *Config
	Defaults   map[string]report.Severity // of every rule
}

// Excludes reports whether both files exclude a folder.
func (g Gate) Excludes(dir string) bool { return g.Head.Excludes(dir) && g.Base.Excludes(dir) }

// Role returns the role of a folder, unless the change has made it a library: then its earlier role counts. origin
// gives the name that the folder had before the change.
func (g Gate) Role(dir string, origin func(dir string) string) pipeline.Role {
	now := g.Head.For(dir).Role
	if now != pipeline.Library || g.Base.For(dir).Role == pipeline.Library {
		return now
	}
	return g.Base.For(origin(dir)).Role
}

// Lockfile returns the lock mode of a folder, which is writable only if it was so before the change too. origin gives
// the name that the folder had then.
func (g Gate) Lockfile(dir string, origin func(dir string) string) lockfile.Mode {
	now := g.Head.For(dir).Lockfile
	if now != lockfile.Writable {
		return now
	}
	return g.Base.For(origin(dir)).Lockfile
}

// Severities returns the severities that the new file sets, with the earlier one for each rule that it lowers.
func (g Gate) Severities() map[string]report.Severity {
	severities := map[string]report.Severity{}
	maps.Copy(severities, g.Head.Severities)
	for _, rule := range g.loweredRules() {
		severities[rule] = g.Base.Severities[rule]
		if severities[rule] == "" {
			delete(severities, rule)
		}
	}
	return severities
}

func (g Gate) severity(c *Config, rule string) report.Severity {
	return cmp.Or(c.Severities[rule], g.Defaults[rule])
}

// loweredRules returns the rules whose severity the change lowers, in order of name.
func (g Gate) loweredRules() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.Defaults)), func(rule string) bool {
		return g.severity(g.Head, rule).Compare(g.severity(g.Base, rule)) >= 0
	})
}

// Loosenings lists what the change has loosened. dirs gives the folders that hold code, and is called only where
// patterns cannot tell.
func (g Gate) Loosenings(dirs func() []string) []Loosening {
	found := g.loosenedExcludes(dirs)
	for _, rule := range g.loweredRules() {
		words := fmt.Sprintf("lowers %s from %s to %s", rule, g.severity(g.Base, rule), g.severity(g.Head, rule))
		found = append(found, Loosening{"severity", words, g.place("rule " + rule)})
	}
	for _, l := range g.Head.Policy.Loosenings(&g.Base.Policy) {
		found = append(found, Loosening{l.Block, l.Words, cmp.Or(l.Pos, g.place(l.Block))})
	}
	if g.Head.sets(hasRole) || g.Base.sets(hasRole) {
		found = append(found, g.loosenedRoles(dirs())...)
	}
	if g.Head.sets(isWritable) {
		found = append(found, g.loosenedLockModes(dirs)...)
	}
	return found
}

// Loosening returns a loosening that the caller has found by other means, placed at the key of its setting.
func (g Gate) Loosening(setting, words string) Loosening {
	return Loosening{setting, words, g.place(setting)}
}

// loosenedExcludes returns the exclude patterns that hide something which the earlier file did not.
func (g Gate) loosenedExcludes(dirs func() []string) (found []Loosening) {
	for _, pattern := range g.Head.exclude.globs {
		if g.Head.dir == g.Base.dir && slices.Contains(g.Base.exclude.globs, pattern) {
			continue
		}
		alone := patterns{dir: g.Head.dir}
		alone.add(pattern)
		newlyExcluded := func(dir string) bool { return alone.cover(dir) && !g.Base.Excludes(dir) }
		// The pattern is taken for a path too, since one that matches no folder yet may hide a later one.
		if !g.Base.Excludes(path.Join(g.Head.dir, string(pattern))) || slices.ContainsFunc(dirs(), newlyExcluded) {
			found = append(found, Loosening{"exclude", fmt.Sprintf("excludes %q", pattern), g.place("exclude")})
		}
	}
	return found
}

// loosenedRoles returns a loosening for the folders that have become libraries, and one for those that are no
// longer named as roots.
func (g Gate) loosenedRoles(dirs []string) (found []Loosening) {
	var libraries, formerRoots []string
	var pos diag.Span
	for _, dir := range dirs {
		switch now, then := g.Head.For(dir).Role, g.Base.For(dir).Role; {
		case now == pipeline.Library && then != pipeline.Library:
			libraries = append(libraries, workspace.Rel(g.Head.dir, dir))
			pos = cmp.Or(pos, g.placeFor(dir, "role", hasRole))
		case now == "" && then == pipeline.Root:
			formerRoots = append(formerRoots, workspace.Rel(g.Base.dir, dir))
		}
	}
	if libraries != nil {
		found = append(found, Loosening{"role", "gives the role library to " + text.Some(libraries, 3), pos})
	}
	if formerRoots != nil {
		found = append(found, Loosening{"role", "takes the role root from " + text.Some(formerRoots, 3), g.place("")})
	}
	return found
}

// loosenedLockModes returns a loosening if the lock file has become writable, at the top level or for some folders.
func (g Gate) loosenedLockModes(dirs func() []string) []Loosening {
	const words = "lets init write the lock files"
	if isWritable(g.Head.defaults) && !isWritable(g.Base.defaults) {
		return []Loosening{g.Loosening("lockfile", words)}
	}
	var folders []string
	var pos diag.Span
	for _, dir := range dirs() {
		if isWritable(g.Head.For(dir)) && !isWritable(g.Base.For(dir)) {
			folders = append(folders, workspace.Rel(g.Head.dir, dir))
			pos = cmp.Or(pos, g.placeFor(dir, "lockfile", isWritable))
		}
	}
	if folders == nil {
		return nil
	}
	return []Loosening{{"lockfile", words + " of " + text.Some(folders, 3), pos}}
}

func hasRole(s Settings) bool    { return s.Role != "" }
func isWritable(s Settings) bool { return s.Lockfile == lockfile.Writable }

// sets reports whether the top level or some root block has a setting.
func (c *Config) sets(has func(Settings) bool) bool {
	return has(c.defaults) || slices.ContainsFunc(c.roots, func(b rootBlock) bool { return has(b.settings) })
}

// placeFor returns the root block that gives a folder a setting, or else the top-level key.
func (g Gate) placeFor(dir, key string, has func(Settings) bool) diag.Span {
	for _, block := range slices.Backward(g.Head.roots) {
		if has(block.settings) && block.pattern.matches(g.Head.dir, dir) {
			block.pos.Filename = g.Head.File
			return block.pos
		}
	}
	return g.place(key)
}

// place returns where the new file has a top-level key or block, or else the start of the file.
func (g Gate) place(key string) diag.Span {
	if pos, found := g.Head.places[key]; found {
		return pos
	}
	return diag.Start(cmp.Or(g.Head.File, g.Base.File))
}
