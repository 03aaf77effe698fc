// Package host is the library's only way out of the guest. Guests cannot import it.
package host

import "unsafe"

// The statuses of ParseFloat.
const (
	OK = iota
	BadSyntax
	OutOfRange
)

// String views b as a string without copying. The view changes when b does.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
