package main

import (
	"os"
	"runtime/debug"
)

// ballast counts as live heap, and takes no memory since it is never touched.
var ballast []byte //nolint:unused // holding it is its use

// paceCollector lets the heap grow by 64 MiB and half of what is live between collections, unless the user has set a pace.
//
// Go's default is by all that is live. That suits neither end: the parser makes a hundred bytes of garbage for each that it
// reads, so a small audit would collect all the time, and a very large one would need twice the memory that it uses.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 128<<20)
		debug.SetGCPercent(50)
	}
}
