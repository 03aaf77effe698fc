//go:build !linux

package collector

// Prepare does nothing where a process cannot ask for huge pages.
func Prepare(int) {}
