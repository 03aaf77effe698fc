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

// NeedsRoom is false, since only a guest loads a base state.
func NeedsRoom(length, capacity int) bool { return false }
