package decode

import (
	"fmt"
	"unicode/utf8"

	"github.com/orrery/orrery/internal/wasm"
)

// An Error says where and why a module is refused.
type Error struct {
	Offset int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s (at byte %d)", e.Reason, e.Offset) }

// A reader consumes data[pos:]. Its methods panic with an *Error, which
// Decode recovers, so that the grammar reads without a check at every step.
type reader struct {
	data []byte // from the start of the module, so that pos is a file offset
	pos  int
}

func (r *reader) fail(format string, args ...any) {
	panic(&Error{Offset: r.pos, Reason: fmt.Sprintf(format, args...)})
}

func (r *reader) left() int { return len(r.data) - r.pos }

func (r *reader) byte() byte {
	if r.pos >= len(r.data) {
		r.fail("unexpected end")
	}
	r.pos++
	return r.data[r.pos-1]
}

func (r *reader) take(n uint32) []byte {
	if int64(n) > int64(r.left()) {
		r.fail("unexpected end: %d bytes are declared and %d remain", n, r.left())
	}
	r.pos += int(n)
	return r.data[r.pos-int(n) : r.pos : r.pos]
}

// sized returns a reader for the next item, which follows its length.
func (r *reader) sized() reader {
	n := len(r.take(r.uint()))
	return reader{data: r.data[:r.pos], pos: r.pos - n}
}

func (r *reader) uint() uint32 {
	var v uint32
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			r.fail("integer is too long")
		}
		v |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

// int reads a signed integer of the given width.
func (r *reader) int(bits int) int64 {
	var v int64
	for shift := 0; ; shift += 7 {
		b := r.byte()
		group := int64(int8(b<<1) >> 1)
		if room := bits - shift; room <= 7 {
			if sign := group >> (room - 1); b >= 0x80 || sign != 0 && sign != -1 {
				r.fail("integer is too long")
			}
		}
		if b < 0x80 {
			return v | group<<shift
		}
		v |= int64(b&0x7f) << shift
	}
}

// count reads the length of a vector. Every item takes at least a byte, so
// a short module cannot ask for a large allocation.
func (r *reader) count(what string, limit int) int {
	n := int64(r.uint())
	if n > int64(limit) {
		r.fail("%d %s exceed the limit of %d", n, what, limit)
	}
	if n > int64(r.left()) {
		r.fail("%d %s are declared in %d bytes", n, what, r.left())
	}
	return int(n)
}

// index reads an index into a list of n items.
func (r *reader) index(what string, n int) uint32 {
	i := r.uint()
	if int64(i) >= int64(n) {
		r.fail("%s %d does not exist", what, i)
	}
	return i
}

func (r *reader) name() string {
	b := r.take(uint32(r.count("bytes of name", maxName)))
	if !utf8.Valid(b) {
		r.fail("name is not UTF-8")
	}
	return string(b)
}

func (r *reader) valueType() wasm.Type {
	t := r.byte()
	if t < wasm.F64 || t > wasm.I32 {
		r.fail("value type %#02x is not allowed: only i32, i64, f32 and f64 are", t)
	}
	return t
}

func (r *reader) flag(what string) bool {
	b := r.byte()
	if b > 1 {
		r.fail("%s %#02x is not allowed", what, b)
	}
	return b == 1
}
