// Package host is the library's only way to the host and to raw memory. Guests cannot import it.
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

// Bytes is the inverse of String, for a text that nothing else will read.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Masks for testing the bytes of a Word at once. For ASCII bytes, subtracting
// c × Ones sets the top bit of the first that is less than c.
const (
	Ones = 0x0101010101010101
	Tops = 0x80 * Ones
)
