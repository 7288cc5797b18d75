package terragrunt

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Layout is a unit's working directory, as far as the engine reads it there and in tests/.
type Layout struct {
	Outcome
	Files         map[string]string // maps each name to the file that holds its content
	UnknownValues *tgeval.Reason    // why the variables files are not all known, or nil

	tree      *workspace.Tree
	unit      *Unit
	module    Module
	own       map[string]bool           // the files that do not come from the source
	generated map[string]*generatedFile // by the file that holds the text
}

// Module says what is known of the module that a unit's files are laid over.
type Module struct {
	Dir    string // "" if the module is not at hand
	Cached bool   // Dir is the working directory of an earlier run, with that run's files in it
}

// LayOut copies the unit's files over those of its source, m, and then adds the generated files.
func (u *Unit) LayOut(m Module) *Layout {
	l := &Layout{
		tree:      u.file.reader.tree,
		unit:      u,
		module:    m,
		own:       map[string]bool{},
		generated: map[string]*generatedFile{},
	}
	l.Files = l.sourceFiles()
	l.merge(u.outcome)
	l.addErrors(u.dependencyCycles()...)
	if l.lacksSource() {
		l.Uncertainty = max(l.Uncertainty, MayAdd)
	}
	if u.committedLock != "" { // a stack copies its template over the folder, so the template's lock replaces this one
		l.addOwn(filename.Lock, u.committedLock)
	}
	for name, file := range engineFilesIn(l.tree, u.Home, u.copyFilter.copies) {
		l.addOwn(name, file)
	}
	for _, g := range u.generated {
		if g.ifExists != skip || !l.lacksSource() { // a module that is not at hand may have a file of this name
			l.generate(g)
		}
	}
	if l.Uncertainty == Certain {
		l.checkPreconditions()
	}
	return l
}

// lacksSource reports whether the unit has a source whose files are not at hand.
func (l *Layout) lacksSource() bool { return l.unit.Source != nil && l.module.Dir == "" }

// sourceFiles returns the files that Terragrunt takes from the source. It filters a local source, but not a download.
func (l *Layout) sourceFiles() map[string]string {
	u, dir := l.unit, l.module.Dir
	files := engineFilesIn(l.tree, dir, func(name string) bool {
		return u.Source.Top == "" || u.copyFilter.copies(workspace.Rel(u.Source.Top, path.Join(dir, name)))
	})
	if l.module.Cached {
		maps.DeleteFunc(files, func(name, _ string) bool {
			return name == filename.Lock || isLeftOver(l.tree, dir, name)
		})
	}
	return files
}

// addOwn puts a file that is no part of the source into the layout, under a name.
func (l *Layout) addOwn(name, file string) { l.Files[name], l.own[file] = file, true }

// generate writes or removes a generated file, as far as its if_exists allows.
func (l *Layout) generate(g *generatedFile) {
	existing, exists := l.Files[g.name]
	switch {
	case !exists && g.optional, exists && g.ifExists == skip:
		return
	case exists && !l.mayReplace(g, existing):
		l.reject(g.conflictError())
		return
	}
	delete(l.Files, g.name)
	l.merge(g.outcome)
	if g.reason != nil && g.isVariablesFile() {
		l.UnknownValues = g.reason
	}
	file := l.fileOf(g)
	if file != "" {
		l.addOwn(g.name, file)
	}
	if g.origins != nil {
		l.generated[file] = g
	}
}

// fileOf returns the file that holds the text of a generated one, or "".
func (l *Layout) fileOf(g *generatedFile) string { return l.unit.file.reader.generated.fileOf(g) }

// mayReplace reports whether Terragrunt lets a generated file replace one that is there.
func (l *Layout) mayReplace(g *generatedFile, existing string) bool {
	if l.module.Cached && g.unsigned && !l.own[existing] {
		return true // this same block may have written the file in the earlier run
	}
	return g.ifExists == overwrite || g.ifExists == overwriteGenerated && hasSignature(l.tree, existing)
}

// Owns reports whether a file is the unit's own, or generated, and so no part of its source.
func (l *Layout) Owns(file string) bool { return l.own[file] }

// GeneratesInto reports whether Terragrunt writes code into a folder, given relative to the working directory.
func (l *Layout) GeneratesInto(folder string) bool {
	return slices.ContainsFunc(l.unit.generated, func(g *generatedFile) bool {
		return path.Dir(g.name) == folder && filename.IsConfig(g.name)
	})
}

// Lock returns the lock file that the engine would find, or "" if none is seen.
// If sure is false, there may be a lock file that lockaudit cannot see.
func (l *Layout) Lock() (name string, sure bool) {
	if name := l.Files[filename.Lock]; name != "" {
		return name, true
	}
	mayComeWithSource := l.lacksSource() || l.module.Cached && l.tree.Has(l.module.Dir, filename.Lock)
	mayBeWritten := l.unit.generated.has(filename.Lock) || l.unit.hooksMayAdd
	return "", !mayComeWithSource && !mayBeWritten && l.Uncertainty < MayReplace
}

// Lock is [Layout.Lock] for the unit laid out over m.
func (u *Unit) Lock(m Module) (name string, sure bool) { return u.LayOut(m).Lock() }
