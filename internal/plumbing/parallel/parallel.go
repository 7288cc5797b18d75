// Package parallel spreads work over a bounded number of goroutines.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// Local is the number of workers for work on this machine's files. It is twice the cores, since a worker may wait for
// the disk, for the engine, or for another worker's parse.
func Local() int { return 2 * runtime.GOMAXPROCS(0) }

// Remote is the number of workers for work that mostly waits for a server.
const Remote = 32

// Each calls work for each index below count, on at most workers goroutines, and waits for all calls.
// A caller that stores each result at its index gets the results in a stable order.
func Each(workers, count int, work func(i int)) {
	var next atomic.Int64
	var group Group
	for range min(count, workers) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	group.Wait()
}

// Slots limits how many goroutines do one kind of work at a time. Its capacity is that number.
type Slots chan struct{}

// Take waits for a slot, and returns the function that gives it back.
func (s Slots) Take() (release func()) {
	s <- struct{}{}
	return func() { <-s }
}
