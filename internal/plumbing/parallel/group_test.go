package parallel

import (
	"strings"
	"sync/atomic"
	"testing"
)

func TestAPanicInANestedWorkerReachesTheCaller(t *testing.T) {
	var done atomic.Int64
	caught := Catch(func() {
		Each(2, 2, func(outer int) {
			Each(2, 2, func(inner int) {
				if outer+inner == 2 {
					panic("the last worker")
				}
				done.Add(1)
			})
		})
	})
	if caught == nil || !strings.HasPrefix(caught.Error(), "internal error: the last worker\n") {
		t.Fatalf("got %v", caught)
	}
	if !strings.Contains(caught.stack, "group_test.go") || done.Load() != 3 {
		t.Errorf("%d workers have ended, and the stack is\n%s", done.Load(), caught.stack)
	}
}
