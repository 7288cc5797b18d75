// Package scratch lets the real Terraform or OpenTofu run on a root without writing outside a temporary folder. It lays
// the root out there, gives the engine its environment, and reads what init says when it fails.
package scratch

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Remedy is the remedy for a scratch copy that could not be made.
const Remedy = "point TMPDIR at a folder with room that takes symbolic links"

// Space is the temporary folder of one command.
type Space struct {
	Dir      string // a real path, since the engine prints those and [CleanOutput] must recognise them
	progress *screen.Progress
	idle     *idleTrees
}

// New makes a space, which the caller must [Remove].
func New(progress *screen.Progress) (Space, error) {
	// The name is short because a provider's socket is made below it, and the path of a socket has about 100 bytes.
	dir, err := os.MkdirTemp("", "lockaudit-")
	if err != nil {
		return Space{}, err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		Remove(dir)
	}
	return Space{resolved, progress, &idleTrees{trees: map[*workspace.Workspace][]*Tree{}}}, err
}

// Each calls work for each index below count, a number of jobs at a time, and shows its progress under a label. No two
// calls that run at once get the same folder. It fails only if ctx ends.
func (s Space) Each(ctx context.Context, label string, jobs, count int, work func(dir string, i int)) error {
	jobs = min(jobs, count)
	idle := make(chan string, jobs)
	for i := range jobs {
		idle <- filepath.Join(s.Dir, strconv.Itoa(i))
	}
	s.progress.Begin(label, count)
	defer s.progress.End()
	parallel.Each(jobs, count, func(i int) {
		dir := <-idle
		if ctx.Err() == nil {
			work(dir, i)
		}
		s.progress.Step()
		idle <- dir
	})
	return context.Cause(ctx)
}

// Remove deletes a scratch folder. It ignores an error, since the system clears temporary files in the end anyway.
func Remove(dir string) { _ = os.RemoveAll(dir) }

// PluginCache returns the plugin cache of the engine that works in a scratch folder.
func PluginCache(dir string) string { return filepath.Join(dir, "packages") }

// Environment returns the variables that a root's engine runs with: this process's own, changed so that it writes only
// to a scratch folder, and not to the user's plugin cache. Of two entries for one variable, the last counts.
func Environment(dir string, r *facts.Root) []string {
	env := cliconfig.ScratchEnvironment(dir)
	if isUnlocked(r) { // with no hash to compare, init would download each cached package again
		env = append(env, "TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE=1")
	}
	return append(env, "TF_PLUGIN_CACHE_DIR="+PluginCache(dir))
}

// isUnlocked reports whether init is sure to start with no lock file in a root.
func isUnlocked(r *facts.Root) bool { return r.Lock.File == nil && !r.Lock.Unseen }
