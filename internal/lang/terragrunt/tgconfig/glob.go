package tgconfig

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	maxMatches = 1_000 // that one call of fileset gives
	maxBraces  = 4     // in a pattern, since each pair can double the work of matching it
)

type globKey struct{ dir, pattern string }

// matches are the files that fit a pattern, by their paths from its folder.
type matches struct{ public, private []string }

// glob returns the files that fit a pattern of fileset, up to [maxMatches]. It leaves out links, private
// files and the engines' own folders.
func (v *View) glob(pattern string) (files []string) {
	base, tail := doublestar.SplitPattern(pattern)
	dir, err := v.Probe(base)
	if err != nil {
		return nil
	}
	v.used.listed[dir] = true
	for _, name := range askForNames(v, func(s *Store) []string { return s.glob(dir, tail).private }) {
		v.used.listed[path.Join(dir, name)] = true
	}
	unit := v.Place.Dir
	for _, name := range askForNames(v, func(s *Store) []string { return s.publicMatches(unit, dir, tail) }) {
		files = append(files, path.Join(base, name))
	}
	return files
}

// publicMatches returns the first [maxMatches] files below dir that fit a pattern, as far as a unit may see them.
func (s *Store) publicMatches(unit, dir, pattern string) []string {
	names := s.glob(dir, pattern).public
	isOmitted := func(name string) bool { return s.isOmitted(unit, path.Join(dir, name)) }
	return slices.DeleteFunc(slices.Clone(names[:min(len(names), maxMatches)]), isOmitted)
}

// glob returns the files below dir that fit a pattern.
func (s *Store) glob(dir, pattern string) matches {
	return s.globs.Get(globKey{dir, pattern}, func() (found matches) {
		if strings.Count(pattern, "{") > maxBraces {
			return found
		}
		depth := strings.Count(pattern, "/")
		if strings.Contains(pattern, "**") {
			depth = math.MaxInt
		}
		for _, name := range s.filesBelow(dir, "", depth) {
			switch fits, _ := doublestar.Match(pattern, name); { // a malformed pattern matches nothing
			case fits && s.isPrivate(path.Join(dir, name)):
				found.private = append(found.private, name)
			case fits:
				found.public = append(found.public, name)
			}
		}
		return found
	})
}

// filesBelow returns the regular files in dir/below, and in depth levels of folders under that.
// Their paths are relative to dir.
func (s *Store) filesBelow(dir, below string, depth int) (names []string) {
	listing, _ := s.tree.List(path.Join(dir, below)) // a folder that cannot be listed adds no file
	for _, entry := range listing {
		switch name := path.Join(below, entry.Name); {
		case entry.Type.IsRegular():
			names = append(names, name)
		case entry.Type.IsDir() && depth > 0 && !filename.IsSkipped(entry.Name):
			names = append(names, s.filesBelow(dir, name, depth-1)...)
		}
	}
	return names
}
