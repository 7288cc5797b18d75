package parity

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
)

// linkRoot recreates the volume's layout under top, and returns the root's folder in that copy.
//
// Only the folders of the root and its local modules, and the folders above them, are created. All else is a link to
// the original. So every ".." and every version file is where Terraform or OpenTofu expects it, and nothing that init
// only reads is copied.
func linkRoot(disk workspace.Disk, top string, r *facts.Root) (string, error) {
	t := scratchTree{disk, top, r, map[string]bool{}}
	t.addFolder(r.Dir)
	for _, module := range r.Graph.Modules {
		if module.Package == nil {
			t.addFolder(module.Dir)
		}
	}
	if err := t.create("."); err != nil {
		return "", err
	}
	return t.path(r.Dir), t.copyState()
}

// scratchTree builds the layout of the volume below a scratch folder, out of links and copies.
type scratchTree struct {
	disk    workspace.Disk
	top     string // the scratch folder
	root    *facts.Root
	folders map[string]bool // those that are made as folders, where all else is a link
}

// path returns where a file of the volume is in the scratch folder.
func (t scratchTree) path(name string) string { return filepath.Join(t.top, name) }

// addFolder marks a folder and all its parents to be made as folders, and not as links.
func (t scratchTree) addFolder(dir string) {
	for above := range workspace.Upward(dir, ".") {
		t.folders[above] = true
	}
}

// create makes a folder with the marked folders below it, and links every other entry to its original.
func (t scratchTree) create(dir string) error {
	if err := os.MkdirAll(t.path(dir), 0o755); err != nil {
		return err
	}
	// A parent folder may forbid listing, and still allow access to the folders below it.
	entries, _ := t.disk.ReadDir(dir)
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
// out what init writes to, and copies the lock file.
func (t scratchTree) linkEntry(name string, entry fs.DirEntry) error {
	own := path.Dir(name) == t.root.Dir
	switch {
	case own && (entry.Name() == filename.DataDir || entry.Name() == filename.Workspaces || name == t.root.DataDir):
		return nil
	case own && entry.Name() == lockfile.Name: // in case init writes to it despite "readonly"
		return t.copyIfReadable(name, name)
	case entry.Type()&fs.ModeSymlink != 0:
		if target, err := t.disk.ReadLink(name); err == nil {
			return os.Symlink(target, t.path(name))
		}
	}
	return os.Symlink(t.disk.Path(name), t.path(name))
}

// copyIfReadable copies a file into the scratch folder. It skips one that cannot be read, so that init finds nothing
// there, just as the prediction did.
func (t scratchTree) copyIfReadable(from, to string) error {
	if content, err := workspace.New(t.disk).ReadUpTo(from, 1<<30); err == nil {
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

// copyState gives init the local state that the prediction has read, since the providers in a state count as needed.
// The workspaces' states are copied and not linked, because init may add a folder beside them for a new workspace.
// The saved settings of a local backend are copied too, because they say where the state is.
func (t scratchTree) copyState() error {
	dir, data := t.root.Dir, t.root.DataDir
	workspaces, _ := t.disk.ReadDir(path.Join(dir, filename.Workspaces)) // few roots have any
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
	src, _ := workspace.New(t.disk).Read(path.Join(data, filename.State)) // absent until the first init
	if json.Unmarshal(src, &saved) == nil && saved.Backend.Type == "local" && saved.Backend.Config.WorkspaceDir == "" {
		if err := t.write(path.Join(dir, filename.DataDir, filename.State), src); err != nil {
			return err
		}
	}
	return t.copyIfReadable(path.Join(data, "environment"), path.Join(dir, filename.DataDir, "environment"))
}
