package discover

import (
	"bytes"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// unitUses records what Terragrunt units use other folders for. Such a folder may look like a root, and is none.
type unitUses struct {
	finder    *Finder
	included  folderSet // folders whose terragrunt.hcl a unit includes
	guessed   folderSet // folders that a unit's unknown source may stand for
	templates folderSet // folders that a stack copies units from, or that hold snippets
	snippets  folderSet // folders of snippets: .tf files that a unit's generate block copies
}

func newUnitUses(f *Finder) unitUses {
	return unitUses{
		finder:    f,
		included:  folderSet{},
		guessed:   folderSet{},
		templates: folderSet{},
		snippets:  folderSet{},
	}
}

// addUnit records the folders that one unit includes, reads from, or may take its source from.
func (uses unitUses) addUnit(u *terragrunt.Unit) {
	for _, parent := range u.Parents {
		uses.included[parent] = true
	}
	if u.Source != nil {
		for _, guess := range u.Source.Guesses {
			uses.guessed[guess] = true
		}
	}
	if own := uses.finder.Folder(u.Dir); u.Template && !own.hasLock {
		uses.templates[u.Dir] = true
		for _, called := range own.Calls {
			uses.guessed[called] = uses.guessed[called] || !uses.finder.Folder(called).hasLock
		}
	}
	for _, file := range u.Reads {
		if dir := path.Dir(file); dir != u.Folder() {
			uses.addRead(dir, path.Base(file))
		}
	}
}

// addRead records a file that a unit in another folder reads. A folder of snippets for generate blocks is no root, and
// a terragrunt.hcl that only holds settings for others is no unit.
func (uses unitUses) addRead(dir, name string) {
	switch {
	case filename.IsConfig(name):
		if uses.isSnippet(uses.finder.Folder(dir), name) {
			uses.templates[dir], uses.snippets[dir] = true, true
		}
	case name == filename.Unit:
		if f := uses.finder.Folder(dir); f.unit != nil && !f.unit.Deploys && !f.hasConfig {
			uses.included[dir] = true
		}
	}
}

// isSnippet reports whether a file of code is kept only for units to read. It is not if the units borrow it from a real
// root, which has a lock file, or a backend in another file.
func (uses unitUses) isSnippet(f *Folder, name string) bool {
	if f.Backend && !f.hasLock && f.unit == nil {
		src, _ := uses.finder.ws.Read(path.Join(f.Dir, name)) // the unit has read it before
		return bytes.Contains(src, []byte("backend"))
	}
	return !f.hasLock && f.unit == nil
}

// addStacks records the templates that the stacks and scaffolds among some folders copy. It returns the units that the
// stacks would generate, leaving out those of a stack that is a template itself.
func (uses unitUses) addStacks(scanned []string) (generated []*terragrunt.Unit) {
	reader := uses.finder.units.reader
	copied := folderSet{}
	for _, dir := range scanned {
		if f := uses.finder.Folder(dir); f.hasConfig && !f.hasLock && reader.IsScaffold(dir) {
			uses.templates[dir] = true
		}
		if stack := reader.Stack(dir); stack != nil {
			for _, template := range stack.Templates {
				uses.templates[template], copied[template] = true, true
			}
		}
	}
	for _, dir := range scanned {
		if stack := reader.Stack(dir); stack != nil && !copied[dir] {
			generated = append(generated, stack.Units...)
		}
	}
	return generated
}

// isAmongSnippets reports whether a folder lies beside folders of snippets, with no unit or lock file below their
// common parent. It is then likely to be a snippet too, although no unit reads it.
func (uses unitUses) isAmongSnippets(dir string, codeDirs []string) bool {
	parent := path.Dir(dir)
	isDeployed := func(other string) bool {
		f := uses.finder.Folder(other)
		return workspace.Within(parent, other) && (f.unit != nil || f.hasLock)
	}
	for snippet := range uses.snippets {
		if path.Dir(snippet) == parent {
			return !slices.ContainsFunc(codeDirs, isDeployed)
		}
	}
	return false
}
