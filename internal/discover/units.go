package discover

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// unitAt returns the Terragrunt unit in a folder, or nil.
func (f *Finder) unitAt(dir string) *terragrunt.Unit {
	f.generatedAround(dir) // the reader knows a stack's units only once it has read that stack
	return f.units.Unit(dir)
}

// generatedAround returns the units of the stacks above a name, if that name may be a folder which a stack makes.
func (f *Finder) generatedAround(name string) (units []*terragrunt.Unit) {
	above, _, inStack := strings.Cut(name, filename.StackDir)
	if _, err := f.ws.List(name); !errors.Is(err, fs.ErrNotExist) && !inStack {
		return nil
	}
	for dir := range workspace.Upward(path.Dir(above), ".") {
		if stack := f.units.Stack(dir); stack != nil {
			units = append(units, stack.Units...)
		}
	}
	return units
}

// generatedBelow returns the units that a stack puts at or below a name, whether or not they have been generated.
func (f *Finder) generatedBelow(name string) (entries []Entry) {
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
}

// addStacks adds the units that the stacks among some folders would generate, each as a caller of its template.
func (l *layout) addStacks(scanned []string) {
	for _, dir := range scanned {
		if stack := l.finder.units.Stack(dir); stack != nil {
			for _, template := range stack.Templates {
				l.templates[template] = true
			}
		}
	}
	for _, dir := range scanned {
		if stack := l.finder.units.Stack(dir); stack != nil && !l.templates[dir] {
			for _, u := range stack.Units {
				l.add(l.finder.Folder(u.Dir))
			}
		}
	}
	slices.Sort(l.dirs)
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
