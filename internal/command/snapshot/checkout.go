package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// checkout is the working tree's commit, and the changes since that commit. It is zero where there is no commit.
type checkout struct {
	commit  string
	dirty   bool
	changes map[string]git.Change
}

// readCheckout asks git for the commit and the changes of the repository at top. The tree is dirty if a tracked
// file has changed, or if a new file may change what init selects. destination, the file that the snapshot goes
// to, does not count.
func readCheckout(ctx context.Context, ws *workspace.Workspace, top string, destination fs.FileInfo) (checkout, error) {
	if !ws.Has(top, filename.GitDir) {
		return checkout{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	commit, err := git.Run(ctx, ws.Disk.Path(top), "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
	if err != nil || commit == "" {
		return checkout{}, err
	}
	changes, err := git.Changes(ctx, ws.Disk.Path(top))
	if err != nil {
		return checkout{}, err // a commit without its list of changes would be taken for a clean tree
	}
	c := checkout{commit: commit, changes: map[string]git.Change{}}
	for _, change := range changes {
		name := path.Join(top, change.Name)
		c.changes[name] = change
		if !c.dirty && (!change.New || filename.MayChangeSelection(change.Name)) {
			info, _ := fs.Stat(ws, name) // nil for a deleted file, which is then not the destination
			c.dirty = !os.SameFile(info, destination)
		}
	}
	return c, nil
}

// lockState says whether a lock file is there and valid, and if so what git knows of it.
func (c checkout) lockState(lock facts.Lock) LockState {
	switch change, changed := c.changes[lock.Name]; {
	case lock.File == nil:
		return LockMissing
	case !lock.Valid():
		return LockInvalid
	case lock.Ignored != nil || change.New:
		return LockUntracked
	case changed:
		return LockModified
	case c.commit == "":
		return LockPresent
	}
	return LockCommitted
}
