package audit

import (
	"errors"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// unitAt returns the Terragrunt unit in a folder, or nil.
func (a *auditor) unitAt(dir string) *terragrunt.Unit {
	a.generatedAround(dir) // so that the reader knows them
	return a.units.Unit(dir, func() string { return a.repositoryOf(dir).top })
}

func (a *auditor) stackAt(dir string) *terragrunt.Stack {
	return a.units.Stack(dir, func() string { return a.repositoryOf(dir).top })
}

// graph builds a root's graph as the program that runs it would see it.
func (a *auditor) graph(dir string, isUnit bool, opts modules.Options) *modules.Graph {
	if !isUnit {
		return a.loader.Graph(dir, opts)
	}
	opts.DataDir = dataDir(a.unitAt(dir).WorkDir())
	return a.loader.Unit(dir, a.repositoryOf(dir).top, opts)
}

// unitLock returns the lock that a unit has, generates, or takes from a source on this machine. Without one, it returns where one belongs.
func (a *auditor) unitLock(u *terragrunt.Unit) string {
	var source terragrunt.Module
	if u.Source != nil {
		source.Dir = u.Source.Dir
	}
	if name, _ := u.Lock(source); name != "" {
		return name
	}
	return a.ownLockName(u.Folder())
}

// inheritLock completes the lock of a unit that has none, once it is known what its source holds.
func (a *auditor) inheritLock(r *facts.Root) {
	if r.Lock.File != nil {
		return
	}
	u := a.unitAt(r.Dir)
	var source terragrunt.Module
	if u.Source != nil {
		if m := r.Graph.Modules[0].Calls[0].Target; m != nil {
			source = terragrunt.Module{Dir: m.Dir, Cached: m.Package != nil && !workspace.Mounted(m.Dir)}
		}
	}
	name, sure := u.Lock(source)
	if r.Lock.Unseen = !sure; !workspace.Mounted(name) {
		return
	}
	src, err := a.tree.Read(name)
	if r.Lock.Unseen = err != nil; err == nil {
		r.Lock.File, r.Lock.Faults = lockfile.Parse(name, src)
		r.Lock.Borrowed, r.Lock.Ignored = true, nil
		locateAt(r.Lock, u.Source.Pos)
	}
}

// locateAt puts all of a downloaded lock at the line that brings it in.
func locateAt(lock facts.Lock, pos token.Position) {
	for i := range lock.Faults {
		lock.Faults[i].Pos = pos
	}
	for i := range lock.File.Entries {
		e := &lock.File.Entries[i]
		e.Pos, e.VersionPos, e.ConstraintsPos, e.HashesPos = pos, pos, pos, pos
	}
}

// addStacks adds the units that the stacks among some folders would generate, each as a caller of its template.
func (l *layout) addStacks(scanned []string) {
	for _, dir := range scanned {
		if stack := l.stackAt(dir); stack != nil {
			for _, template := range stack.Templates {
				l.templates[template] = true
			}
		}
	}
	for _, dir := range scanned {
		if stack := l.stackAt(dir); stack != nil && !l.templates[dir] {
			for _, u := range stack.Units {
				l.add(l.folder(u.Dir))
			}
		}
	}
	slices.Sort(l.dirs)
}

// generatedBelow returns the units that a stack puts at or below a name, whether or not it has been run.
func (a *auditor) generatedBelow(name string) (entries []entry) {
	for _, u := range a.generatedAround(name) {
		if workspace.Within(name, u.Dir) {
			entries = append(entries, entry{a.folder(u.Dir), unit})
		}
	}
	return entries
}

// generatedAround returns the units of the stacks above a name, if it may be a folder that one of them makes.
func (a *auditor) generatedAround(name string) (units []*terragrunt.Unit) {
	above, _, inStack := strings.Cut(name, filename.StackDir)
	if _, err := a.tree.List(name); !errors.Is(err, fs.ErrNotExist) && !inStack {
		return nil
	}
	for dir := range workspace.Upward(path.Dir(above), ".") {
		if stack := a.stackAt(dir); stack != nil {
			units = append(units, stack.Units...)
		}
	}
	return units
}

// standsAlone reports false for a unit whose paths lead nowhere, as those of a stack's template do until it is copied.
func standsAlone(u *terragrunt.Unit) bool {
	return !u.IsBlind() && (u.Source == nil || u.Source.Dir == "" || u.Source.Folders != nil)
}

// isUnitSource matters because such a module often has an empty backend block, for Terragrunt to fill in.
func (l *layout) isUnitSource(dir string) bool {
	return slices.ContainsFunc(l.callers[dir], func(caller string) bool {
		u := l.folder(caller).terragrunt
		return u != nil && u.Source != nil && slices.Contains(u.Source.Folders, dir)
	})
}

// isParent recognises a terragrunt.hcl that is only there for other units to include.
func (l *layout) isParent(f *folder) bool {
	bare, deploys := !f.locked && !f.configured, f.terragrunt.Deploys
	if !bare && deploys {
		return false
	}
	return l.included[f.dir] || bare && !deploys && slices.ContainsFunc(l.dirs, func(dir string) bool {
		return dir != f.dir && workspace.Within(f.dir, dir) && l.folder(dir).terragrunt != nil
	})
}
