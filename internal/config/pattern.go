package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/plumbing/globindex"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// glob is a valid pattern, relative to the config file.
type glob string

// parseGlob takes the spellings that people bring from .gitignore and from shells: /a, ./a and a/.
func parseGlob(written string) (glob, error) {
	pattern := path.Clean(strings.TrimLeft(written, "/"))
	if written == "" || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a pattern such as envs/* or legacy/**", written)
	}
	return glob(pattern), nil
}

// matches reports whether the pattern, starting at dir, matches name.
func (g glob) matches(dir, name string) bool {
	return doublestar.MatchUnvalidated(string(g), workspace.Rel(dir, name))
}

// folder returns the pattern without its last element, and whether that has an ending, as the name of a file does.
func (g glob) folder() (_ glob, isFile bool) {
	return glob(path.Dir(string(g))), path.Ext(string(g)) != ""
}

// matchInAnyCase returns the path from dir of the first name that the pattern would match but for letter case, or "".
func (g glob) matchInAnyCase(dir string, names []string) string {
	for _, name := range names {
		relative := workspace.Rel(dir, name)
		if doublestar.MatchUnvalidated(strings.ToLower(string(g)), strings.ToLower(relative)) {
			return relative
		}
	}
	return ""
}

// patterns are globs that start at one folder.
type patterns struct {
	dir   string
	globs []glob
	index globindex.Index[glob]
}

func (p *patterns) read(attr *hcl.Attribute) error {
	words, err := readList(attr)
	for _, written := range words {
		pattern, err := parseGlob(written)
		if err != nil {
			return err
		}
		p.add(pattern)
	}
	return err
}

func (p *patterns) add(g glob) {
	p.globs = append(p.globs, g)
	p.index.Add(string(g), g)
}

// cover reports whether a pattern matches name, or a folder above it. The pattern "." matches the config file's own
// folder, and nothing in it.
func (p patterns) cover(name string) bool {
	candidates := p.index.Candidates(name)
	if len(candidates) == 0 {
		return false
	}
	for folder := range workspace.Upward(name, p.dir) {
		matches := func(g glob) bool { return g.matches(p.dir, folder) }
		if (folder == name || folder != p.dir) && slices.ContainsFunc(candidates, matches) {
			return true
		}
	}
	return false
}
