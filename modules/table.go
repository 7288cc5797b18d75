package modules

import "fmt"

// table holds a module's blocks of one kind, in the order read.
type table[T interface{ declared() declaration }] struct {
	items []T
	index map[string]int
}

func (t *table[T]) get(address string) (*T, bool) {
	i, ok := t.index[address]
	if !ok {
		return nil, false
	}
	return &t.items[i], true
}

// reserve makes room in an empty table for the items of some files.
func (t *table[T]) reserve(files []*file, items func(*file) []T) {
	count := 0
	for _, f := range files {
		count += len(items(f))
	}
	t.items, t.index = make([]T, 0, count), make(map[string]int, count)
}

// put adds an item, or replaces the one at its address.
func (t *table[T]) put(item T) {
	address := item.declared().address
	if old, ok := t.get(address); ok {
		*old = item
		return
	}
	if t.index == nil {
		t.index = map[string]int{}
	}
	t.index[address] = len(t.items)
	t.items = append(t.items, item)
}

func (t *table[T]) add(f *folder, items []T) {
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
