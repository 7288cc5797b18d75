package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// role is what a folder turns out to be, once its callers are known.
type role int

const (
	calledModule role = iota // it is audited only as a part of other folders
	library                  // a module that is audited by itself, and needs no lock file
	root
	unit     // a Terragrunt unit
	template // a library that is a generator's input, and is not read
	unbuilt  // it stands for roots that a generator has yet to write
)

// roleOf returns the role of a folder. A role in the config file decides, and without one it guesses.
// A library that something calls is audited as a part of its callers.
func (l *layout) roleOf(dir string, called bool) role {
	f := l.finder.Folder(dir)
	switch {
	case f.standInsOnly:
		return calledModule
	case f.statedRole == pipeline.Root && f.unit != nil:
		return unit
	case f.statedRole == pipeline.Root:
		return root
	case f.project != nil && f.statedRole == "" && !l.isBuilt(f.project):
		return unbuilt
	case f.claimedBy != nil && !called:
		return template
	case f.statedRole == pipeline.Library && f.hasConfig && !called:
		return library
	case f.statedRole == pipeline.Library || f.claimedBy != nil:
		return calledModule
	}
	guess := l.guessRole(f, called)
	if guess != root {
		return guess
	}
	if _, isTemplate := l.finder.generators.placeholderIn(f); isTemplate {
		return unbuilt
	}
	return root
}

// guessRole tells a folder's role from its files, its callers and its place in the repository.
func (l *layout) guessRole(f *Folder, called bool) role {
	dir := f.Dir
	switch {
	case l.uses.templates[dir]:
		return calledModule
	case f.unit != nil && !l.isParent(f):
		return unit
	case l.uses.guessed[dir] && f.hasConfig && !called:
		return library
	case f.Backend && !l.uses.guessed[dir] && !l.isUnitSource(dir):
		return root
	case called && l.isCalledOnlyByExamples(f):
		return root
	case called || !f.hasConfig:
		return calledModule
	case f.unit != nil:
		return library // the engine is not run in a Terragrunt parent, even if a stray lock file lies there
	case f.hasLock:
		return root
	case f.Providers && l.liesAmongRoots(f):
		return root
	}
	return library
}

// liesAmongRoots reports whether a folder's place in the repository is that of a root, and not that of a module, an
// example or a snippet.
func (l *layout) liesAmongRoots(f *Folder) bool {
	return (!onLibraryPath(l.top, f.Dir) || l.hasDeployedSibling(f)) && !l.uses.isAmongSnippets(f.Dir, l.dirs)
}

// isBuilt reports whether a generator's output is at hand with its lock files, so that the real roots are audited in
// the generator's place.
func (l *layout) isBuilt(p *generatorProject) bool {
	return slices.ContainsFunc(l.dirs, func(dir string) bool {
		return workspace.Within(p.output, dir) && l.finder.Folder(dir).hasLock
	})
}

// isUnitSource reports whether some Terragrunt unit has the folder as its source.
// Such a module often has an empty backend block for Terragrunt to fill in, which must not make it a root.
func (l *layout) isUnitSource(dir string) bool {
	return slices.ContainsFunc(l.callers[dir], func(caller string) bool {
		u := l.finder.Folder(caller).unit
		return u != nil && u.Source != nil && slices.Contains(u.Source.Folders, dir)
	})
}

// isParent reports whether a folder's terragrunt.hcl is only there for other units to include.
func (l *layout) isParent(f *Folder) bool {
	bare := !f.hasLock && !f.hasConfig
	deploys := f.unit.Deploys
	if !bare && deploys {
		return false
	}
	isUnitBelow := func(dir string) bool {
		return dir != f.Dir && workspace.Within(f.Dir, dir) && l.finder.Folder(dir).unit != nil
	}
	return l.uses.included[f.Dir] || bare && !deploys && slices.ContainsFunc(l.dirs, isUnitBelow)
}

// isCalledOnlyByExamples reports whether a folder has a committed lock file, and only its examples and tests call it.
// Such a folder is a root, since init is run there too.
func (l *layout) isCalledOnlyByExamples(f *Folder) bool {
	isRealCaller := func(dir string) bool {
		caller := l.finder.Folder(dir)
		return caller.unit != nil || caller.Backend || !passesThrough(workspace.Rel(f.Dir, dir), exampleFolders...)
	}
	return f.hasLock && f.hasConfig && f.unit == nil && !onLibraryPath(l.top, f.Dir) &&
		!slices.ContainsFunc(l.callers[f.Dir], isRealCaller) &&
		!l.finder.Repository(f.Dir).IgnoresLockIn(f.Dir)
}

// hasDeployedSibling reports whether a folder next to f has a lock file and calls the same local modules, or where
// neither calls any, has the same file names. That reveals an environment which is only named like a test, as
// envs/test is beside envs/dev.
func (l *layout) hasDeployedSibling(f *Folder) bool {
	parent := path.Dir(f.Dir)
	if f.Dir == l.top || onLibraryPath(l.top, parent) {
		return false
	}
	fileNames := func(dir string) (names []string) {
		for _, ref := range l.finder.loader.Files().List(dir, filename.Config) {
			names = append(names, ref.Base)
		}
		return names
	}
	listing, _ := l.finder.ws.List(parent)
	return slices.ContainsFunc(listing, func(e workspace.Entry) bool {
		if !e.Type.IsDir() || onLibraryPath(l.top, e.Path) || !l.finder.ws.Has(e.Path, filename.Lock) {
			return false
		}
		sibling := l.finder.Folder(e.Path)
		return sibling.Providers && slices.Equal(text.Distinct(sibling.Calls), text.Distinct(f.Calls)) &&
			(len(f.Calls) > 0 || slices.Equal(fileNames(e.Path), fileNames(f.Dir)))
	})
}

// exampleFolders are the usual names of a folder whose code only shows or tests a module.
var exampleFolders = []string{"example", "examples", "test", "tests", "testdata", "fixtures"}

// onLibraryPath reports whether the way from top to dir passes through a folder that is named for modules or examples.
func onLibraryPath(top, dir string) bool {
	way := workspace.Rel(top, dir)
	return passesThrough(way, "modules") || passesThrough(way, exampleFolders...)
}

// passesThrough reports whether any element of a path is one of some names.
func passesThrough(way string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(way, "/"), func(name string) bool { return slices.Contains(names, name) })
}
