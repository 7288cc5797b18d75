package terragrunt

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Layout is a unit's working directory, as far as the engine reads it there and in tests/.
type Layout struct {
	Outcome
	Files  map[string]string // maps each name to the file that holds its content
	Values *Unknown          // why the variables files are not all known, or nil

	reader *Reader
	own    map[string]bool   // the files that do not come from the source
	drafts map[string]*draft // by the file that holds the draft's text
}

// Module says what is known of the module that a unit's files are laid over.
type Module struct {
	Dir    string // "" if the module is not at hand
	Cached bool   // Dir is the working directory of an earlier run, with that run's files in it
}

// Lay copies the unit's files over the module's, and then adds the generated files.
func (u *Unit) Lay(m Module) *Layout {
	l := &Layout{Files: u.moduleFiles(m), reader: u.reader, own: map[string]bool{}, drafts: map[string]*draft{}}
	l.add(u.own)
	l.object(u.circles()...)
	if u.lacks(m) {
		l.Visibility = max(l.Visibility, Partial)
	}
	if u.keptLock != "" { // a stack copies its template over the folder, so the template's lock replaces this one
		l.Files[filename.Lock], l.own[u.keptLock] = u.keptLock, true
	}
	for name, file := range filesIn(u.reader.tree, u.Home, u.copying.takes) {
		l.Files[name], l.own[file] = file, true
	}
	for _, d := range u.drafts {
		if d.ifExists != skip || !u.lacks(m) { // a module that is not at hand may have a file of this name
			l.generate(d, m.Cached)
		}
	}
	if l.Visibility == Whole {
		u.checkDemands(l, m)
	}
	return l
}

// lacks reports whether the unit has a source whose files are not at hand.
func (u *Unit) lacks(m Module) bool { return u.Source != nil && m.Dir == "" }

// moduleFiles returns the files that Terragrunt takes from the source. It filters a local source, but not a download.
func (u *Unit) moduleFiles(m Module) map[string]string {
	files := filesIn(u.reader.tree, m.Dir, func(name string) bool {
		return u.Source.Top == "" || u.copying.takes(workspace.Rel(u.Source.Top, path.Join(m.Dir, name)))
	})
	if m.Cached {
		maps.DeleteFunc(files, func(name, _ string) bool {
			return name == filename.Lock || isLeftOver(u.reader.tree, m.Dir, name)
		})
	}
	return files
}

// generate adds a draft to the layout, as far as its if_exists allows. cached is [Module.Cached].
func (l *Layout) generate(d *draft, cached bool) {
	existing, exists := l.Files[d.name]
	switch {
	case d.optional && !exists:
		return
	case !exists:
	case d.ifExists == skip:
		return
	case cached && d.unsigned && !l.own[existing]: // this same block may have written the file in the earlier run
	case d.ifExists == overwrite || d.ifExists == overwriteOwn && hasSignature(l.reader.tree, existing):
	default:
		l.refuse(d.clash())
		return
	}
	delete(l.Files, d.name)
	l.add(d.outcome)
	if filename.Of(d.name).Kind == filename.Values && d.doubt != nil {
		l.Values = doubtOf(d.doubt)
	}
	if d.file != "" {
		l.Files[d.name], l.own[d.file] = d.file, true
	}
	if d.lines != nil {
		l.drafts[d.file] = d
	}
}

func (l *Layout) hasConfig() bool {
	for name := range l.Files {
		if filename.IsConfig(name) {
			return true
		}
	}
	return false
}

// Owns reports whether a file is the unit's own, or generated, and so no part of its source.
func (l *Layout) Owns(file string) bool { return l.own[file] }

// Generates reports whether Terragrunt writes configuration into a folder, whose name is relative to the working
// directory.
func (u *Unit) Generates(folder string) bool {
	return slices.ContainsFunc(u.drafts, func(d *draft) bool {
		return path.Dir(d.name) == folder && filename.IsConfig(d.name)
	})
}

func (u *Unit) hasDraft(name string) bool {
	return slices.ContainsFunc(u.drafts, func(d *draft) bool { return d.name == name })
}

// Lock returns the lock file that the engine would find once the unit is laid over a module, or "" if none is seen.
// If sure is false, there may be a lock file that lockaudit cannot see.
func (u *Unit) Lock(m Module) (name string, sure bool) {
	l := u.Lay(m)
	name = l.Files[filename.Lock]
	if name != "" {
		return name, true
	}
	unseen := u.lacks(m) || m.Cached && u.reader.tree.Has(m.Dir, filename.Lock)
	return "", !u.hasDraft(filename.Lock) && !unseen && !u.hooked && l.Visibility < Blind
}
