package baseline

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// moduleID tells one module from another on both sides of a change.
type moduleID struct {
	dir         string // within its package, if it has one
	pkg, commit string
}

func idOf(m *modules.Module) moduleID {
	if m.Package == nil {
		return moduleID{dir: m.Dir}
	}
	return moduleID{workspace.Rel(m.Package.Dir, m.Dir), m.Package.Name, m.Package.Commit}
}

// callID tells one call from another on both sides of a change.
type callID struct {
	caller, target moduleID
	name           string
}

func callIDOf(c *modules.Call) callID { return callID{idOf(c.Caller), idOf(c.Target), c.Name} }

// followedCalls returns the calls of a root that lead to a module. A nil root has none.
func followedCalls(r *facts.Root) (calls []*modules.Call) {
	if r == nil {
		return nil
	}
	for _, m := range r.Graph.Modules {
		for _, call := range m.Calls {
			if call.Target != nil {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// mismatchesOf returns what does not fit in the calls of a root that the change concerns: those whose caller or module
// it edits, and those that the root lacks on the other side. No other call is worth the parse. other may be nil.
func (h *folderHistory) mismatchesOf(r, other *facts.Root) (found []facts.Mismatch) {
	onOtherSide := map[callID]bool{}
	for _, call := range followedCalls(other) {
		onOtherSide[callIDOf(call)] = true
	}
	isEdited := func(m *modules.Module) bool { return m.Package == nil && h.change().Touches(m.Dir) }
	mayGenerateOtherCode := h.now.Finder.Folder(r.Dir).ReadsChange(h.change())
	for _, call := range followedCalls(r) {
		isOld := onOtherSide[callIDOf(call)]
		if isOld && !isEdited(call.Caller) && !isEdited(call.Target) && !mayGenerateOtherCode {
			continue
		}
		for _, mismatch := range call.Mismatches() {
			found = append(found, facts.Mismatch{
				Mismatch:   mismatch,
				Call:       call,
				Folder:     h.nameNow(call.Target.Dir),
				MayBeStale: isOld && isInstalledAndFloats(call.Target),
			})
		}
	}
	return found
}

// isInstalledAndFloats reports whether a module was read from an earlier init, and a clean init may take a newer one.
func isInstalledAndFloats(m *modules.Module) bool {
	for ; m.Package != nil && m.Package.From == modules.Installed && m.Via != nil; m = m.Via.Caller {
		if pin, _ := m.Via.Pin(); pin.Floats() {
			return true
		}
	}
	return false
}

// tagsOfChangedCalls returns the tags of the calls that a root has and another lacks. Either may be nil.
func tagsOfChangedCalls(r, other *facts.Root) facts.CommitTags {
	if r == nil {
		return nil
	}
	type call struct {
		name   string
		source source.Handle
	}
	kept := map[call]bool{}
	if other != nil {
		for _, c := range other.Calls {
			kept[call{c.Name, c.Source}] = true
		}
	}
	isKept := func(c facts.Call) bool { return kept[call{c.Name, c.Source}] }
	return facts.TagsOf(slices.DeleteFunc(slices.Clone(r.Calls), isKept))
}
