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

// mirror recreates the volume's layout under top, and returns the root's folder in that copy.
//
// Only the folders of the root and its local modules, and the folders above them, are created. All else is a link to
// the original. So every ".." and every version file is where Terraform or OpenTofu expects it, and nothing that init
// only reads is copied.
func mirror(disk workspace.Disk, top string, r *facts.Root) (string, error) {
	m := mirrorer{disk, top, r, map[string]bool{}}
	m.want(r.Dir)
	for _, module := range r.Graph.Modules {
		if module.Package == nil {
			m.want(module.Dir)
		}
	}
	if err := m.folder("."); err != nil {
		return "", err
	}
	return m.path(r.Dir), m.copyState()
}

type mirrorer struct {
	disk   workspace.Disk
	top    string
	root   *facts.Root
	wanted map[string]bool
}

func (m mirrorer) path(name string) string { return filepath.Join(m.top, name) }

func (m mirrorer) want(dir string) {
	for above := range workspace.Upward(dir, ".") {
		m.wanted[above] = true
	}
}

func (m mirrorer) folder(dir string) error {
	if err := os.MkdirAll(m.path(dir), 0o755); err != nil {
		return err
	}
	// A parent folder may forbid listing, and still allow access to the folders below it.
	entries, _ := m.disk.ReadDir(dir)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !m.wanted[name] {
			if err := m.entry(name, entry); err != nil {
				return err
			}
		}
	}
	for name := range m.wanted {
		if name != dir && path.Dir(name) == dir {
			if err := m.folder(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m mirrorer) entry(name string, entry fs.DirEntry) error {
	own := path.Dir(name) == m.root.Dir
	switch {
	case own && (entry.Name() == filename.DataDir || entry.Name() == filename.Workspaces || name == m.root.DataDir):
		return nil
		// A copy and not a link, in case init writes to the lock file despite "readonly".
	case own && entry.Name() == lockfile.Name:
		return m.copy(name, name)
	case entry.Type()&fs.ModeSymlink != 0:
		if target, err := m.disk.ReadLink(name); err == nil {
			return os.Symlink(target, m.path(name))
		}
	}
	return os.Symlink(m.disk.Path(name), m.path(name))
}

// copy skips a file that cannot be read, so that init finds nothing there, just as the prediction did.
func (m mirrorer) copy(from, to string) error {
	if content, err := workspace.New(m.disk).ReadUpTo(from, 1<<30); err == nil {
		return m.write(to, content)
	}
	return nil
}

func (m mirrorer) write(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(m.path(name), content, 0o600)
}

// copyState gives init the local state that the prediction has read, since the providers in a state count as needed.
// The workspaces' states are copied and not linked, because init may add a folder beside them for a new workspace.
// The saved settings of a local backend are copied too, because they say where the state is.
func (m mirrorer) copyState() error {
	dir, data := m.root.Dir, m.root.DataDir
	workspaces, _ := m.disk.ReadDir(path.Join(dir, filename.Workspaces)) // few roots have any
	for _, workspace := range workspaces {
		name := path.Join(dir, filename.Workspaces, workspace.Name(), filename.State)
		if err := m.copy(name, name); err != nil {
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
	src, _ := workspace.New(m.disk).Read(path.Join(data, filename.State)) // absent until the first init
	if json.Unmarshal(src, &saved) == nil && saved.Backend.Type == "local" && saved.Backend.Config.WorkspaceDir == "" {
		if err := m.write(path.Join(dir, filename.DataDir, filename.State), src); err != nil {
			return err
		}
	}
	return m.copy(path.Join(data, "environment"), path.Join(dir, filename.DataDir, "environment"))
}
