//go:build !orrery

package host

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
)

// FormatFloat is strconv.FormatFloat.
func FormatFloat(f float64, verb byte, precision, bits int) []byte {
	return strconv.AppendFloat(nil, f, verb, precision, bits)
}

// Decimal is strconv.FormatInt in base 10.
func Decimal(i int64) string { return strconv.FormatInt(i, 10) }

// Fixed is strconv.FormatFloat with the verb 'f', for 64 bits.
func Fixed(f float64, precision int) string { return strconv.FormatFloat(f, 'f', precision, 64) }

// AppendFresh appends what Decimal or Fixed has just returned.
func AppendFresh(b []byte, fresh string) []byte { return append(b, fresh...) }

var kept any

// Keep holds one pointer for Kept.
func Keep[T any](p *T) { kept = p }

// Kept returns that pointer, or nil.
func Kept[T any]() *T {
	p, _ := kept.(*T)
	return p
}

// ParseFloat is strconv.ParseFloat, with OK, BadSyntax or OutOfRange for its error.
func ParseFloat(s string, bits int) (float64, int) {
	f, err := strconv.ParseFloat(s, bits)
	switch {
	case err == nil:
		return f, OK
	case errors.Is(err, strconv.ErrRange):
		return f, OutOfRange
	}
	return f, BadSyntax
}

// Write writes to standard output (1) or standard error (2).
func Write(fd int, b []byte) {
	_, _ = []*os.File{1: os.Stdout, 2: os.Stderr}[fd].Write(b)
}

// Exit ends the program.
func Exit(code int) { os.Exit(code) }

// Word returns the eight bytes of s from i on, the first lowest. Those past the
// end of s are arbitrary.
func Word(s string, i int) uint64 {
	word := []byte(`x"%\x"%x`)
	copy(word, s[i:])
	return binary.LittleEndian.Uint64(word)
}

// WordAt is Word for an index that needs no narrowing. It may be past the end.
func WordAt(s string, i uint32) uint64 { return Word(s, min(int(i), len(s))) }

// NeedsRoom is false, since only a guest loads a base state.
func NeedsRoom(length, capacity int) bool { return false }
