package once_test

import (
	"errors"
	"maps"
	"sync/atomic"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	const keys = 100
	var squares once.Map[int, int]
	var computed atomic.Int64
	parallel.Each(16, 16*keys, func(i int) {
		n := i / 16
		if got := squares.Get(n, func() int { computed.Add(1); return n * n }); got != n*n {
			t.Errorf("%d squared is %d", n, got)
		}
	})
	if computed.Load() != keys {
		t.Errorf("computed %d values for %d keys", computed.Load(), keys)
	}
}

func TestAValueIsKnownOnlyWhenItIsWhole(t *testing.T) {
	var m once.Map[string, int]
	m.Get("outer", func() int {
		m.Get("inner", func() int { return 1 })
		if known := m.Known(); !maps.Equal(known, map[string]int{"inner": 1}) {
			t.Errorf("known while outer is computed: %v", known)
		}
		if _, known := m.Peek("outer"); known {
			t.Error("outer is seen while it is computed")
		}
		return 2
	})
	if value, known := m.Peek("outer"); value != 2 || !known {
		t.Errorf("outer is seen as %d, %t", value, known)
	}
	if known := m.Known(); !maps.Equal(known, map[string]int{"inner": 1, "outer": 2}) {
		t.Errorf("known at the end: %v", known)
	}
}

func TestAFailureIsRemembered(t *testing.T) {
	var m once.ErrMap[string, int]
	first := errors.New("first")
	for _, outcome := range []error{first, nil} {
		if _, err := m.Get("key", func() (int, error) { return 0, outcome }); !errors.Is(err, first) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAMapThatShrinksKeepsTheRest(t *testing.T) {
	const count = 5000
	var m once.Map[int, int]
	for i := range count {
		m.Get(i, func() int { return i })
	}
	for i := range count - 1 {
		m.Forget(i)
	}
	if last, _ := m.Peek(count - 1); last != count-1 || m.Len() != 1 {
		t.Errorf("%d values are left, and the last is %d", m.Len(), last)
	}
}
