package discover

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// unitFinder finds Terragrunt units, also those that a stack has yet to generate.
type unitFinder struct {
	ws     *workspace.Workspace
	reader *terragrunt.Reader
}

// at returns the unit in a folder, or nil.
func (f unitFinder) at(dir string) *terragrunt.Unit {
	if !f.ws.Has(dir, filename.Unit) || strings.Contains(dir, filename.StackDir) {
		f.stacksAbove(dir) // the reader knows a stack's units only once it has read that stack
	}
	return f.reader.Unit(dir)
}

// stacksAbove returns the stacks in the folders above a name.
func (f unitFinder) stacksAbove(name string) (stacks []*terragrunt.Stack) {
	above, _, _ := strings.Cut(name, filename.StackDir)
	for dir := range workspace.Upward(path.Dir(above), ".") {
		if stack := f.reader.Stack(dir); stack != nil {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// generatedBelow returns the units that a stack puts at or below a name, whether or not they have been generated.
// It returns none for an ordinary folder, which is searched like any other.
func (f unitFinder) generatedBelow(name string) (units []*terragrunt.Unit) {
	_, err := f.ws.List(name)
	if !errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, filename.StackDir) {
		if u := f.at(name); u == nil || u.StackDir() == "" {
			return nil
		}
	}
	for _, stack := range f.stacksAbove(name) {
		for _, u := range stack.Units {
			if workspace.Within(name, u.Dir) {
				units = append(units, u)
			}
		}
	}
	return units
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

// isSelfContained reports whether a unit's configuration could be read, and its local source, if it has one, exists.
// That is not so for a stack's template, whose paths lead nowhere until it is copied.
func isSelfContained(u *terragrunt.Unit) bool {
	return !u.MayBeReplaced() && (u.Source == nil || u.Source.Dir == "" || u.Source.Folders != nil)
}
