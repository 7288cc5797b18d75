// Package parsed is the parse cache. It keeps the facts of each file by its content, within a run and from run to run.
package parsed

import (
	"crypto/sha256"
	"sync/atomic"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Store holds the facts of the contents that were parsed. It is safe for concurrent use. A nil Store keeps nothing.
//
// It is saved as one pack for each repository, since a file for each entry would cost as much to open as the source does.
type Store struct {
	dir        cache.Dir
	repository string
	today      int

	saved pack
	used  once.Map[key, Facts]
	slab  slab
	grown atomic.Bool
}

// key is half of a SHA-256.
type key [sha256.Size / 2]byte

func keyOf(kind string, src []byte) key {
	hash := sha256.New()
	hash.Write([]byte(kind + "\x00"))
	hash.Write(src)
	return key(hash.Sum(nil))
}

// Open returns the store of one repository, with whatever a run of this very build has saved.
func Open(dir cache.Dir, repository string, now time.Time) *Store {
	if dir != "" && build() == "" {
		dir = ""
	}
	s := &Store{dir: dir, repository: repository, today: int(now.Unix() / (24 * 60 * 60))}
	if content, ok := dir.Read(shelf, repository); ok {
		s.saved = readPack(string(content))
	}
	return s
}

// Get returns the facts in src. kind tells apart the ways to read one content.
func (s *Store) Get(kind string, src []byte, parse func() Facts) Facts {
	if s == nil {
		return parse()
	}
	k := keyOf(kind, src)
	fresh := false
	facts := s.used.Get(k, func() Facts {
		if e, ok := s.saved.get(k); ok {
			return Facts{e.packed, s.slab.keep(quotesOf(e.packed, src))}
		}
		facts := parse()
		fresh = true
		return Facts{s.slab.keep(facts.packed), s.slab.keep(facts.quotes)}
	})
	if fresh {
		s.grown.Store(true) // set any earlier, a concurrent Save could clear the flag and miss the entry
	}
	return facts
}

// Save writes the pack if it has grown.
func (s *Store) Save() {
	if s.grown.Swap(false) && s.dir != "" {
		s.dir.Write(shelf, s.repository, s.saved.renewed(s.used.Known(), s.today))
	}
}
