package collector

import (
	"runtime"
	"syscall"
)

// Prepare asks for huge pages under the next so many bytes that the heap grows by. A short
// process spends a fifth of its time on the faults of small ones. It costs one collection.
func Prepare(bytes int) {
	room := untouched(bytes)
	if syscall.Madvise(room, syscall.MADV_HUGEPAGE) == nil {
		runtime.GC() // the advice outlasts the slice
	}
}
