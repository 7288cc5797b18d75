package tfdir

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// Table holds a module's blocks of one kind, in the order read.
type Table[T interface{ Declared() tffile.Declaration }] struct {
	Items []T

	// index is nil while there are few items: most tables stay that small, and a map would double their size.
	index map[string]int
}

const fewItems = 8

// Get returns the block at an address.
func (t *Table[T]) Get(address string) (*T, bool) {
	if i, ok := t.index[address]; ok {
		return &t.Items[i], true
	}
	for i := len(t.index); i < len(t.Items); i++ {
		if t.Items[i].Declared().Address == address {
			return &t.Items[i], true
		}
	}
	return nil, false
}

// emptied returns a table with no items that has the memory of this one.
func (t *Table[T]) emptied() Table[T] {
	const mostKept = 512 // a larger map would be slow to clear each time
	if len(t.Items) > mostKept {
		return Table[T]{}
	}
	clear(t.index)
	return Table[T]{t.Items[:0], t.index}
}

// reserve makes room for so many more items.
func (t *Table[T]) reserve(count int) { t.Items = slices.Grow(t.Items, count) }

// Put adds an item, or replaces the one at its address.
func (t *Table[T]) Put(item T) {
	if old, ok := t.Get(item.Declared().Address); ok {
		*old = item
		return
	}
	t.Items = append(t.Items, item)
	if len(t.Items) <= fewItems {
		return
	}
	if t.index == nil {
		t.index = make(map[string]int, cap(t.Items))
	}
	for i := len(t.index); i < len(t.Items); i++ {
		t.index[t.Items[i].Declared().Address] = i
	}
}

// declareAll is [Table.declare] for each of some items.
func (t *Table[T]) declareAll(f *Folder, items []T) {
	t.reserve(len(items))
	for _, item := range items {
		t.declare(f, item)
	}
}

// declare adds an item. If its address is taken, it adds a fault to f instead.
func (t *Table[T]) declare(f *Folder, item T) {
	d := item.Declared()
	if first, ok := t.Get(d.Address); ok {
		const hint = "rename or remove one of the two"
		f.addRepeat(d.Pos, (*first).Declared().Pos, d.Address+" is declared twice, first", hint)
	} else {
		t.Put(item)
	}
}

// override merges each item into the one at its address. If there is none, it adds a fault to f.
func (t *Table[T]) override(f *Folder, items []T, merge func(base *T, over T)) {
	for _, item := range items {
		d := item.Declared()
		if base, ok := t.Get(d.Address); ok {
			merge(base, item)
		} else if !f.LacksBlocks {
			message := fmt.Sprintf("there is no %s to override", d.Address)
			f.AddFault(d.Pos, message, "remove it, or move it to a file that is not an override")
		}
	}
}
