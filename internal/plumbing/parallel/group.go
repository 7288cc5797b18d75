package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Group is a [sync.WaitGroup] that hands a worker's panic to the goroutine which waits, where a caller can recover it.
type Group struct {
	workers sync.WaitGroup
	first   atomic.Pointer[Panic]
}

// Go starts a worker.
func (g *Group) Go(work func()) {
	g.workers.Go(func() { g.first.CompareAndSwap(nil, Catch(work)) })
}

// Wait waits for all workers, and then panics if one of them has.
func (g *Group) Wait() {
	g.workers.Wait()
	if caught := g.first.Load(); caught != nil {
		panic(caught)
	}
}

// Panic is a recovered panic, with the stack of the goroutine in which it began.
type Panic struct{ message, stack string }

func (p *Panic) Error() string { return "internal error: " + p.message + "\n" + p.stack }

// Catch calls work, and returns its panic, or nil if it has none.
func Catch(work func()) (caught *Panic) {
	defer func() {
		switch value := recover().(type) {
		case nil:
		case *Panic:
			caught = value
		default:
			caught = &Panic{fmt.Sprint(value), string(debug.Stack())}
		}
	}()
	work()
	return nil
}
