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
	// modulesBucket caches packages under keys that fix their content: a commit, or an archive's checksum.
	modulesBucket cache.Bucket = "modules-2"
	// reachableBucket caches the commits that were found in a repository's history.
	reachableBucket cache.Bucket = "ancestors-1"
)

// store keeps modules from run to run. It is safe for concurrent use.
type store struct {
	dir   cache.Dir
	whole *wholePackages // nil unless modules are to be installed
}

type storedModule struct {
	Entries []entry
	Hash    workspace.ModuleHash
}

// commitKey returns the cache key of a checkout, or "" with no commit. It holds the depth, since a shallow clone may
// not reach the submodules that a full one gets.
func commitKey(repository, commit string, depth int) string {
	if commit == "" {
		return ""
	}
	return fmt.Sprintln(repository, commit, depth)
}

// collect returns the module whose entries fill adds. It caches the module under a key that fixes its content, unless
// that key is "" or the configuration holds credentials: a CI's cache may have more readers than the module.
func (s store) collect(key string, fill func(*content) error) (Module, error) {
	c := new(content)
	archive, err := s.whole.spool(c, fill)
	if err != nil {
		return Module{}, err
	}
	m := c.module()
	m.Archive = archive.zip
	hasCredentials := func(e entry) bool { return source.ContainsCredentials(string(e.Text)) }
	if key == "" || s.dir == "" {
		return m, nil
	}
	m.HasCredentials = slices.ContainsFunc(c.entries, hasCredentials)
	if !m.HasCredentials {
		cache.Put(s.dir, modulesBucket, key, storedModule{c.entries, m.Hash})
		m.cacheKey = s.whole.save(key, archive)
	}
	return m, nil
}

// load returns a cached module, unless that lacks the content of a file which this run reads or installs.
func (s store) load(key string) (Module, bool) {
	if s.whole != nil {
		return s.whole.load(key)
	}
	stored, ok := cache.Get[storedModule](s.dir, modulesBucket, key)
	if !ok || slices.ContainsFunc(stored.Entries, func(e entry) bool { return e.shouldKeep() && !e.Kept }) {
		return Module{}, false
	}
	return Module{Files: filesOf(stored.Entries), Hash: stored.Hash}, true
}

// reachableCommit records a commit and the ref tips that contained it. While the remote lists one of those
// tips, a clone has the commit.
type reachableCommit struct {
	Commit string
	Tips   []string
}

// saveReachable caches the commit that a ref names, with the ref tips that contain it.
func (s store) saveReachable(repository, ref, commit string, tips []string) {
	cache.Put(s.dir, reachableBucket, repository+" "+ref, reachableCommit{commit, tips})
}

// loadReachable returns the commit that a ref was found to name, if a clone still holds it, and otherwise "".
func (s store) loadReachable(repository, ref string, refs *git.Refs) string {
	known, _ := cache.Get[reachableCommit](s.dir, reachableBucket, repository+" "+ref)
	wasTip := func(commit string) bool { return slices.Contains(known.Tips, commit) }
	if len(known.Tips) > 0 && slices.ContainsFunc(refs.Commits(), wasTip) {
		return known.Commit
	}
	return ""
}
