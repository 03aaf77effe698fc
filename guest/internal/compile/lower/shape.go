package lower

import (
	"fmt"
	"go/types"
	"reflect"

	"github.com/orrery/orrery/internal/wasm"
)

// A shape is how the values of a type are held. Identical types share one.
//
// A flat value is a few Wasm values, its leaves. Any other is bulky: it stays in
// memory that does not change while the value is in use, and its address stands for it.
type shape struct {
	typ    types.Type
	kind   reflect.Kind
	size   uint32
	align  uint32
	bulky  bool
	leaves []leaf
	fields []field

	pointers bool // the collector must scan it
	plain    bool // values are equal if their bytes are

	descriptor uint32 // its address, once something needs it
	visible    bool   // the program can see its name
	dynamic    bool   // an interface may hold it
}

// A leaf is one Wasm value and its place in memory.
type leaf struct {
	typ         wasm.Type
	load, store wasm.Op
	offset      uint32
}

type field struct {
	*shape
	offset uint32
	first  int // its first leaf, in a flat struct
}

const (
	maxLeaves   = 6
	maxFlatSize = scratchB - scratchA
	maxTypeSize = 1 << 30
)

var word = leaf{typ: wasm.I32, load: wasm.I32Load, store: wasm.I32Store}

// scalars gives the kind, size and leaf of each basic type that is one Wasm value.
var scalars = map[types.BasicKind]struct {
	kind reflect.Kind
	size uint32
	leaf leaf
}{
	types.Bool:          {reflect.Bool, 1, leaf{wasm.I32, wasm.I32Load8U, wasm.I32Store8, 0}},
	types.Int8:          {reflect.Int8, 1, leaf{wasm.I32, wasm.I32Load8S, wasm.I32Store8, 0}},
	types.Uint8:         {reflect.Uint8, 1, leaf{wasm.I32, wasm.I32Load8U, wasm.I32Store8, 0}},
	types.Int16:         {reflect.Int16, 2, leaf{wasm.I32, wasm.I32Load16S, wasm.I32Store16, 0}},
	types.Uint16:        {reflect.Uint16, 2, leaf{wasm.I32, wasm.I32Load16U, wasm.I32Store16, 0}},
	types.Int32:         {reflect.Int32, 4, word},
	types.Uint32:        {reflect.Uint32, 4, word},
	types.Int:           {reflect.Int, 8, doubleWord},
	types.Int64:         {reflect.Int64, 8, doubleWord},
	types.Uint:          {reflect.Uint, 8, doubleWord},
	types.Uint64:        {reflect.Uint64, 8, doubleWord},
	types.Uintptr:       {reflect.Uintptr, 8, doubleWord},
	types.Float32:       {reflect.Float32, 4, leaf{wasm.F32, wasm.F32Load, wasm.F32Store, 0}},
	types.Float64:       {reflect.Float64, 8, leaf{wasm.F64, wasm.F64Load, wasm.F64Store, 0}},
	types.UnsafePointer: {reflect.UnsafePointer, 4, word},
	types.UntypedNil:    {reflect.UnsafePointer, 4, word},
}

var doubleWord = leaf{typ: wasm.I64, load: wasm.I64Load, store: wasm.I64Store}

func (p *program) shapeOf(t types.Type) *shape {
	s := p.shapeCache[t]
	if s != nil {
		return s
	}
	canonical := types.Default(types.Unalias(t))
	if s, _ = p.shapes.At(canonical).(*shape); s == nil {
		s = p.newShape(canonical)
		p.shapes.Set(canonical, s)
	}
	p.shapeCache[t] = s
	return s
}

// pointee returns the shape of what a pointer type points to.
func (p *program) pointee(t types.Type) *shape {
	return p.shapeOf(t.Underlying().(*types.Pointer).Elem())
}

// elem returns the shape of the elements of an array, map, pointer or slice.
func (p *program) elem(s *shape) *shape {
	return p.shapeOf(s.typ.Underlying().(interface{ Elem() types.Type }).Elem())
}

func (p *program) key(s *shape) *shape { return p.shapeOf(s.typ.Underlying().(*types.Map).Key()) }

// newShape aligns nothing to more than a word: Wasm does not care, and it keeps state small.
func (p *program) newShape(t types.Type) *shape {
	s := &shape{typ: t, align: 1}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.String {
			s.setWords(reflect.String, 2)
		} else if scalar, ok := scalars[u.Kind()]; ok {
			s.kind, s.size, s.align, s.leaves = scalar.kind, scalar.size, min(scalar.size, 4), []leaf{scalar.leaf}
			s.plain = !s.isFloat()
		} else if u.Kind() != types.Invalid { // the type of a range variable that is absent
			panic(refusal{fmt.Sprintf("type %s is not supported", u), ""})
		}
	case *types.Pointer:
		s.setWords(reflect.Pointer, 1)
		s.plain = true
	case *types.Map:
		s.setWords(reflect.Map, 1)
	case *types.Signature:
		s.setWords(reflect.Func, 1)
	case *types.Interface:
		s.setWords(reflect.Interface, 2)
	case *types.Slice:
		s.setWords(reflect.Slice, 3)
	case *types.Array:
		elem := p.shapeOf(u.Elem())
		s.kind, s.align, s.size = reflect.Array, elem.align, checkSize(u.Len(), elem.size)
		s.bulky, s.pointers, s.plain = s.size > 0, elem.pointers && s.size > 0, elem.plain
	case *types.Struct:
		p.layOutStruct(s, u)
	default:
		panic(fmt.Sprintf("no shape for %s", t))
	}
	return s
}

func checkSize(count int64, size uint32) uint32 {
	if count >= 2*maxTypeSize || count*int64(size) > maxTypeSize {
		panic(refusal{"a type is larger than 1 GiB", "use a slice or a map, of the size that is needed"})
	}
	return uint32(count) * size
}

func (s *shape) setWords(kind reflect.Kind, n uint32) {
	s.kind, s.size, s.align, s.pointers = kind, 4*n, 4, true
	for i := range n {
		s.leaves = append(s.leaves, word.at(4*i))
	}
}

func (l leaf) at(offset uint32) leaf {
	l.offset += offset
	return l
}

func (p *program) layOutStruct(s *shape, u *types.Struct) {
	s.kind, s.plain = reflect.Struct, true
	var filled uint32
	for v := range u.Fields() {
		f := field{shape: p.shapeOf(v.Type()), first: len(s.leaves)}
		f.offset = alignUp(s.size, f.align)
		s.size, s.align = checkSize(1, f.offset+f.size), max(s.align, f.align)
		s.bulky, s.pointers = s.bulky || f.bulky, s.pointers || f.pointers
		s.plain = s.plain && f.plain && v.Name() != "_"
		for _, l := range f.leaves {
			s.leaves = append(s.leaves, l.at(f.offset))
		}
		s.fields, filled = append(s.fields, f), filled+f.size
	}
	s.size = alignUp(s.size, s.align)
	s.plain = s.plain && filled == s.size // padding may hold anything
	if s.bulky || len(s.leaves) > maxLeaves || s.size > maxFlatSize || len(s.leaves) > 4 && !p.tuned {
		s.bulky, s.leaves = true, nil
	}
}

func alignUp(n, align uint32) uint32 { return (n + align - 1) / align * align }

// types returns the types of the Wasm values that stand for a value.
func (s *shape) types() []wasm.Type {
	if s.bulky {
		return []wasm.Type{wasm.I32}
	}
	list := make([]wasm.Type, len(s.leaves))
	for i, l := range s.leaves {
		list[i] = l.typ
	}
	return list
}

// width returns the number of Wasm values that stand for a value.
func (s *shape) width() int {
	if s.bulky {
		return 1
	}
	return len(s.leaves)
}

func (s *shape) isSigned() bool  { return s.kind >= reflect.Int && s.kind <= reflect.Int64 }
func (s *shape) isInteger() bool { return s.kind >= reflect.Int && s.kind <= reflect.Uintptr }
func (s *shape) isFloat() bool   { return s.kind == reflect.Float32 || s.kind == reflect.Float64 }

// isDirect reports whether an interface holds the value itself, rather than the address of a copy.
func (s *shape) isDirect() bool {
	return s.kind == reflect.Pointer || s.kind == reflect.Map || s.kind == reflect.Func
}

// record returns the shape of a struct that starts with two words and goes on with the given types.
func (p *program) record(rest []types.Type) *shape {
	var fields []*types.Var
	for i, t := range append([]types.Type{types.Typ[types.Uint32], types.Typ[types.Uint32]}, rest...) {
		fields = append(fields, types.NewField(0, nil, fmt.Sprint("F", i), t, false))
	}
	return p.shapeOf(types.NewStruct(fields, nil))
}
