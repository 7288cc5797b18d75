package setup

import (
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// rootPattern is the folders that one root block is for.
type rootPattern struct {
	dir       string // from the top of the repository
	recursive bool   // it is for the roots below that folder too
	first     int    // the index of the first root that it matches
}

// patternsFor returns patterns for the roots whose value is not zero, given the folder and the value of every root.
// A folder gets a single pattern where all the roots in it have the same value.
func patternsFor[V comparable](top string, dirs []string, values []V) (patterns []rootPattern) {
	valuesIn := map[string]map[V]bool{}
	rootsIn := map[string]int{}
	for i, root := range dirs {
		for dir := range workspace.Upward(root, top) {
			if valuesIn[dir] == nil {
				valuesIn[dir] = map[V]bool{}
			}
			valuesIn[dir][values[i]] = true
			rootsIn[dir]++
		}
	}
	var zero V
	for i, root := range dirs {
		widest := root
		for dir := path.Dir(root); dir != top && len(valuesIn[dir]) == 1; dir = path.Dir(dir) {
			if rootsIn[dir] > rootsIn[widest] {
				widest = dir
			}
		}
		p := rootPattern{workspace.Rel(top, widest), rootsIn[widest] > 1 && len(valuesIn[widest]) == 1, i}
		covers := func(other rootPattern) bool { return other.recursive && workspace.Within(other.dir, p.dir) }
		if values[i] != zero && !slices.ContainsFunc(patterns, covers) {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// label returns the pattern as the quoted label of its block.
func (p rootPattern) label() string {
	pattern := globEscapes.Replace(p.dir)
	if p.recursive {
		pattern = path.Join(pattern, "**")
	}
	return quote(pattern)
}
