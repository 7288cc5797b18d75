// Package once avoids repeated work: it computes a value one time per key, however many goroutines ask.
package once

import (
	"maps"
	"sync"
)

// Map is a compute-once cache. Its zero value is ready to use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	values  map[K]V // not kept in their cells, which would be much of what the garbage collector has to mark
	running map[K]*cell[V]

	forgotten int // since values was made
}

// fewValues is how many values are not worth making a smaller map for.
const fewValues = 1000

// cell holds a value while it is computed, for the callers that wait for it.
type cell[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value for key, calling compute if nobody has yet.
// Only callers of the same key wait for each other.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, c := m.find(key)
	if c == nil {
		return value
	}
	c.once.Do(func() {
		c.value = compute()
		m.finish(key, c.value)
	})
	return c.value
}

// find returns the value for key if it is known, or else the cell in which the value is computed.
func (m *Map[K, V]) find(key K) (V, *cell[V]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, known := m.values[key]
	if known {
		return value, nil
	}
	if m.values == nil {
		m.values, m.running = map[K]V{}, map[K]*cell[V]{}
	}
	if m.running[key] == nil {
		m.running[key] = new(cell[V])
	}
	return value, m.running[key]
}

// finish stores a computed value, and drops its cell.
func (m *Map[K, V]) finish(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values[key] = value
	delete(m.running, key)
}

// Peek returns the value for key if it has been computed, and waits for nothing.
func (m *Map[K, V]) Peek(key K) (value V, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, known = m.values[key]
	return value, known
}

// Forget drops the value for key, so that it is computed again if it is asked for.
func (m *Map[K, V]) Forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.values[key]; !known {
		return
	}
	delete(m.values, key)
	m.forgotten++
	if m.forgotten > len(m.values)+fewValues { // a map never gives back its room
		m.values, m.forgotten = maps.Collect(maps.All(m.values)), 0
	}
}

// Len returns how many values are known.
func (m *Map[K, V]) Len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.values)
}

// Known returns a copy of the values that have been computed so far.
func (m *Map[K, V]) Known() map[K]V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.values)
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

// Peek returns the value for key if it has been computed without a failure, and waits for nothing.
func (m *ErrMap[K, V]) Peek(key K) (value V, known bool) {
	r, known := m.results.Peek(key)
	return r.value, known && r.err == nil
}

// Forget drops the outcome for key, so that it is computed again if it is asked for.
func (m *ErrMap[K, V]) Forget(key K) { m.results.Forget(key) }
