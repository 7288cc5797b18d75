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
	if g.Head.setsRoles() || g.Base.setsRoles() {
		found = append(found, g.loosenedRoles(dirs())...)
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
		alone := patterns{g.Head.dir, []glob{pattern}}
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
			pos = cmp.Or(pos, g.placeOfRole(dir))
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

func (c *Config) setsRoles() bool {
	setsRole := func(b rootBlock) bool { return b.settings.Role != "" }
	return c.defaults.Role != "" || slices.ContainsFunc(c.roots, setsRole)
}

// placeOfRole returns the root block that gives a folder its role, or else the top-level key.
func (g Gate) placeOfRole(dir string) diag.Span {
	for _, block := range slices.Backward(g.Head.roots) {
		if block.settings.Role != "" && block.pattern.matches(g.Head.dir, dir) {
			block.pos.Filename = g.Head.File
			return block.pos
		}
	}
	return g.place("role")
}

// place returns where the new file has a top-level key or block, or else the start of the file.
func (g Gate) place(key string) diag.Span {
	if pos, found := g.Head.places[key]; found {
		return pos
	}
	return diag.Start(cmp.Or(g.Head.File, g.Base.File))
}
