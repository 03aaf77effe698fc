package main

import (
	"os"
	"runtime/debug"
)

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast []byte //nolint:unused // it has only to stay alive

// paceCollector lets the heap grow by 32 MiB and half of what is live. Go's
// default collects a small heap every thousand calls, and doubles a large one.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 64<<20)
		debug.SetGCPercent(50)
	}
}
