package scratch

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// LinkRoot lays out a root, and returns its folder in the tree. Nothing that init only reads is copied. files is the
// tree's workspace, or one that differs from it only in the root's folder. What a patch changes is written out, or left
// out.
func (t *Tree) LinkRoot(files *workspace.Workspace, r *facts.Root) (string, error) {
	if err := t.clear(r.Dir); err != nil {
		return "", err
	}
	l := linker{t, files, r}
	for _, dir := range l.foldersOfModules() {
		if err := l.makeFolder(dir); err != nil {
			return "", err
		}
	}
	t.own = r.Dir
	return t.Path(r.Dir), nil
}

// linker fills the folders of a tree with links.
type linker struct {
	*Tree
	files *workspace.Workspace
	root  *facts.Root // nil for the folders above a root
}

// foldersOfModules returns the folders of the root and its local modules, and those that a local call passes through.
// One of those may hold a link to the module, which would otherwise lead to the original.
func (l linker) foldersOfModules() []string {
	dirs := []string{l.root.Dir}
	for _, module := range l.root.Graph.Modules {
		if module.Package != nil {
			continue
		}
		dirs = append(dirs, module.Dir)
		for _, call := range module.Calls {
			if call.Source.Kind != modules.Local {
				continue
			}
			for above := range workspace.Upward(path.Join(call.Caller.Dir, call.Source.Actual().Written()), ".") {
				if dir, err := l.files.Real(above); err == nil && l.files.IsDir(dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

// makeFolder puts a folder of links in the place of the link to dir, and does the same for the folders above it.
func (l linker) makeFolder(dir string) error {
	if !l.made[dir] && dir != workspace.VolumeOf(dir) {
		if err := l.makeFolder(path.Dir(dir)); err != nil {
			return err
		}
	}
	if l.made[dir] {
		return nil
	}
	if err := os.RemoveAll(l.Path(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(l.Path(dir), 0o755); err != nil {
		return err
	}
	l.made[dir] = true
	// A parent folder may forbid listing, and still allow access to the folders below it.
	entries, _ := l.files.ReadDir(dir)
	for _, entry := range entries {
		if err := l.linkEntry(path.Join(dir, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

// linkEntry links one entry to its original, or repeats it if it is a link itself. In the root's own folder, it leaves
// out what init writes to, and copies the lock file. A patched file is copied too, under each name that leads to it.
func (l linker) linkEntry(name string, entry fs.DirEntry) error {
	own := l.root != nil && path.Dir(name) == l.root.Dir
	target := l.files.RealEntry(workspace.Entry{Path: name, Type: entry.Type()})
	switch patched := l.files.Differs(target); {
	case own && (entry.Name() == filename.DataDir || entry.Name() == filename.Workspaces || name == l.root.DataDir):
		return nil
	case own && entry.Name() == lockfile.Name, patched && !l.files.IsDir(target):
		return l.copyIfReadable(name, name)
	case patched && target != name:
		return os.Symlink(l.Path(target), l.Path(name))
	case patched && l.root != nil && workspace.Within(l.root.Dir, name): // such as the folder of the root's tests
		return l.makeFolder(name)
	case entry.Type()&fs.ModeSymlink != 0:
		if target, err := l.files.ReadLink(name); err == nil {
			return os.Symlink(target, l.Path(name))
		}
	}
	return l.linkOriginal(name)
}

// copyIfReadable copies a file into the scratch folder. It skips one that cannot be read, so that init finds nothing
// there, just as the prediction did.
func (l linker) copyIfReadable(from, to string) error {
	if content, err := l.files.ReadUpTo(from, 1<<30); err == nil {
		return l.write(to, content)
	}
	return nil
}

// write creates a file in the scratch folder, with the folders above it.
func (l linker) write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(l.Path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(l.Path(name), content, 0o600)
}

// CopyState gives a root in the tree the local state that the prediction has read, whose providers count as needed.
// The workspaces' states are copied and not linked, because init may add a folder beside them for a new workspace.
// The saved settings of a local backend are copied too, because they say where the state is.
func (t *Tree) CopyState(r *facts.Root) error {
	l := linker{t, t.ws, r}
	dir, data := r.Dir, r.DataDir
	workspaces, _ := l.files.ReadDir(path.Join(dir, filename.Workspaces)) // few roots have any
	for _, entry := range workspaces {
		name := path.Join(dir, filename.Workspaces, entry.Name(), filename.State)
		if err := l.copyIfReadable(name, name); err != nil {
			return err
		}
	}
	var saved struct {
		Backend struct {
			Type   string
			Config struct {
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	src, _ := l.files.Read(path.Join(data, filename.State)) // absent until the first init
	if json.Unmarshal(src, &saved) == nil && saved.Backend.Type == "local" && saved.Backend.Config.WorkspaceDir == "" {
		if err := l.write(path.Join(dir, filename.DataDir, filename.State), src); err != nil {
			return err
		}
	}
	return l.copyIfReadable(path.Join(data, "environment"), path.Join(dir, filename.DataDir, "environment"))
}
