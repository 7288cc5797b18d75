// Package parsed keeps what has been taken from files, by their content. So each content is parsed once, and once only between runs.
package parsed

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/cache"
)

const (
	shelf cache.Shelf = "parsed"

	// These bound one pack. The facts of 10,000 ordinary roots take a third of that.
	maxPackSize = 64 << 20
	maxIdleDays = 30
)

// Store is safe for concurrent use. A nil Store keeps nothing.
//
// It is saved as one pack for each repository, since a file for each entry would cost as much to open as the source does.
type Store struct {
	dir        cache.Dir
	repository string
	today      int

	saving  sync.RWMutex // keeps a half-made entry out of the pack
	mu      sync.Mutex
	entries map[key]*entry
	grown   bool
}

type key string // half of a SHA-256

type entry struct {
	key   key
	facts Facts
	day   int // when it was last used
	saved bool
	fill  sync.Once
}

// pack is a store as it is saved.
type pack struct {
	build   string
	entries []*entry
}

func codePack(c *Coder, p *pack) {
	if Text(c, &p.build); p.build != build() {
		return // another build may take other facts, or pack them otherwise
	}
	List(c, &p.entries, func(c *Coder, e **entry) {
		Optional(c, e, func(c *Coder, e *entry) {
			Text(c, &e.key)
			Text(c, &e.facts.packed)
			List(c, &e.facts.spans, func(c *Coder, s *span) {
				Number(c, &s.offset)
				Number(c, &s.size)
			})
			Number(c, &e.day)
		})
	})
}

// Open returns the store of one repository, with whatever a run of this very build has saved.
func Open(dir cache.Dir, repository string, now time.Time) *Store {
	if dir != "" && build() == "" {
		dir = ""
	}
	s := &Store{dir: dir, repository: repository, today: int(now.Unix() / (24 * 60 * 60))}
	var saved []*entry
	if content, ok := dir.Read(shelf, repository); ok {
		saved = Decode(Facts{packed: string(content)}, "", codePack).entries
	}
	s.entries = make(map[key]*entry, len(saved))
	for _, e := range saved {
		s.entries[e.key], e.saved = e, true
	}
	return s
}

// Get returns the facts in src. kind tells apart the ways to read one content.
func (s *Store) Get(kind string, src []byte, parse func() Facts) Facts {
	if s == nil {
		return parse()
	}
	hash := sha256.New()
	hash.Write([]byte(kind + "\x00"))
	hash.Write(src)
	s.saving.RLock()
	defer s.saving.RUnlock()
	e := s.entry(key(hash.Sum(nil)[:sha256.Size/2]))
	e.fill.Do(func() {
		if e.saved {
			e.facts.quote(src)
		} else {
			e.facts = parse()
		}
	})
	return e.facts
}

func (s *Store) entry(k key) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[k]
	if e == nil {
		e = &entry{key: k}
		s.entries[k], s.grown = e, true
	}
	e.day = s.today
	return e
}

// Save writes the pack if it has grown, without what has long been idle.
func (s *Store) Save() {
	s.saving.Lock()
	defer s.saving.Unlock()
	if !s.grown || s.dir == "" {
		return
	}
	s.grown = false
	kept, size := slices.SortedFunc(maps.Values(s.entries), func(a, b *entry) int { return cmp.Compare(b.day, a.day) }), 0
	for i, e := range kept {
		if size += len(e.key) + len(e.facts.packed) + 4*len(e.facts.spans); size > maxPackSize || e.day < s.today-maxIdleDays {
			kept = kept[:i]
			break
		}
	}
	c := &Coder{written: make([]byte, 0, size+size/8)} // made once, since this is when a large audit's memory peaks
	codePack(c, &pack{build(), kept})
	s.dir.Write(shelf, s.repository, c.written)
}
