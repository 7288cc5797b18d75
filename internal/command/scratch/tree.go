package scratch

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Tree is the layout of a volume below a scratch folder. Only the folders that a run needs are made, and all else is a
// link to the original. So every ".." and every version file is where the engine expects it.
//
// A tree serves one run at a time, and keeps its links for the next. Otherwise each of a folder's roots would have to
// link all the others again.
type Tree struct {
	Top string // the scratch folder

	ws   *workspace.Workspace
	idle *idleTrees
	made map[string]bool // the folders that are no links
	own  string          // the folder that the present run may write to, or ""
}

// idleTrees holds the trees that no run is using, by the files that they show.
type idleTrees struct {
	mu    sync.Mutex
	trees map[*workspace.Workspace][]*Tree
	count int // of all that have been made
}

// Tree returns a tree of the files as ws has them, which is the caller's alone until [Tree.Release].
func (s Space) Tree(ws *workspace.Workspace) *Tree {
	s.idle.mu.Lock()
	defer s.idle.mu.Unlock()
	if trees := s.idle.trees[ws]; len(trees) > 0 {
		s.idle.trees[ws] = trees[1:]
		return trees[0]
	}
	s.idle.count++
	top := filepath.Join(s.Dir, "tree"+strconv.Itoa(s.idle.count))
	return &Tree{Top: top, ws: ws, idle: s.idle, made: map[string]bool{}}
}

// Release deletes what a run may have written, and leaves the tree to the next. A tree that was not laid out in full,
// or that cannot be cleared, is not used again.
func (t *Tree) Release() {
	if t.own == "" || t.clear(t.own) != nil || t.linkOriginal(t.own) != nil {
		Remove(t.Top)
		return
	}
	t.own = ""
	t.idle.mu.Lock()
	defer t.idle.mu.Unlock()
	t.idle.trees[t.ws] = append(t.idle.trees[t.ws], t)
}

// Path returns where a file of the volume is in the tree.
func (t *Tree) Path(name string) string {
	return filepath.Join(t.Top, workspace.Rel(workspace.VolumeOf(name), name))
}

// clear leaves nothing in the place of a folder. It makes the folders above it first, so that it never deletes through
// a link.
func (t *Tree) clear(dir string) error {
	if dir != workspace.VolumeOf(dir) {
		if err := (linker{Tree: t, files: t.ws}).makeFolder(path.Dir(dir)); err != nil {
			return err
		}
	}
	maps.DeleteFunc(t.made, func(name string, _ bool) bool { return workspace.Within(dir, name) })
	return os.RemoveAll(t.Path(dir))
}

// linkOriginal links a name to the user's own file. It refuses the top of a volume, which must stay a folder.
func (t *Tree) linkOriginal(name string) error {
	if name == workspace.VolumeOf(name) {
		return fs.ErrInvalid
	}
	return os.Symlink(t.ws.Disk.Path(name), t.Path(name))
}
