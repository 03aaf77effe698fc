//go:build orrery

package host

import (
	"runtime"
	"unsafe"
)

//go:wasmimport orrery_v1 format_float
func formatFloat(value float64, verb, precision, bits int32, ptr unsafe.Pointer, room int32) int32

//go:wasmimport orrery_v1 parse_float
func parseFloat(ptr unsafe.Pointer, size, bits int32, out unsafe.Pointer) int32

//go:wasmimport wasi_snapshot_preview1 fd_write
func fdWrite(fd int32, vectors unsafe.Pointer, count int32, written unsafe.Pointer) int32

//go:wasmimport wasi_snapshot_preview1 proc_exit
func procExit(code int32)

var (
	text    [32]byte
	parsed  float64
	written uint32
	vector  struct {
		data *byte
		size uint32
	}
)

// FormatFloat is strconv.FormatFloat. The result is valid until the next call.
func FormatFloat(f float64, verb byte, precision, bits int) []byte {
	precision = max(-1, min(precision, 1<<30))
	for buf := text[:]; ; {
		n := int(formatFloat(f, int32(verb), int32(precision), int32(bits), unsafe.Pointer(unsafe.SliceData(buf)), int32(len(buf))))
		if n <= len(buf) {
			return buf[:n]
		}
		buf = make([]byte, n)
	}
}

// Decimal is strconv.FormatInt in base 10.
func Decimal(i int64) string {
	start := runtime.TextStart()
	runtime.PutInt(i)
	return runtime.TextFrom(start)
}

// Fixed is strconv.FormatFloat with the verb 'f', for 64 bits.
func Fixed(f float64, precision int) string {
	start := runtime.TextStart()
	runtime.PutFloat(f, int32(max(-1, min(precision, 1<<30))))
	return runtime.TextFrom(start)
}

// AppendFresh appends what Decimal or Fixed has just returned, and frees that if it can.
func AppendFresh(b []byte, fresh string) []byte {
	start := runtime.AddressOf(unsafe.StringData(fresh))
	if b = append(b, fresh...); runtime.TextStart() == start+uint32(len(fresh)) {
		runtime.Retract(start)
	}
	return b
}

// Keep holds one pointer for Kept, until the call ends.
func Keep[T any](p *T) { runtime.Scratch = runtime.AddressOf(p) }

// Kept returns that pointer, or nil.
func Kept[T any]() *T { return runtime.At[T](runtime.Scratch) }

// ParseFloat is strconv.ParseFloat, with OK, BadSyntax or OutOfRange for its error.
func ParseFloat(s string, bits int) (float64, int) {
	status := parseFloat(unsafe.Pointer(unsafe.StringData(s)), int32(len(s)), int32(bits), unsafe.Pointer(&parsed))
	return parsed, int(status)
}

// Write writes to standard output (1) or standard error (2).
func Write(fd int, b []byte) {
	vector.data, vector.size = unsafe.SliceData(b), uint32(len(b))
	fdWrite(int32(fd), unsafe.Pointer(&vector), 1, unsafe.Pointer(&written))
	vector.data = nil
}

// Exit ends the program.
func Exit(code int) { procExit(int32(code)) }

// Word returns the eight bytes of s from i on, the first lowest. Those past the
// end of s are arbitrary; memory has room for them.
//
//orrery:inline
func Word(s string, i int) uint64 {
	return *runtime.At[uint64](runtime.AddressOf(unsafe.StringData(s)) + uint32(i))
}

// WordAt is Word for an index that needs no narrowing.
//
//orrery:inline
func WordAt(s string, i uint32) uint64 {
	return *runtime.At[uint64](runtime.AddressOf(unsafe.StringData(s)) + i)
}

// NeedsRoom reports whether a list that is being decoded should grow before it is full.
func NeedsRoom(length, capacity int) bool { return runtime.NeedsRoom(uint32(length), uint32(capacity)) }
