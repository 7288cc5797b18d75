package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const headroom = 56 << 20

// paceCollector sets, after each collection, how far the heap may grow before the next, unless the user has set a pace.
//
// Go's default is to twice what is live. That suits neither end: a small audit would collect all the time, and a very
// large one would need twice the memory that it uses. A memory limit would not do, since it counts the gaps between
// live objects too.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 4<<20)
	debug.SetGCPercent(int(100 * max(headroom, live/3) / live))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
