package download

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

const (
	// modulesBucket caches packages under keys that fix their content: a commit, or an archive's checksum.
	modulesBucket cache.Bucket = "modules-3"
	// reachableBucket caches the commits that were found in a repository's history.
	reachableBucket cache.Bucket = "ancestors-1"
	// seenBucket caches when a repository last had a commit that a registry names.
	seenBucket cache.Bucket = "seen-1"
)

// seenFor is how long a repository is taken to keep a commit that it was seen to have.
const seenFor = 24 * time.Hour

// store keeps modules from run to run. It is safe for concurrent use.
type store struct {
	dir   cache.Dir
	whole *wholePackages // nil unless modules are to be installed
}

// storedModule is the first line of an entry of [modulesBucket], as JSON. The texts of the files follow as they are,
// since decoding those would take longer than all that an audit does with them.
type storedModule struct {
	Entries []entry
	Hash    workspace.ModuleHash
}

func (m storedModule) encode() []byte {
	head, _ := json.Marshal(m) // every field has a JSON form
	parts := [][]byte{head, []byte("\n")}
	for _, e := range m.Entries {
		parts = append(parts, e.text)
	}
	return slices.Concat(parts...)
}

func decodeModule(stored []byte) (m storedModule, ok bool) {
	head, texts, _ := bytes.Cut(stored, []byte("\n"))
	if json.Unmarshal(head, &m) != nil {
		return m, false
	}
	rest := bytes.NewBuffer(texts)
	for i, e := range m.Entries {
		if e.Kept {
			m.Entries[i].text = slices.Clip(rest.Next(int(max(e.Size, 0))))
		}
	}
	return m, true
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
	hasCredentials := func(e entry) bool { return source.ContainsCredentials(string(e.text)) }
	if key == "" || s.dir == "" {
		return m, nil
	}
	m.HasCredentials = slices.ContainsFunc(c.entries, hasCredentials)
	if !m.HasCredentials {
		s.dir.Write(modulesBucket, key, storedModule{c.entries, m.Hash}.encode())
		m.cacheKey = s.whole.save(key, archive)
	}
	return m, nil
}

// load returns a cached module, unless that lacks the content of a file which this run reads or installs.
func (s store) load(key string) (Module, bool) {
	if s.whole != nil {
		return s.whole.load(key)
	}
	encoded, _ := s.dir.Read(modulesBucket, key)
	stored, ok := decodeModule(encoded)
	if !ok || slices.ContainsFunc(stored.Entries, func(e entry) bool { return e.shouldKeep() && !e.Kept }) {
		return Module{}, false
	}
	return Module{Files: filesOf(stored.Entries), Hash: stored.Hash}, true
}

// loadCommit is [store.load] for a commit of a repository.
func (s store) loadCommit(repository, commit string, depth int) (Module, bool) {
	m, cached := s.load(commitKey(repository, commit, depth))
	m.Commit = commit
	return m, cached
}

// saveSeen caches that a repository has a commit now.
func (s store) saveSeen(repository, commit string) {
	cache.Put(s.dir, seenBucket, repository+" "+commit, time.Now())
}

// wasSeenLately reports whether a repository has had a commit within [seenFor].
func (s store) wasSeenLately(repository, commit string) bool {
	seen, _ := cache.Get[time.Time](s.dir, seenBucket, repository+" "+commit)
	return time.Since(seen).Abs() < seenFor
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
	if slices.ContainsFunc(known.Tips, refs.IsTip) {
		return known.Commit
	}
	return ""
}
