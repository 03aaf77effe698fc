package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/guest/internal/compile/load"
	"github.com/orrery/orrery/internal/wasm"
)

func extend(e *ir.Expr) *ir.Expr { return ir.Apply(wasm.I64ExtendI32U, e) }
func wrap(e *ir.Expr) *ir.Expr   { return ir.Apply(wasm.I32WrapI64, e) }

func scale(n *ir.Expr, elem *shape) *ir.Expr { return ir.Apply(wasm.I32Mul, n, ir.I32(elem.size)) }

// elementAt returns the address of element i, which is a 32-bit value.
func elementAt(data, i *ir.Expr, elem *shape) *ir.Expr {
	return ir.Apply(wasm.I32Add, data, scale(i, elem))
}

// integer returns an integer of any type in 64 bits.
func (f *function) integer(v ssa.Value) *ir.Expr { return widen(f.shape(v), f.scalar(v)) }

// isHuge reports whether v is of a type whose values may not fit an int.
func (f *function) isHuge(v ssa.Value) bool {
	return v != nil && f.shape(v).size == 8 && !f.shape(v).isSigned()
}

// sequence returns the data, length and capacity of an array, a pointer to one, a slice or a string.
func (f *function) sequence(v ssa.Value) (data, length, capacity *ir.Expr) {
	switch s := f.shape(v); s.kind {
	case reflect.Slice, reflect.String:
		x := f.value(v)
		return x[0], x[1], x[len(x)-1]
	case reflect.Pointer:
		data = f.pointerTo(v)
	default:
		data = ir.I32(emptyObject)
		if s.bulky {
			data = f.scalar(v)
		}
	}
	array := arrayOf(v.Type())
	f.p.shapeOf(array) // refuses one that is too large
	return data, ir.I32(array.Len()), ir.I32(array.Len())
}

// element returns the address of x[index], having checked it.
func (f *function) element(x, index ssa.Value, elem *shape) *ir.Expr {
	data, length, _ := f.sequence(x)
	i := f.integer(index)
	known := fact{i.Local, length.Local}
	if !f.cursor.unchecked && (length.Local == nil || !f.knows(known)) {
		name := "panicIndex"
		if f.isHuge(index) {
			name = "panicUnsignedIndex"
		}
		f.panicIf(ir.Apply(wasm.I64GeU, i, extend(length)), name, i, length)
		if length.Local != nil {
			f.learn(known)
		}
	}
	return elementAt(data, wrap(i), elem)
}

// isSmallMake reports whether the array that SSA allocates for a make with a
// constant capacity can be treated as any other.
func (f *function) isSmallMake(array *ssa.Alloc) bool {
	slice, _ := soleUse[*ssa.Slice](array)
	length, ok := slice.High.(*ssa.Const)
	t := arrayOf(array.Type())
	return ok && t.Len() <= maxPromoted && uint64(length.Int64()) <= uint64(t.Len())
}

func (f *function) slice(v *ssa.Slice) {
	s, elem := f.shape(v), f.p.shapeOf(types.Typ[types.Byte])
	if s.kind == reflect.Slice {
		elem = f.p.elem(s)
	}
	if array, ok := v.X.(*ssa.Alloc); ok && array.Comment == "makeslice" && !f.isSmallMake(array) {
		f.define(v, f.makeSlice(elem, f.integer(v.High), ir.I64(arrayLength(array.Type())))...)
		return
	}
	data, length, capacity := f.sequence(v.X)
	bound := func(v ssa.Value, absent *ir.Expr) *ir.Expr {
		if v == nil {
			return extend(absent)
		}
		return f.integer(v)
	}
	low, high, most := bound(v.Low, ir.I32(0)), bound(v.High, length), bound(v.Max, capacity)
	form := ir.I32(flags(f.shape(v.X).kind == reflect.Slice, f.isHuge(v.Low), f.isHuge(v.High), f.isHuge(v.Max)))
	switch {
	case f.cursor.unchecked:
	case v.Max != nil:
		f.callRuntime("checkSlice3", low, high, most, capacity, form)
	default:
		wrong := ir.Apply(wasm.I64GtU, low, high)
		if v.High != nil {
			wrong = ir.Apply(wasm.I32Or, wrong, ir.Apply(wasm.I64GtU, high, most))
		}
		f.panicIf(wrong, "panicSlice", low, high, capacity, form)
	}
	from := func(end *ir.Expr) *ir.Expr { return ir.Apply(wasm.I32Sub, wrap(end), wrap(low)) }
	f.define(v, value{elementAt(data, wrap(low), elem), from(high), from(most)}[:s.width()]...)
}

// goSize returns the size of a type under the Go toolchain.
func goSize(s *shape) int64 { return load.Sizes.Sizeof(s.typ) }

func (f *function) makeSlice(elem *shape, length, capacity *ir.Expr) value {
	limit := int64(1<<63 - 1)
	if elem.size > 0 {
		limit = 1 << 48 / goSize(elem) // the most that Go tries to allocate
	}
	data := f.callRuntime("makeSlice", length, capacity, ir.I32(elem.size), ir.I64(limit))
	return value{data[0], wrap(length), wrap(capacity)}
}
