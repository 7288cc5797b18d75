package audit

import (
	"context"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// checkout is how a working tree stands to its commit. It is zero where git cannot tell.
type checkout struct {
	commit  string
	dirty   bool
	changes map[string]git.Change
}

func (a *auditor) readCheckout(ctx context.Context, top string, destination fs.FileInfo) checkout {
	if !a.tree.Has(top, ".git") {
		return checkout{}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	commit, err := git.Run(ctx, a.disk.Path(top), "rev-parse", "--verify", "HEAD")
	if err != nil {
		return checkout{}
	}
	changes, err := git.Changes(ctx, a.disk.Path(top))
	if err != nil {
		return checkout{} // a commit alone would pass for a clean tree
	}
	c := checkout{commit: commit, changes: map[string]git.Change{}}
	for _, change := range changes {
		name := path.Join(top, change.Name)
		c.changes[name] = change
		if !c.dirty && (!change.New || isInput(change.Name)) {
			info, _ := fs.Stat(a.tree, name) // nil for a deleted file, which is then not the destination
			c.dirty = !os.SameFile(info, destination)
		}
	}
	return c
}

var engineInput = regexp.MustCompile(`\.(hcl|(tf|tofu|tfvars)(\.json)?|\w+-versions?)$`)

// isInput reports whether a new file could change what init selects. Others, such as plans and snapshots, lie around in any tree.
func isInput(name string) bool {
	return engineInput.MatchString(name) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(skipped, part) })
}

func (c checkout) stateOf(lock facts.Lock) snapshot.LockState {
	switch change, changed := c.changes[lock.Name]; {
	case lock.File == nil:
		return snapshot.LockMissing
	case !lock.Valid():
		return snapshot.LockInvalid
	case lock.Ignored != nil || change.New:
		return snapshot.LockUntracked
	case changed:
		return snapshot.LockModified
	case c.commit == "":
		return snapshot.LockPresent
	}
	return snapshot.LockCommitted
}
