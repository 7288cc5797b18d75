package modules

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// overlay is the root folder of a Terragrunt unit, made of a new download and the unit's own files.
// The module lock must record only the download, which is what outline returns.
type overlay struct {
	folder  *tfdir.Folder
	outline func() *modlock.Folder
}

// Record adds each remote call of a graph that was built with [Options.Fetch].
// It leaves out a module that has a fault, or a file that was not read, since a record could only hide that.
// It also leaves out a private source, since the module lock is committed.
func (l *Lock) Record(g *Graph) {
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			if !call.Source.IsRemote() || call.Source.IsPrivate() || call.Target == nil {
				continue
			}
			if kept := call.Target.Package.record; kept != nil {
				l.records.Add(kept)
			} else if r := g.newRecord(call); r != nil {
				l.records.Add(r)
			}
		}
	}
}

// newRecord returns the module lock's record of a remote call, or nil if its package cannot be recorded in full.
func (g *Graph) newRecord(call *Call) *modlock.Record {
	pkg := call.Target.Package
	r := modlock.NewRecord(call.lockKey(call.Target.folder.Release.Engine))
	inventory := pkg.inventory()
	r.Version, r.Commit, r.Hash, r.Files = pkg.Version, pkg.Commit, pkg.Hash, inventory.files
	if inventory.configuration != pkg.Hash {
		r.ConfigHash = inventory.configuration
	}
	if call.Target.Dir != pkg.Dir {
		r.Dir = workspace.Rel(pkg.Dir, call.Target.Dir)
	}
	for _, m := range g.Modules {
		if !g.isPartOfRecord(call, m) {
			continue
		}
		hasFault := slices.ContainsFunc(g.Faults, func(f Fault) bool { return f.Module == m })
		if hasFault || m.folder.Broken || !workspace.Within(pkg.Dir, m.Dir) {
			return nil
		}
		r.Folders = append(r.Folders, g.outline(m))
	}
	if slices.Contains(r.Folders, nil) || r.Folder(path.Join(".", r.Dir)) == nil {
		return nil
	}
	return r
}

// isPartOfRecord reports whether a module belongs in a call's record. An ordinary call may lead to the very package
// that is a unit's source, and then each of the two has a record in its own form.
func (g *Graph) isPartOfRecord(call *Call, m *Module) bool {
	switch {
	case m.Package == nil || m.Package.Dir != call.Target.Package.Dir:
		return false
	case g.isOverlaid(m):
		return call.AsRoot
	}
	return !call.AsRoot || m.Dir != call.Target.Dir
}

// isOverlaid reports whether a module is the mix of a unit's files and its downloaded source.
func (g *Graph) isOverlaid(m *Module) bool { return g.overlay != nil && m.folder == g.overlay.folder }

// outline returns what the module lock keeps of a remote module's folder, or nil if it cannot be recorded.
func (g *Graph) outline(m *Module) *modlock.Folder {
	if g.isOverlaid(m) {
		return g.overlay.outline()
	}
	outline := modlock.Outline(m.folder, m.Package.Dir, m.Dir)
	for _, call := range m.Calls {
		at := call.Pos
		if call.Version.Text != "" {
			at = call.Version.Pos // findings about the call point there
		}
		if _, isLiteral := m.folder.Targets[call.Name]; isLiteral {
			outline.AddCall(m.Dir, call.Name, at, storedSource(call), call.Version.Text)
		} else {
			outline.AddCall(m.Dir, call.Name, at, "", "")
		}
	}
	return outline
}

// storedSource returns a call's source without credentials.
func storedSource(call *Call) string {
	switch s := call.Source.Parsed(); {
	case s.Kind.IsLocal() && call.Target != nil && call.Target.Dir != path.Join(call.Caller.Dir, s.Address):
		// It leads through a link, and a record has no links.
		return "./" + workspace.Rel(call.Caller.Dir, call.Target.Dir)
	case s.Written() != s.String():
		return s.Identity()
	default:
		return s.Written()
	}
}
