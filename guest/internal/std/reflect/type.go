//go:build orrery

// Package reflect is the part of Go's reflect that the library uses. Programs may
// not import it, so it trusts its callers and checks for no misuse.
package reflect

import (
	"github.com/orrery/orrery/guest/internal/std/runtime"
	"strconv"
)

// A Kind is a class of types.
type Kind uint

// The kinds, numbered as in Go.
const (
	Invalid Kind = iota
	Bool
	Int
	Int8
	Int16
	Int32
	Int64
	Uint
	Uint8
	Uint16
	Uint32
	Uint64
	Uintptr
	Float32
	Float64
	Complex64
	Complex128
	Array
	Chan
	Func
	Interface
	Map
	Pointer
	Slice
	String
	Struct
	UnsafePointer
)

// A Type is a Go type. Identical types are equal.
type Type = *descriptor

type descriptor struct{ raw runtime.Type }

func wrap(t *runtime.Type) Type { return runtime.At[descriptor](runtime.AddressOf(t)) }

// TypeOf returns the dynamic type of v.
func TypeOf(v any) Type { return wrap(runtime.Unpack(v).Type) }

// TypeFor returns the type T.
func TypeFor[T any]() Type { return TypeOf((*T)(nil)).Elem() }

// PointerTo returns the type *t. If the program has no such type then it has no
// method that the library looks for, so one that is made here serves as well.
func PointerTo(t Type) Type {
	if t.raw.PointerTo != nil {
		return wrap(t.raw.PointerTo)
	}
	p := *TypeOf((*byte)(nil))
	p.raw.Elem = &t.raw
	return &p
}

// Kind returns the kind of t.
func (t *descriptor) Kind() Kind { return Kind(t.raw.Kind) }

// String returns t as it is written, with its package's name.
func (t *descriptor) String() string { return t.raw.Text() }

// Name returns the name of a named or basic type, and otherwise "".
func (t *descriptor) Name() string {
	text := t.raw.Text()
	if t.raw.Flags&runtime.Named != 0 {
		for text[0] != '.' {
			text = text[1:]
		}
		return text[1:]
	}
	if t.Kind() < Array || t.Kind() == String || text == "error" {
		return text
	}
	return ""
}

// Size returns the bytes that a value takes in this memory.
func (t *descriptor) Size() uintptr { return uintptr(t.raw.Size) }

// Elem returns the element type of an array, map, pointer or slice.
func (t *descriptor) Elem() Type { return wrap(t.raw.Elem) }

// Key returns the key type of a map.
func (t *descriptor) Key() Type { return wrap(t.raw.Key()) }

// Len returns the length of an array.
func (t *descriptor) Len() int { return int(t.raw.Len) }

// NumField returns the number of fields of a struct.
func (t *descriptor) NumField() int { return int(t.raw.Len) }

// NumMethod returns the number of methods of an interface type.
func (t *descriptor) NumMethod() int { return int(t.raw.Len) }

// Comparable reports whether == applies to t.
func (t *descriptor) Comparable() bool { return t.raw.Flags&runtime.Comparable != 0 }

// Implements reports whether t has the methods of the interface type u.
func (t *descriptor) Implements(u Type) bool { return runtime.Implements(&t.raw, &u.raw) }

// AssignableTo reports whether t is u or implements it.
func (t *descriptor) AssignableTo(u Type) bool {
	return t == u || u.Kind() == Interface && t.Implements(u)
}

// A StructField describes a field of a struct.
type StructField struct {
	Name      string
	PkgPath   string // not empty if the field is unexported
	Type      Type
	Tag       StructTag
	Anonymous bool
}

// IsExported reports whether the field is exported.
func (f StructField) IsExported() bool { return f.PkgPath == "" }

// Field returns a field of a struct.
func (t *descriptor) Field(i int) StructField {
	f := t.raw.Field(uint32(i))
	path := ""
	if f.Label.Flags&runtime.Exported == 0 {
		path = "main"
	}
	return StructField{f.Label.Name(), path, wrap(f.Type), StructTag(f.Label.Tag()), f.Label.Flags&runtime.Embedded != 0}
}

// A StructTag is the tag of a field: pairs of the form key:"value".
type StructTag string

// Get returns the value for key, or "".
func (tag StructTag) Get(key string) string {
	for rest := string(tag); rest != ""; {
		colon := 0
		for colon < len(rest) && rest[colon] > ' ' && rest[colon] != ':' && rest[colon] != '"' {
			colon++
		}
		if rest[0] == ' ' {
			rest = rest[1:]
			continue
		}
		end := colon + 2
		if colon == 0 || end > len(rest) || rest[colon:end] != `:"` {
			break
		}
		for ; end < len(rest) && rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		if end >= len(rest) {
			break
		}
		if rest[:colon] == key {
			value, _ := strconv.Unquote(rest[colon+1 : end+1])
			return value
		}
		rest = rest[end+1:]
	}
	return ""
}
