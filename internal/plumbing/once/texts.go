package once

import (
	"strings"
	"sync/atomic"
)

// entryCost is charged for each text in addition to its length, so that many short texts reach the limit too.
const entryCost = 256

// Texts remembers what was computed from each text, and forgets everything when the texts add up to more than Limit
// bytes. Unlike a [Map] it can therefore be a package variable in a program that runs for months.
type Texts[V any] struct {
	Limit int64

	current atomic.Pointer[generation[V]]
}

// generation is what a [Texts] has remembered since it last forgot everything.
type generation[V any] struct {
	values Map[string, V]
	size   atomic.Int64
}

// Get returns the value for text, and calls compute unless that value is still remembered.
func (t *Texts[V]) Get(text string, compute func(text string) V) V {
	g := t.current.Load()
	for ; g == nil; g = t.current.Load() {
		t.current.CompareAndSwap(nil, new(generation[V]))
	}
	if value, known := g.values.Peek(text); known {
		return value
	}
	text = strings.Clone(text) // the text may be part of a much larger string, which the key would keep alive
	return g.values.Get(text, func() V {
		if g.size.Add(entryCost+int64(len(text))) > t.Limit {
			t.current.CompareAndSwap(g, nil)
		}
		return compute(text)
	})
}
