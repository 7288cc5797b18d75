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

// LinkRoot recreates the volume's layout under top, and returns the root's folder in that copy.
//
// Only the folders of the root and its local modules, and the folders above them, are created. All else is a link to
// the original. So every ".." and every version file is where Terraform or OpenTofu expects it, and nothing that init
// only reads is copied. The files are as ws has them, so what a patch changes is written out, or left out.
func LinkRoot(ws *workspace.Workspace, top string, r *facts.Root) (string, error) {
	t := scratchTree{ws, top, r, map[string]bool{}}
	t.addFolder(r.Dir)
	for _, module := range r.Graph.Modules {
		if module.Package != nil {
			continue
		}
		t.addFolder(module.Dir)
		for _, call := range module.Calls {
			t.addFoldersOnTheWay(call)
		}
	}
	return t.path(r.Dir), t.create(workspace.VolumeOf(r.Dir))
}

// scratchTree builds the layout of the volume below a scratch folder, out of links and copies.
type scratchTree struct {
	ws      *workspace.Workspace
	top     string // the scratch folder
	root    *facts.Root
	folders map[string]bool // those that are made as folders, where all else is a link
}

// Path returns where a file of the volume is in its copy under top.
func Path(top, name string) string {
	return filepath.Join(top, workspace.Rel(workspace.VolumeOf(name), name))
}

func (t scratchTree) path(name string) string { return Path(t.top, name) }

// addFolder marks a folder and all its parents to be made as folders, and not as links.
func (t scratchTree) addFolder(dir string) {
	for above := range workspace.Upward(dir, ".") {
		t.folders[above] = true
	}
}

// addFoldersOnTheWay marks the folders that a local call passes through. One of them may hold a link to the module,
// which would otherwise lead to the original.
func (t scratchTree) addFoldersOnTheWay(call *modules.Call) {
	if call.Source.Kind != modules.Local {
		return
	}
	for above := range workspace.Upward(path.Join(call.Caller.Dir, call.Source.Actual().Written()), ".") {
		if dir, err := t.ws.Real(above); err == nil && t.ws.IsDir(dir) {
			t.addFolder(dir)
		}
	}
}

// create makes a folder with the marked folders below it, and links every other entry to its original.
func (t scratchTree) create(dir string) error {
	if err := os.MkdirAll(t.path(dir), 0o755); err != nil {
		return err
	}
	// A parent folder may forbid listing, and still allow access to the folders below it.
	entries, _ := t.ws.ReadDir(dir)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !t.folders[name] {
			if err := t.linkEntry(name, entry); err != nil {
				return err
			}
		}
	}
	for name := range t.folders {
		if name != dir && path.Dir(name) == dir {
			if err := t.create(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkEntry links one entry to its original, or repeats it if it is a link itself. In the root's own folder, it leaves
// out what init writes to, and copies the lock file. A patched file is copied too, under each name that leads to it.
func (t scratchTree) linkEntry(name string, entry fs.DirEntry) error {
	own := path.Dir(name) == t.root.Dir
	target := t.ws.RealEntry(workspace.Entry{Path: name, Type: entry.Type()})
	switch patched := t.ws.Differs(target); {
	case own && (entry.Name() == filename.DataDir || entry.Name() == filename.Workspaces || name == t.root.DataDir):
		return nil
	case own && entry.Name() == lockfile.Name, patched && !t.ws.IsDir(target):
		return t.copyIfReadable(name, name)
	case patched && target != name:
		return os.Symlink(t.path(target), t.path(name))
	case patched && workspace.Within(t.root.Dir, name): // such as the folder of the root's tests
		return t.create(name)
	case entry.Type()&fs.ModeSymlink != 0:
		if target, err := t.ws.ReadLink(name); err == nil {
			return os.Symlink(target, t.path(name))
		}
	}
	return os.Symlink(t.ws.Disk.Path(name), t.path(name))
}

// copyIfReadable copies a file into the scratch folder. It skips one that cannot be read, so that init finds nothing
// there, just as the prediction did.
func (t scratchTree) copyIfReadable(from, to string) error {
	if content, err := t.ws.ReadUpTo(from, 1<<30); err == nil {
		return t.write(to, content)
	}
	return nil
}

// write creates a file in the scratch folder, with the folders above it.
func (t scratchTree) write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(t.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(t.path(name), content, 0o600)
}

// CopyState gives a root under top the local state that the prediction has read, whose providers count as needed.
// The workspaces' states are copied and not linked, because init may add a folder beside them for a new workspace.
// The saved settings of a local backend are copied too, because they say where the state is.
func CopyState(ws *workspace.Workspace, top string, r *facts.Root) error {
	t := scratchTree{ws: ws, top: top}
	dir, data := r.Dir, r.DataDir
	workspaces, _ := t.ws.ReadDir(path.Join(dir, filename.Workspaces)) // few roots have any
	for _, entry := range workspaces {
		name := path.Join(dir, filename.Workspaces, entry.Name(), filename.State)
		if err := t.copyIfReadable(name, name); err != nil {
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
	src, _ := t.ws.Read(path.Join(data, filename.State)) // absent until the first init
	if json.Unmarshal(src, &saved) == nil && saved.Backend.Type == "local" && saved.Backend.Config.WorkspaceDir == "" {
		if err := t.write(path.Join(dir, filename.DataDir, filename.State), src); err != nil {
			return err
		}
	}
	return t.copyIfReadable(path.Join(data, "environment"), path.Join(dir, filename.DataDir, "environment"))
}
