// Package once computes a value one time per key, however many goroutines ask.
package once

import "sync"

// Map is a compute-once cache. Its zero value is ready to use.
type Map[K comparable, V any] struct {
	mu    sync.Mutex
	cells map[K]*cell[V]
}

type cell[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for key, calling compute if nobody has yet.
// Only callers of the same key wait for each other.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	c := m.cell(key)
	c.once.Do(func() { c.value = compute() })
	return c.value
}

func (m *Map[K, V]) cell(key K) *cell[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	c, ok := m.cells[key]
	if !ok {
		if m.cells == nil {
			m.cells = map[K]*cell[V]{}
		}
		c = new(cell[V])
		m.cells[key] = c
	}
	return c
}

// ErrMap is a [Map] for work that can fail. It remembers failures too.
type ErrMap[K comparable, V any] struct {
	results Map[K, result[V]]
}

type result[V any] struct {
	value V
	err   error
}

// Get returns the outcome for key, calling compute if nobody has yet.
func (m *ErrMap[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	r := m.results.Get(key, func() result[V] {
		value, err := compute()
		return result[V]{value, err}
	})
	return r.value, r.err
}
