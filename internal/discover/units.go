package discover

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// newUnitReader returns a reader that knows what the user has said of each unit.
func (f *Finder) newUnitReader() *terragrunt.Reader {
	tracked := func(file string) bool { return f.Repository(file).Tracks(file) }
	return terragrunt.NewReader(f.ws.Tree, f.ws.Top).With(terragrunt.Given{
		Inputs: f.guide.Inputs, Tracked: tracked, Private: f.IsPrivate, Omitted: f.omits,
	})
}

// Unit returns the Terragrunt unit in a folder, or nil.
func (f *Finder) Unit(dir string) *terragrunt.Unit { return f.unitAt(dir) }

func (f *Finder) unitAt(dir string) *terragrunt.Unit {
	if !f.ws.Has(dir, filename.Unit) || strings.Contains(dir, filename.StackDir) {
		f.generatedAround(dir) // the reader knows a stack's units only once it has read that stack
	}
	return f.units.Unit(dir)
}

// generatedAround returns the units of the stacks above a name.
func (f *Finder) generatedAround(name string) (units []*terragrunt.Unit) {
	above, _, _ := strings.Cut(name, filename.StackDir)
	for dir := range workspace.Upward(path.Dir(above), ".") {
		if stack := f.units.Stack(dir); stack != nil {
			units = append(units, stack.Units...)
		}
	}
	return units
}

// generatedBelow returns the units that a stack puts at or below a name, whether or not they have been generated.
func (f *Finder) generatedBelow(name string) (entries []Entry) {
	_, err := f.ws.List(name)
	if !errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, filename.StackDir) &&
		(f.unitAt(name) == nil || f.unitAt(name).StackDir() == "") {
		return nil
	}
	for _, u := range f.generatedAround(name) {
		if workspace.Within(name, u.Dir) {
			entries = append(entries, f.Folder(u.Dir).as(unit))
		}
	}
	return entries
}

// addUnit counts the folders that a unit is copied from among those that it calls.
func (f *Folder) addUnit(u *terragrunt.Unit) {
	f.unit, f.Calls, f.Computed = u, append(f.Calls, u.Folder()), f.Computed || u.CallsModules
	if u.Source != nil {
		f.Calls = append(f.Calls, u.Source.Folders...)
	}
}

// asRoot returns the folder as a root of whichever kind its files make it.
func (f *Folder) asRoot() Entry {
	if f.unit != nil {
		return f.as(unit)
	}
	return f.as(root)
}

// localLock returns the lock file that a unit has, generates, or takes from a source on this machine, or "".
func localLock(u *terragrunt.Unit) string {
	var source terragrunt.Module
	if u.Source != nil {
		source.Dir = u.Source.Dir
	}
	name, _ := u.Lock(source)
	return name
}

// standsAlone reports false for a unit whose paths lead nowhere, as those of a stack's template do until it is copied.
func standsAlone(u *terragrunt.Unit) bool {
	return !u.IsBlind() && (u.Source == nil || u.Source.Dir == "" || u.Source.Folders != nil)
}

func (l *layout) addUnit(u *terragrunt.Unit) {
	for _, parent := range u.Parents {
		l.included[parent] = true
	}
	if u.Source != nil {
		for _, guess := range u.Source.Guesses {
			l.guessed[guess] = true
		}
	}
	if u.Template && !l.finder.Folder(u.Dir).locked {
		l.templates[u.Dir] = true
		for _, called := range l.finder.Folder(u.Dir).Calls {
			l.guessed[called] = l.guessed[called] || !l.finder.Folder(called).locked
		}
	}
	for _, file := range u.Reads {
		if dir := path.Dir(file); dir != u.Folder() {
			l.addRead(dir, path.Base(file))
		}
	}
}

// addRead takes note of a file that a unit in another folder reads.
// A folder of snippets for generate blocks is no root, and a terragrunt.hcl that only holds settings for others is no
// unit.
func (l *layout) addRead(dir, name string) {
	switch {
	case filename.IsConfig(name):
		if l.isSnippet(l.finder.Folder(dir), name) {
			l.templates[dir], l.snippets[dir] = true, true
		}
	case name == filename.Unit:
		if u := l.finder.Folder(dir).unit; u != nil && !u.Deploys && !l.finder.Folder(dir).configured {
			l.included[dir] = true
		}
	}
}

// isSnippet reports false for a file that a unit only borrows from a real root, which has a lock or a backend
// elsewhere.
func (l *layout) isSnippet(f *Folder, name string) bool {
	if f.Backend && !f.locked && f.unit == nil {
		src, _ := l.finder.ws.Read(path.Join(f.Dir, name)) // the unit has read it before
		return bytes.Contains(src, []byte("backend"))
	}
	return !f.locked && f.unit == nil
}

// amongSnippets recognises a snippet that no unit reads today: it lies beside others, in a folder with no unit or lock
// file below it.
func (l *layout) amongSnippets(dir string) bool {
	shelf := path.Dir(dir)
	for snippet := range l.snippets {
		if path.Dir(snippet) == shelf {
			return !slices.ContainsFunc(l.dirs, func(other string) bool {
				f := l.finder.Folder(other)
				return workspace.Within(shelf, other) && (f.unit != nil || f.locked)
			})
		}
	}
	return false
}

// addStacks adds the units that the stacks among some folders would generate, each as a caller of its template.
func (l *layout) addStacks(scanned []string) {
	copied := folderSet{}
	for _, dir := range scanned {
		if l.finder.Folder(dir).configured && !l.finder.Folder(dir).locked && l.finder.units.IsScaffold(dir) {
			l.templates[dir] = true
		}
		if stack := l.finder.units.Stack(dir); stack != nil {
			for _, template := range stack.Templates {
				l.templates[template], copied[template] = true, true
			}
		}
	}
	for _, dir := range scanned {
		if stack := l.finder.units.Stack(dir); stack != nil && !copied[dir] {
			for _, u := range stack.Units {
				l.add(l.finder.Folder(u.Dir))
			}
		}
	}
	slices.Sort(l.dirs)
	l.dirs = slices.Compact(l.dirs) // a stack may fill a folder that the scan has found too
}

// isUnitSource reports whether a unit is a copy of the folder.
// Such a module often has an empty backend block for Terragrunt to fill in, which must not make it a root.
func (l *layout) isUnitSource(dir string) bool {
	return slices.ContainsFunc(l.callers[dir], func(caller string) bool {
		u := l.finder.Folder(caller).unit
		return u != nil && u.Source != nil && slices.Contains(u.Source.Folders, dir)
	})
}

// isParent recognises a terragrunt.hcl that is only there for other units to include.
func (l *layout) isParent(f *Folder) bool {
	bare, deploys := !f.locked && !f.configured, f.unit.Deploys
	if !bare && deploys {
		return false
	}
	return l.included[f.Dir] || bare && !deploys && slices.ContainsFunc(l.dirs, func(dir string) bool {
		return dir != f.Dir && workspace.Within(f.Dir, dir) && l.finder.Folder(dir).unit != nil
	})
}
