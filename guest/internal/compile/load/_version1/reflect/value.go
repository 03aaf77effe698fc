//go:build orrery

package reflect

import "github.com/orrery/orrery/guest/internal/std/runtime"

// A Value is a value of any type. It is valid only during one call, since the
// collector does not follow it.
type Value struct {
	typ     Type
	address runtime.Address
	flags   uint32
}

// layered guards the statements that a plain build leaves out.
const layered = true

const (
	addressable = 1 << iota
	immediate   // address is the value itself: a pointer, map or func
	unexported  // reached through an unexported field
	embedded    // is an unexported embedded field, whose exported fields are open
)

// inherited returns the flags that v passes to an element.
func (v Value) inherited() uint32 {
	if v.flags&(unexported|embedded) != 0 {
		return unexported
	}
	return 0
}

// ValueOf returns the value in v.
func ValueOf(v any) Value {
	content := runtime.Unpack(v)
	if content.Type != nil && content.Type.Flags&runtime.Direct != 0 {
		return Value{wrap(content.Type), content.Data, immediate}
	}
	return Value{wrap(content.Type), content.Data, 0}
}

// New returns a pointer to a new zero value.
func New(t Type) Value { return Value{PointerTo(t), runtime.Alloc(t.raw.Size), immediate} }

// MakeMap returns an empty map.
func MakeMap(t Type) Value { return Value{t, runtime.AddressOf(runtime.MakeMap()), immediate} }

// MakeSlice returns a slice of zero values.
func MakeSlice(t Type, length, capacity int) Value {
	s := &runtime.Slice{Data: runtime.AllocArray(capacity, t.raw.Elem.Size), Len: uint32(length), Cap: uint32(capacity)}
	return Value{t, runtime.AddressOf(s), 0}
}

// IsValid reports whether v holds a value.
func (v Value) IsValid() bool { return v.typ != nil }

// Kind returns the kind of v. A nil type reads as zero, which is Invalid.
func (v Value) Kind() Kind { return v.typ.Kind() }

// Type returns the type of v.
func (v Value) Type() Type { return v.typ }

// word returns the first word of v.
func (v Value) word() runtime.Address {
	if v.flags&immediate != 0 {
		return v.address
	}
	return *runtime.At[runtime.Address](v.address)
}

func (v Value) slice() *runtime.Slice { return runtime.At[runtime.Slice](v.address) }

// IsNil reports whether a func, interface, map, pointer or slice is nil.
func (v Value) IsNil() bool { return v.word() == 0 }

// Pointer returns the address in a func, map, pointer or slice.
func (v Value) Pointer() uintptr { return uintptr(v.word()) }

// Bool returns the value of a bool.
func (v Value) Bool() bool { return *runtime.At[bool](v.address) }

// unused is the number of bits of a word that an integer of v's type leaves.
func (v Value) unused() uint32 { return 64 - 8*v.typ.raw.Size }

// Int returns the value of a signed integer.
func (v Value) Int() int64 {
	n := v.unused()
	return *runtime.At[int64](v.address) << (n & 63) >> (n & 63)
}

// Uint returns the value of an unsigned integer.
func (v Value) Uint() uint64 {
	n := v.unused()
	return *runtime.At[uint64](v.address) << (n & 63) >> (n & 63)
}

// Float returns the value of a float.
func (v Value) Float() float64 {
	if v.Kind() == Float32 {
		return float64(*runtime.At[float32](v.address))
	}
	return *runtime.At[float64](v.address)
}

// String returns the value of a string.
func (v Value) String() string { return *runtime.At[string](v.address) }

// Len returns the length of an array, map, slice or string.
func (v Value) Len() int {
	switch v.Kind() {
	case Array:
		return v.typ.Len()
	case Map:
		return int(runtime.At[runtime.Map](v.word()).Count)
	}
	return int(v.slice().Len)
}

// Cap returns the capacity of a slice.
func (v Value) Cap() int { return int(v.slice().Cap) }

// Index returns an element of an array or slice.
func (v Value) Index(i int) Value {
	t := v.typ.Elem()
	offset := uint32(i) * t.raw.Size
	if v.Kind() == Array {
		return Value{t, v.address + offset, v.flags&addressable | v.inherited()}
	}
	return Value{t, v.slice().Data + offset, addressable | v.inherited()}
}

// NumField returns the number of fields of a struct.
func (v Value) NumField() int { return v.typ.NumField() }

// Field returns a field of a struct.
func (v Value) Field(i int) Value {
	f, flags := v.typ.raw.Field(uint32(i)), v.flags&^embedded
	switch f.Label.Flags & (runtime.Exported | runtime.Embedded) {
	case 0:
		flags |= unexported
	case runtime.Embedded:
		flags |= embedded
	}
	return Value{wrap(f.Type), v.address + f.Offset, flags}
}

// Elem returns what a pointer points to, or what an interface holds.
func (v Value) Elem() Value {
	if v.IsNil() {
		return Value{}
	}
	if v.Kind() == Pointer {
		return Value{v.typ.Elem(), v.word(), v.flags&^immediate | addressable}
	}
	held := ValueOf(*runtime.At[any](v.address))
	held.flags |= v.inherited()
	return held
}

// CanInterface reports whether v was reached without an unexported field.
func (v Value) CanInterface() bool { return v.flags&(unexported|embedded) == 0 }

// CanAddr reports whether v is addressable.
func (v Value) CanAddr() bool { return v.flags&addressable != 0 }

// CanSet reports whether v may be changed.
func (v Value) CanSet() bool { return v.flags&^immediate == addressable }

// Addr returns a pointer to v.
func (v Value) Addr() Value {
	return Value{PointerTo(v.typ), v.address, v.flags&^addressable | immediate}
}

// Interface returns v as an interface value.
func (v Value) Interface() any {
	t, data := &v.typ.raw, v.address
	switch {
	case v.Kind() == Interface:
		return *runtime.At[any](data)
	case t.Flags&runtime.Direct != 0:
		data = v.word()
	case v.CanAddr(): // what an interface holds never changes
		data = runtime.Alloc(t.Size)
		runtime.Move(data, v.address, t.Size)
	}
	return runtime.Pack(t, data)
}

// Set assigns x to v.
func (v Value) Set(x Value) {
	switch {
	case v.Kind() == Interface:
		*runtime.At[any](v.address) = x.Interface()
	case x.flags&immediate != 0:
		*runtime.At[runtime.Address](v.address) = x.address
	default:
		runtime.Move(v.address, x.address, v.typ.raw.Size)
	}
	if layered {
		runtime.Wrote(v.address, 1, &v.typ.raw)
	}
}

// SetZero sets v to its zero value.
func (v Value) SetZero() { runtime.Clear(v.address, v.typ.raw.Size) }

// SetBool sets a bool.
func (v Value) SetBool(x bool) { *runtime.At[bool](v.address) = x }

// SetInt sets a signed integer.
func (v Value) SetInt(x int64) { v.SetUint(uint64(x)) }

// SetUint sets an unsigned integer.
func (v Value) SetUint(x uint64) {
	word, mask := runtime.At[uint64](v.address), ^uint64(0)>>(v.unused()&63)
	*word = *word&^mask | x&mask
}

// SetFloat sets a float.
func (v Value) SetFloat(x float64) {
	if v.Kind() == Float32 {
		*runtime.At[float32](v.address) = float32(x)
	} else {
		*runtime.At[float64](v.address) = x
	}
}

// SetString sets a string.
func (v Value) SetString(x string) { *runtime.At[string](v.address) = x }

// SetLen sets the length of a slice.
func (v Value) SetLen(n int) { v.slice().Len = uint32(n) }

// MapIndex returns the value for an addressable key, or the zero Value. The map must not change while it is in use.
func (v Value) MapIndex(key Value) Value {
	if address := runtime.Lookup(runtime.At[runtime.Map](v.word()), &v.typ.raw, key.address); address != 0 {
		return Value{v.typ.Elem(), address, v.inherited()}
	}
	return Value{}
}

// SetMapIndex sets the value for a key. In a layered build, the zero Value deletes it.
func (v Value) SetMapIndex(key, value Value) {
	k := Value{v.typ.Key(), runtime.Alloc(v.typ.Key().raw.Size), addressable}
	k.Set(key)
	if layered && !value.IsValid() {
		runtime.Delete(runtime.At[runtime.Map](v.word()), &v.typ.raw, k.address)
		return
	}
	Value{v.typ.Elem(), runtime.Assign(runtime.At[runtime.Map](v.word()), &v.typ.raw, k.address), addressable}.Set(value)
}

// A MapIter visits the entries of a map, which must not change meanwhile.
type MapIter struct {
	typ        Type
	flags      uint32
	key, value runtime.Address
	iterator   runtime.Iterator
}

// MapRange returns an iterator over a map.
func (v Value) MapRange() *MapIter {
	it := &MapIter{typ: v.typ, flags: v.inherited()}
	runtime.BeginRange(&it.iterator, runtime.At[runtime.Map](v.word()))
	return it
}

// Next moves to the next entry, and reports whether there is one.
func (it *MapIter) Next() bool {
	it.key, it.value = runtime.NextEntry(&it.iterator, &it.typ.raw)
	return it.key != 0
}

// Key returns the key of the entry.
func (it *MapIter) Key() Value { return Value{it.typ.Key(), it.key, it.flags} }

// Value returns the value of the entry.
func (it *MapIter) Value() Value { return Value{it.typ.Elem(), it.value, it.flags} }
