//go:build orrery

package runtime

import "unsafe"

// A Type describes a type. The compiler writes one for each type that needs it,
// so identical types have the same address.
type Type struct {
	Size      uint32
	Kind      uint8
	Flags     uint8
	textLen   uint16
	Elem      *Type   // for a struct, the address of its fields
	Len       uint32  // an array's elements, a struct's listed fields or an interface's methods; for a map, its key type
	PointerTo *Type   // if the program has that type
	text      Address // if the program can see it
}

// A Field describes a field of a struct.
type Field struct {
	Type   *Type
	Offset uint32
	Label  *Label
}

// A Label is followed by the name and the tag of a field, if the program can see them.
type Label struct {
	nameLen, tagLen uint16
	Flags           uint8
}

const (
	typeSize  = 24
	fieldSize = 12
	labelSize = 5
)

// Kinds that the runtime tells apart, numbered as in reflect.
const (
	kindFloat32   = 13
	kindFloat64   = 14
	kindArray     = 17
	kindFunc      = 19
	kindInterface = 20
	kindMap       = 21
	kindPointer   = 22
	kindSlice     = 23
	kindString    = 24
	kindStruct    = 25
)

// Flags of a Type.
const (
	hasPointers = 1 << iota
	plain       // values are equal if their bytes are
	Comparable
	Named  // by a declaration in a package
	Direct // an interface holds the value itself, not its address
)

// Flags of a Label.
const (
	Exported = 1 << iota
	Embedded
	blank
)

// Text returns t as it is written.
func (t *Type) Text() string { return unsafe.String(At[byte](t.text), t.textLen) }

// Key returns the key type of a map.
func (t *Type) Key() *Type { return At[Type](t.Len) }

// entrySize follows the descriptor of a map.
func (t *Type) entrySize() uint32 { return *At[uint32](AddressOf(t) + typeSize) }

// Field returns a field of a struct.
func (t *Type) Field(i uint32) *Field { return At[Field](AddressOf(t.Elem) + i*fieldSize) }

// Name returns the name of the field.
func (l *Label) Name() string { return unsafe.String(At[byte](AddressOf(l)+labelSize), l.nameLen) }

// Tag returns the tag of the field.
func (l *Label) Tag() string {
	return unsafe.String(At[byte](AddressOf(l)+labelSize+uint32(l.nameLen)), l.tagLen)
}

// An Interface is the content of an interface value.
type Interface struct {
	Type *Type
	Data Address
}

// A Slice is the content of a slice. A string is its first two fields.
type Slice struct {
	Data     Address
	Len, Cap uint32
}

// Unpack returns the content of v.
//
//orrery:intrinsic
func Unpack(v any) Interface

// Pack is the inverse of Unpack.
//
//orrery:intrinsic
func Pack(t *Type, data Address) any

// Implements reports whether t has the methods of the interface type i.
//
//orrery:intrinsic
func Implements(t, i *Type) bool

// equal compares the values of type t at a and b.
func equal(t *Type, a, b Address) bool {
	if t.Flags&plain != 0 {
		return equalBytes(a, b, t.Size)
	}
	switch t.Kind {
	case kindString:
		return *At[string](a) == *At[string](b)
	case kindFloat32:
		return *At[float32](a) == *At[float32](b)
	case kindFloat64:
		return *At[float64](a) == *At[float64](b)
	case kindInterface:
		return *At[any](a) == *At[any](b)
	case kindArray:
		for i := range t.Len {
			if offset := i * t.Elem.Size; !equal(t.Elem, a+offset, b+offset) {
				return false
			}
		}
	case kindStruct:
		for i := range t.Len {
			if f := t.Field(i); f.Label.Flags&blank == 0 && !equal(f.Type, a+f.Offset, b+f.Offset) {
				return false
			}
		}
	}
	return true
}

func equalInterfaces(t *Type, a Address, u *Type, b Address) bool {
	switch {
	case t != u || t == nil:
		return t == u
	case t.Flags&Comparable == 0:
		fail("comparing uncomparable type " + t.Text())
	case t.Flags&Direct != 0:
		return a == b
	}
	return equal(t, a, b)
}

// hash mixes the value of type t at a into h.
func hash(h uint64, t *Type, a Address) uint64 {
	if t.Flags&plain != 0 {
		return hashBytes(h, a, t.Size)
	}
	switch t.Kind {
	case kindString:
		return hashBytes(h, At[Slice](a).Data, At[Slice](a).Len)
	case kindFloat32, kindFloat64:
		if !equal(t, a, a) {
			return mix(h, nextNaN()) // so that NaNs do not all collide
		}
		if !equal(t, a, 0) { // the two zeros are one key
			return hashBytes(h, a, t.Size)
		}
	case kindInterface:
		return hashInterface(h, a)
	case kindArray:
		for i := range t.Len {
			h = hash(h, t.Elem, a+i*t.Elem.Size)
		}
	case kindStruct:
		for i := range t.Len {
			if f := t.Field(i); f.Label.Flags&blank == 0 {
				h = hash(h, f.Type, a+f.Offset)
			}
		}
	}
	return h
}

var nans uint64

func nextNaN() uint64 {
	nans++
	return nans
}

func hashInterface(h uint64, a Address) uint64 {
	v := At[Interface](a)
	switch {
	case v.Type == nil:
		return h
	case v.Type.Flags&Comparable == 0:
		fail("hash of unhashable type " + v.Type.Text())
	case v.Type.Flags&Direct != 0:
		return mix(h, uint64(v.Data))
	}
	return hash(h, v.Type, v.Data)
}

func hashBytes(h uint64, a Address, n uint32) uint64 {
	for ; n > 8; a, n = a+8, n-8 {
		h = mix(h, *At[uint64](a))
	}
	if n == 0 {
		return h
	}
	return mix(h, *At[uint64](a)<<((64-8*n)&63)+uint64(n))
}

func mix(h, word uint64) uint64 {
	h ^= word
	return (h ^ h>>32) * 0x9e3779b97f4a7c15
}
