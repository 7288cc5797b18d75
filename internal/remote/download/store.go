package download

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

const (
	// modules caches packages under keys that fix their content: a commit, or an archive's checksum.
	modules cache.Bucket = "modules-1"
	// ancestors caches the commits that were found in a repository's history.
	ancestors cache.Bucket = "ancestors-1"
)

// store keeps modules from run to run.
type store struct{ dir cache.Dir }

type storedModule struct {
	Entries []entry
	Hash    workspace.ModuleHash
}

// commitKey holds the depth, since submodules that a full clone gets may be out of a shallow one's reach.
func commitKey(repository, commit string, depth int) string {
	return fmt.Sprintln(repository, commit, depth)
}

// save leaves out a module with credentials in its configuration, since a CI's cache is more widely readable than the
// module may be.
func (s store) save(key string, c *content) {
	if s.dir != "" && !slices.ContainsFunc(c.entries, func(e entry) bool {
		return source.HoldsCredentials(string(e.Text))
	}) {
		cache.Put(s.dir, modules, key, storedModule{c.entries, c.sum.Module()})
	}
}

// load passes over an entry that lacks a file which this release of lockaudit reads.
func (s store) load(key string) (Module, bool) {
	stored, ok := cache.Get[storedModule](s.dir, modules, key)
	if !ok || slices.ContainsFunc(stored.Entries, func(e entry) bool { return e.wanted() && !e.Kept }) {
		return Module{}, false
	}
	return Module{Files: filesOf(stored.Entries), Hash: stored.Hash}, true
}

// ancestor is a commit, and some later ones that branches or tags were at.
// While one of those is still listed, a clone is sure to hold the commit.
type ancestor struct {
	Commit string
	Tips   []string
}

func (s store) rememberCommit(repository, ref, commit string, tips []string) {
	cache.Put(s.dir, ancestors, repository+" "+ref, ancestor{commit, tips})
}

// recallCommit returns the commit that a ref was found to name, if a clone still holds it, and otherwise "".
func (s store) recallCommit(repository, ref string, refs *git.Refs) string {
	known, _ := cache.Get[ancestor](s.dir, ancestors, repository+" "+ref)
	if len(known.Tips) > 0 && slices.ContainsFunc(refs.Commits(), func(tip string) bool {
		return slices.Contains(known.Tips, tip)
	}) {
		return known.Commit
	}
	return ""
}
