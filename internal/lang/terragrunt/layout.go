package terragrunt

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Layout is a unit's working directory, as far as the engine reads it there and in tests/.
type Layout struct {
	Outcome
	Files  map[string]string // from each name to the file that holds its content
	Values *Doubt            // why the variables files are not all known, or nil

	own    map[string]bool   // the files that are not the module's
	drafts map[string]*draft // by file
}

// Module says what is known of the module that a unit's files are laid over.
type Module struct {
	Dir    string // "" if it is not at hand
	Cached bool   // Dir is the working directory of an earlier run, with that run's files in it
}

// Lay copies the unit's files over the module's, and then generates.
func (u *Unit) Lay(m Module) *Layout {
	l := &Layout{Files: map[string]string{}, own: map[string]bool{}, drafts: map[string]*draft{}}
	l.add(u.own)
	if m.Dir != "" {
		top := u.Source.Top // what is downloaded is not filtered
		maps.Copy(l.Files, u.filesIn(m.Dir, func(name string) bool {
			return top == "" || u.copying.takes(workspace.Rel(top, path.Join(m.Dir, name)))
		}))
	} else if u.Source != nil {
		l.Sight = max(l.Sight, Partial)
	}
	if m.Cached {
		maps.DeleteFunc(l.Files, func(name, _ string) bool { return name == lockfile.Name || u.isLeftOver(m.Dir, name) })
	}
	for name, file := range u.filesIn(u.Home, u.copying.takes) {
		l.Files[name], l.own[file] = file, true
	}
	for _, d := range u.drafts {
		u.generate(l, d, m)
	}
	if l.Sight == Whole && !slices.ContainsFunc(sortedKeys(l.Files), filename.IsConfig) {
		l.hide(Partial, Gap{syntax.Start(u.place.actual(u.file)), "the unit has no .tf or .tofu file, of its own or from a source"})
	}
	return l
}

func (u *Unit) filesIn(dir string, takes func(name string) bool) map[string]string {
	files := map[string]string{}
	if dir == "" {
		return files
	}
	for _, folder := range []string{".", filename.TestDir} {
		resolved, _ := u.reader.tree.Real(path.Join(dir, folder))
		listing, _ := u.reader.tree.List(resolved) // few have tests
		for _, entry := range listing {
			if name := path.Join(folder, entry.Name); resolved != "" && !entry.Type.IsDir() && filename.ReadByEngine(name) && takes(name) {
				files[name] = u.reader.tree.RealEntry(entry)
			}
		}
	}
	return files
}

func (u *Unit) generate(l *Layout, d *draft, m Module) {
	existing, exists := l.Files[d.name]
	replaces := d.ifExists == overwrite || d.ifExists == overwriteOwn && u.isSigned(existing)
	switch {
	case exists && d.ifExists == skip:
		return
	case exists && m.Cached && d.unsigned && !l.own[existing]: // this very block may have written it
	case exists && !replaces:
		l.refuse(d.clash())
		return
	case d.ifExists == skip && u.Source != nil && m.Dir == "":
		return // the module may have such a file
	}
	delete(l.Files, d.name)
	if l.add(d.outcome); filename.Of(d.name).Kind == filename.Values && d.doubt != nil {
		l.Values = d.doubt
	}
	if d.file != "" {
		l.Files[d.name], l.own[d.file] = d.file, true
	}
	if d.lines != nil {
		l.drafts[d.file] = d
	}
}

// clash is the fault of a draft that meets a file which it may not touch.
func (d *draft) clash() syntax.Problem {
	verb, hint := "replace", `give it another path, or set if_exists = "overwrite"`
	if d.removes {
		verb, hint = "remove", `set if_disabled to "skip" or "remove"`
	}
	return syntax.Problem{Pos: d.pos, Message: fmt.Sprintf("%s would %s %s, which Terragrunt did not generate", d.what, verb, d.name), Hint: hint}
}

func (u *Unit) isSigned(file string) bool {
	src, _ := u.reader.tree.Read(file) // one that cannot be read is reported where it is parsed
	return IsSigned(src)
}

// IsSigned reports whether a file says that Terragrunt has generated it.
func IsSigned(src []byte) bool {
	first, _, _ := bytes.Cut(src, []byte("\n"))
	return bytes.HasSuffix(bytes.TrimSpace(first), []byte(Signature))
}

// Owns reports whether a file is the unit's own, or generated, and so no part of its source.
func (l *Layout) Owns(file string) bool { return l.own[file] }

// Origin turns a position in a generated file into the one where that line was written.
func (l *Layout) Origin(pos syntax.Span) syntax.Span {
	if d := l.drafts[pos.Filename]; d != nil {
		return d.origin(pos)
	}
	return pos
}

// Generates reports whether Terragrunt writes configuration into a folder, which is named from the working directory.
func (u *Unit) Generates(folder string) bool {
	return slices.ContainsFunc(u.drafts, func(d *draft) bool { return path.Dir(d.name) == folder && filename.IsConfig(d.name) })
}

// Lock returns the lock file that the engine would find over a module, or "".
// Unless sure, there may be one that cannot be seen.
func (u *Unit) Lock(m Module) (name string, sure bool) {
	l := u.Lay(m)
	if name = l.Files[lockfile.Name]; name != "" {
		return name, true
	}
	generated := slices.ContainsFunc(u.drafts, func(d *draft) bool { return d.name == lockfile.Name })
	unseen := u.Source != nil && m.Dir == "" || m.Cached && u.reader.tree.Has(m.Dir, lockfile.Name)
	return "", !generated && !unseen && !u.copying.hooked && l.Sight < Blind
}

// copying says which files Terragrunt copies from a folder on this machine.
type copying struct {
	include, exclude []string
	hooked           bool // a hook may copy more
}

func (u *Unit) readCopying(s *scope) {
	patterns := func(name string) (all []string) {
		for _, list := range s.each("terraform", name) {
			if all = append(all, list.texts()...); list.doubt() != nil {
				u.own.hide(Blind, list.doubt().hides(name))
			}
		}
		return all
	}
	u.copying.include, u.copying.exclude = patterns("include_in_copy"), patterns("exclude_from_copy")
}

func (c copying) takes(name string) bool {
	matches := func(pattern string) bool {
		pattern = path.Clean(pattern)
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	}
	if slices.ContainsFunc(c.exclude, matches) {
		return false
	}
	base := path.Base(name)
	return !strings.HasPrefix(base, ".") || base == lockfile.Name || slices.ContainsFunc(c.include, matches)
}
