package config

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/globindex"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// IgnoreIndex finds the ignores that are about a place, without asking each of them. It names an ignore by the order in
// which it was added, from 0. Its zero value is empty.
type IgnoreIndex struct {
	all      []*Ignore
	blocks   globindex.Index[int]
	byLine   map[diag.Span][]int // the comments, under each line that they are about
	byFolder map[string][]int    // the same, under the folder of their file
}

// Add adds an ignore.
func (x *IgnoreIndex) Add(i *Ignore) {
	place := len(x.all)
	x.all = append(x.all, i)
	switch {
	case i.IsComment():
		x.addComment(i, place)
	case len(i.paths.globs) == 0:
		x.blocks.Add("**", place)
	}
	for _, g := range i.paths.globs {
		x.blocks.Add(string(g), place)
		if folder, isFile := g.folder(); isFile {
			x.blocks.Add(string(folder), place)
		}
	}
}

func (x *IgnoreIndex) addComment(i *Ignore, place int) {
	if x.byLine == nil {
		x.byLine, x.byFolder = map[diag.Span][]int{}, map[string][]int{}
	}
	for line := i.first; line <= i.last; line++ {
		at := diag.Span{Filename: i.Pos.Filename, Line: line}
		x.byLine[at] = append(x.byLine[at], place)
	}
	home := path.Dir(i.Pos.Filename)
	x.byFolder[home] = append(x.byFolder[home], place)
}

// Covering returns the ignores that cover a site, in order.
func (x *IgnoreIndex) Covering(s Site) []int {
	places := x.blocks.Candidates(s.Root)
	for _, pos := range s.Lines {
		places = append(places, x.blocks.Candidates(pos.Filename)...)
	}
	for _, pos := range slices.Concat(s.Lines, s.Calls) {
		places = append(places, x.byLine[diag.Span{Filename: pos.Filename, Line: pos.Line}]...)
	}
	slices.Sort(places)
	return slices.DeleteFunc(slices.Compact(places), func(place int) bool { return !x.all[place].Covers(s) })
}

// About returns the ignores that may be about something in one of some folders: the blocks for a folder or a file in
// it, and the comments in it or above it.
func (x *IgnoreIndex) About(dirs []string) map[int]bool {
	found, seen := map[int]bool{}, map[string]bool{}
	for _, dir := range dirs {
		for _, place := range x.blocks.Candidates(dir) {
			if x.all[place].mayCoverIn(dir) {
				found[place] = true
			}
		}
		for above := range workspace.Upward(dir, ".") {
			if seen[above] {
				break
			}
			seen[above] = true
			for _, place := range x.byFolder[above] {
				found[place] = true
			}
		}
	}
	return found
}
