package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	headroom    = 64 << 20
	usualMemory = 400 << 20
)

// paceCollector sets, after each collection, how far the heap may grow before the next, unless the user has set a pace.
//
// Go's default is to twice what is live. That suits neither end: the parser makes a hundred bytes of garbage for each that it
// reads, so a small audit would collect all the time, and a very large one would need twice the memory that it uses.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 8<<20)
	debug.SetGCPercent(int(100 * (headroom + 4*live) / live))
	debug.SetMemoryLimit(max(usualMemory, live*3/2)) // with less to spare, a still larger audit would do nothing but collect
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
