// Package collector tunes Go's garbage collector. That is a program's choice, so no library calls it.
package collector

import (
	"os"
	"runtime/debug"
	"strings"
	"unsafe"
)

// ballast is never touched, so it takes no memory, but the collector counts it.
var ballast []byte

// untouched allocates without writing. make would zero all of a block that begins in used memory.
func untouched(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}

// Pace lets the heap grow by 32 MiB and half of what is live. Go's
// default collects a small heap every thousand calls, and doubles a large one.
func Pace() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = untouched(64 << 20)
		debug.SetGCPercent(50)
	}
}

// Limit makes the collector work harder as the process nears a number of bytes. It leaves an
// eighth for compiled code, which is not on the heap.
func Limit(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes - bytes/8 + int64(len(ballast)))
	}
}
