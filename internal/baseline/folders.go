package baseline

import (
	"cmp"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/lockfile"
)

// folderHistory tells what each folder was in the commit, also if the change has moved it.
type folderHistory struct {
	*sides
	entries   func() map[string]discover.Entry // the commit's roots and libraries, by folder
	emptied   func() []string                  // the folders that have lost their configuration
	movedTo   func() map[string]string         // from a folder in the commit to its name in the working tree
	movedFrom func() map[string]string         // the other way round
}

func newFolderHistory(s *sides) *folderHistory {
	h := &folderHistory{sides: s}
	h.entries = sync.OnceValue(func() map[string]discover.Entry {
		entries := map[string]discover.Entry{}
		for _, e := range s.repoThen().Entries() {
			entries[e.Dir] = e
		}
		return entries
	})
	h.emptied, h.movedTo = sync.OnceValue(h.findEmptied), sync.OnceValue(h.findMoves)
	h.movedFrom = sync.OnceValue(func() map[string]string {
		origins := map[string]string{}
		for from, to := range h.movedTo() {
			origins[to] = from
		}
		return origins
	})
	return h
}

// nameThen returns the name that a folder had in the commit.
func (h *folderHistory) nameThen(dir string) string {
	if h.then.Finder.Folder(dir).HoldsCode() {
		return dir
	}
	return cmp.Or(h.movedFrom()[dir], dir)
}

// nameNow returns the name that a folder of the commit has in the working tree.
func (h *folderHistory) nameNow(dir string) string { return cmp.Or(h.movedTo()[dir], dir) }

// entryThen returns the root or library that a folder of the commit was.
// That may differ from what it is now: a backend block that is added turns a library into a root, which needs a lock.
func (h *folderHistory) entryThen(dir string) (discover.Entry, bool) {
	if len(h.then.Request.Roots) > 0 {
		e, err := h.then.Finder.AsRoot(dir)
		return e, err == nil
	}
	if e, isCertain := h.then.Finder.Folder(dir).CertainRoot(); isCertain {
		return e, true // without reading the rest of the commit
	}
	e, found := h.entries()[dir]
	return e, found
}

// wasRoot reports whether a folder of the commit was a root.
func (h *folderHistory) wasRoot(dir string) bool {
	e, found := h.entryThen(dir)
	return found && !e.Library
}

// entriesNow returns the working tree's entries for some entries of the commit. It follows those that have moved.
func (h *folderHistory) entriesNow(was []discover.Entry) []discover.Entry {
	dirs := make([]string, len(was))
	for i, e := range was {
		dirs[i] = h.nameNow(e.Dir)
	}
	return h.repoNow().EntriesIn(dirs)
}

// findEmptied returns the folders that have lost their configuration.
func (h *folderHistory) findEmptied() (dirs []string) {
	for _, name := range h.rewind.restored {
		if dir := path.Dir(name); h.then.Finder.Folder(dir).HoldsCode() && !h.withoutBase.Folder(dir).HoldsCode() {
			dirs = append(dirs, dir)
		}
	}
	return text.Distinct(dirs)
}

// findMoves returns the new name of each folder that the change has moved. It pairs the folders that have lost their
// configuration with similar ones that have gained one.
func (h *folderHistory) findMoves() map[string]string {
	gone := h.emptied()
	if len(gone) == 0 {
		return nil
	}
	var arrived []string
	for _, dir := range h.withoutBase.Repository(h.top).Dirs() {
		if h.rewind.Touches(dir) && h.withoutBase.Folder(dir).HoldsCode() && !h.then.Finder.Folder(dir).HoldsCode() {
			arrived = append(arrived, dir)
		}
	}
	return matchMoves(h.then.Workspace.Tree, gone, h.now.Workspace.Tree, arrived)
}

// lockEntries returns the lock entries of the commit's roots, whose releases are therefore not new to the repository.
// It leaves out a root that may take a release of any age, such as a canary, whose releases may well be new.
func (h *folderHistory) lockEntries() (entries []lockfile.Entry) {
	for dir, e := range h.entries() {
		takesAnyAge := func(i config.Ignore) bool {
			return i.Rule == policy.AgeRule && i.CoversPath(path.Join(dir, lockfile.Name))
		}
		if e.Library || slices.ContainsFunc(h.gate.Base.Ignores, takesAnyAge) {
			continue
		}
		if lock := h.then.Locks.In(dir); lock.Valid() {
			entries = append(entries, lock.File.Entries...)
		}
	}
	return entries
}
