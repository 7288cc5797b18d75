package parsed

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

const (
	shelf cache.Shelf = "parsed"

	// These limits bound one pack. The facts of 10,000 ordinary roots fit in it.
	maxPackSize = 64 << 20
	maxIdleDays = 30
)

// pack is a store as it is saved: the name of a build, and then entries. Its zero value is empty.
type pack struct {
	content string
	offsets map[key]int
}

type entry struct {
	key    key
	day    int // when it was last used
	packed string
}

func codeEntry(c *Coder, e *entry) {
	k := string(e.key[:])
	Text(c, &k)
	copy(e.key[:], k)
	Number(c, &e.day)
	Text(c, &e.packed)
}

func readPack(content string) pack {
	c := &Coder{reading: true, unread: content}
	var writer string
	if Text(c, &writer); writer != build() {
		return pack{} // another build may take other facts, or pack them otherwise
	}
	p := pack{content, map[key]int{}}
	for c.unread != "" {
		var e entry
		offset := len(content) - len(c.unread)
		codeEntry(c, &e)
		p.offsets[e.key] = offset
	}
	return p
}

func (p pack) get(k key) (e entry, found bool) {
	offset, found := p.offsets[k]
	if found {
		codeEntry(&Coder{reading: true, unread: p.content[offset:]}, &e)
	}
	return e, found
}

// renewed returns a pack's content with the facts that are in use, and without what has long been idle.
func (p pack) renewed(used map[key]Facts, today int) []byte {
	entries := make([]entry, 0, len(used))
	for k, facts := range used {
		entries = append(entries, entry{k, today, facts.packed})
	}
	for k := range p.offsets {
		e, _ := p.get(k)
		if _, renewed := used[k]; !renewed && e.day >= today-maxIdleDays {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.day, a.day) })
	return writePack(entries)
}

// writePack leaves out the last entries if there is no room for them.
func writePack(entries []entry) []byte {
	const overhead = len(key{}) + 8
	writer, size := build(), 0
	for i, e := range entries {
		if size += overhead + len(e.packed); size > maxPackSize {
			entries = entries[:i]
			break
		}
	}
	c := &Coder{written: make([]byte, 0, overhead+len(writer)+size)} // made once, since it is large
	Text(c, &writer)
	for i := range entries {
		codeEntry(c, &entries[i])
	}
	return c.written
}
