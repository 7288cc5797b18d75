// Package gitignore reads .gitignore files without git, so that an unpacked archive is treated as a clone is.
package gitignore

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/globindex"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Pattern is one line of an ignore file.
type Pattern struct {
	Text string
	Pos  diag.Span

	glob     string
	anchored bool // it is matched against the whole path from its folder, and not just the last name
	dirOnly  bool
	negated  bool
}

// Matcher applies the ignore files from one folder down. It is safe for concurrent use.
type Matcher struct {
	tree     *workspace.Tree
	top      string
	user     User
	patterns once.Map[string, *globindex.Index[*Pattern]] // by folder
}

// New returns a matcher that knows nothing of the folders above top.
func New(t *workspace.Tree, top string) *Matcher { return &Matcher{tree: t, top: top} }

// User is what one user's git adds to the repository's own patterns.
type User struct {
	File       string // of patterns that are weaker than all others, or ""
	IgnoreCase bool
}

// For returns a matcher that also obeys a user's settings.
func (m *Matcher) For(user User) *Matcher { return &Matcher{tree: m.tree, top: m.top, user: user} }

// Covers reports whether a pattern ignores a file, or a folder above it.
func (m *Matcher) Covers(file string) bool {
	for name := range workspace.Upward(file, m.top) {
		if m.Match(name, name != file) != nil {
			return true
		}
	}
	return false
}

// Match returns the pattern that ignores name itself, or nil. Whether its folder is ignored is not looked at.
func (m *Matcher) Match(name string, isDir bool) *Pattern {
	if name == m.top || !workspace.Within(m.top, name) {
		return nil
	}
	for dir := range workspace.Upward(path.Dir(name), m.top) {
		patterns := m.patterns.Get(dir, func() *globindex.Index[*Pattern] { return m.index(m.patternsIn(dir)) })
		for _, p := range slices.Backward(patterns.Candidates(m.fold(name))) {
			switch {
			case !m.matches(*p, dir, name, isDir):
			case p.negated:
				return nil
			default:
				return p
			}
		}
	}
	return nil
}

// matches reports whether a pattern from the ignore files of dir matches a name.
func (m *Matcher) matches(p Pattern, dir, name string, isDir bool) bool {
	subject := path.Base(name)
	if p.anchored {
		subject = workspace.Rel(dir, name)
	}
	return (isDir || !p.dirOnly) && doublestar.MatchUnvalidated(m.fold(p.glob), m.fold(subject))
}

// fold returns a name or a glob in the letter case in which it is compared.
func (m *Matcher) fold(s string) string {
	if m.user.IgnoreCase {
		return strings.ToLower(s)
	}
	return s
}

// index returns nil for no patterns, as most folders have none.
func (m *Matcher) index(patterns []Pattern) *globindex.Index[*Pattern] {
	if len(patterns) == 0 {
		return nil
	}
	index := new(globindex.Index[*Pattern])
	for i, p := range patterns {
		index.Add(m.fold(p.glob), &patterns[i])
	}
	return index
}

// patternsIn returns the patterns that apply from dir down, the weakest first.
func (m *Matcher) patternsIn(dir string) []Pattern {
	var patterns []Pattern
	if dir == m.top && m.user.File != "" {
		patterns = m.parse(m.user.File)
	}
	if m.tree.Has(dir, filename.GitDir) {
		patterns = append(patterns, m.parse(path.Join(m.commonDir(dir), "info", "exclude"))...)
	}
	if !m.tree.Has(dir, filename.GitIgnore) {
		return patterns
	}
	name := path.Join(dir, filename.GitIgnore)
	if target, _ := m.tree.ReadLink(name); target != "" {
		return patterns // git does not follow such a link, which could lead to any file
	}
	return append(patterns, m.parse(name)...)
}

// commonDir returns git's own folder for the working tree at top. In a submodule or a linked work tree, .git is a
// file that names that folder.
func (m *Matcher) commonDir(top string) string {
	dir := path.Join(top, filename.GitDir)
	if m.tree.IsDir(dir) {
		return dir
	}
	pointer, _ := m.tree.Read(dir)
	dir = workspace.Join(top, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
	common, _ := m.tree.Read(path.Join(dir, "commondir")) // a submodule has none
	return workspace.Join(dir, strings.TrimSpace(string(common)))
}

func (m *Matcher) parse(name string) []Pattern {
	src, _ := m.tree.Read(name) // git, too, goes on without a file that it cannot read
	var patterns []Pattern
	for i, line := range strings.Split(string(syntax.TrimBOM(src)), "\n") {
		if p, ok := parseLine(strings.TrimSuffix(line, "\r")); ok {
			p.Pos = diag.WholeLine(name, i+1, p.Text)
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// escapeBraces is needed because braces are plain text to git, and alternatives to the glob library.
var escapeBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// parseLine reads a line as gitignore(5) describes. It reports false for a blank line, a comment or a bad pattern.
func parseLine(line string) (Pattern, bool) {
	text := strings.TrimRight(line, " ")
	if strings.HasSuffix(text, `\`) && text != line {
		text += " "
	}
	p := Pattern{Text: text}
	glob := text
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.dirOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // git then matches what is inside the folder, and not the folder itself
	}
	p.glob = escapeBraces.Replace(strings.TrimPrefix(glob, "/"))
	return p, p.glob != "" && !strings.HasPrefix(text, "#") && doublestar.ValidatePattern(p.glob)
}
