package modules

import (
	"fmt"
	"slices"
)

// table holds a module's blocks of one kind, in the order read.
type table[T interface{ declared() declaration }] struct {
	items []T
	index map[string]int // nil while there are few items: most tables stay so, and a map would double their size
}

const fewItems = 8

func (t *table[T]) get(address string) (*T, bool) {
	if i, ok := t.index[address]; ok {
		return &t.items[i], true
	}
	for i := len(t.index); i < len(t.items); i++ {
		if t.items[i].declared().address == address {
			return &t.items[i], true
		}
	}
	return nil, false
}

// reserve makes room for so many more items.
func (t *table[T]) reserve(count int) { t.items = slices.Grow(t.items, count) }

// put adds an item, or replaces the one at its address.
func (t *table[T]) put(item T) {
	if old, ok := t.get(item.declared().address); ok {
		*old = item
		return
	}
	if t.items = append(t.items, item); len(t.items) <= fewItems {
		return
	}
	if t.index == nil {
		t.index = make(map[string]int, cap(t.items))
	}
	for i := len(t.index); i < len(t.items); i++ {
		t.index[t.items[i].declared().address] = i
	}
}

func (t *table[T]) add(f *folder, items []T) {
	t.reserve(len(items))
	for _, item := range items {
		d := item.declared()
		if first, ok := t.get(d.address); ok {
			f.fault(d.pos, fmt.Sprintf("%s is declared twice, first %s", d.address, where((*first).declared().pos)), "rename or remove one of the two")
		} else {
			t.put(item)
		}
	}
}

func (t *table[T]) override(f *folder, items []T, merge func(base *T, over T)) {
	for _, item := range items {
		d := item.declared()
		if base, ok := t.get(d.address); ok {
			merge(base, item)
		} else if !f.lacksBlocks {
			f.fault(d.pos, fmt.Sprintf("there is no %s to override", d.address), "remove it, or move it to a file that is not an override")
		}
	}
}
