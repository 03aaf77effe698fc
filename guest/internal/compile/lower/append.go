package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// isAppended recognises the array that SSA makes for append(s, x), which is not needed.
func (f *function) isAppended(array *ssa.Alloc) bool {
	if appended(array) == nil {
		return false
	}
	for _, use := range *array.Referrers() {
		f.skip(use)
		if address, ok := use.(*ssa.IndexAddr); ok {
			f.skip(*address.Referrers()...)
		}
	}
	return true
}

// appended returns x if array only carries it to append(s, x), or nil.
func appended(array *ssa.Alloc) ssa.Value {
	if array.Comment != "varargs" || arrayLength(array.Type()) != 1 {
		return nil
	}
	var x ssa.Value
	for _, use := range *array.Referrers() {
		switch use := use.(type) {
		case *ssa.IndexAddr:
			store, _ := soleUse[*ssa.Store](use)
			x = store.Val
		case *ssa.Slice:
			if call, ok := soleUse[*ssa.Call](use); !ok || !isBuiltin(call, "append") {
				return nil
			}
		}
	}
	return x
}

func (f *function) appendTo(args []ssa.Value) value {
	s, elem := f.value(args[0]), f.p.elem(f.shape(args[0]))
	one := soleElement(args[1])
	count := ir.I32(1)
	if one == nil {
		if short := f.shortText(args[1]); short != "" {
			return f.appendShort(s, short)
		}
		more := f.value(args[1])
		if count = more[1]; elem.size == 1 {
			return f.callRuntime("appendBytes", s[0], s[1], s[2], more[0], count)
		}
	}
	data, capacity := f.Var(s[0]), f.Var(s[2])
	length := f.Hold(ir.Apply(wasm.I32Add, s[1], count))
	f.If(ir.Apply(wasm.I32GtU, length, s[2]))
	f.Assign([]*ir.Local{data, capacity}, f.grow(elem, s, length))
	f.End()
	end := f.Hold(elementAt(ir.Get(data), s[1], elem))
	if one != nil {
		f.write(elem, end, one)
	} else {
		f.move(end, f.scalar(args[1]), scale(count, elem))
	}
	f.barrier(elem, end, count)
	return value{ir.Get(data), length, ir.Get(capacity)}
}

// shortText returns v if it is a constant that the user's code can append without a call.
func (f *function) shortText(v ssa.Value) string {
	if text := pieceOf(v).text; f.p.tuned && len(text) <= 4 && f.source != nil && packagePath(f.source) == "main" {
		return text
	}
	return ""
}

func (f *function) appendShort(s value, text string) value {
	data, capacity := f.Var(s[0]), f.Var(s[2])
	length := f.Hold(ir.Offset(s[1], uint32(len(text))))
	f.If(ir.Apply(wasm.I32GtU, length, s[2]))
	f.Assign([]*ir.Local{data, capacity}, f.callRuntime("grow", s[0], s[1], s[2], length, ir.I32(1), ir.I32(1), ir.I32(0)))
	f.End()
	end := f.Hold(ir.Apply(wasm.I32Add, ir.Get(data), s[1]))
	for i := range uint32(len(text)) {
		f.Store(wasm.I32Store8, end, i, ir.I32(uint32(text[i])))
	}
	return value{ir.Get(data), length, ir.Get(capacity)}
}

func (f *function) grow(elem *shape, s value, need *ir.Expr) value {
	if elem.size == 1 {
		return f.callRuntime("growBytes", s[0], s[1])
	}
	return f.callRuntime("grow", slices.Concat(s, value{need}, growthSizes(elem))...)
}

// growthSizes are what the runtime needs to know of an element to grow a slice as Go does.
func growthSizes(elem *shape) value {
	header := 0
	if elem.pointers {
		header = 8
	}
	return value{ir.I32(elem.size), ir.I32(goSize(elem)), ir.I32(header)}
}

// soleElement returns x if more is the second argument of append(s, x), or nil.
func soleElement(more ssa.Value) ssa.Value {
	if slice, ok := more.(*ssa.Slice); ok {
		if array, ok := slice.X.(*ssa.Alloc); ok {
			return appended(array)
		}
	}
	return nil
}

// appendInPlace handles *p = append(*p, ...) with one short call, and reports whether it has.
func (f *function) appendInPlace(call *ssa.Call) bool {
	if !isBuiltin(call, "append") {
		return false
	}
	load, isLoad := call.Call.Args[0].(*ssa.UnOp)
	store, isStored := soleUse[*ssa.Store](call)
	if !isLoad || !isStored || f.variables[load.X] != nil || !isSameAddress(load.X, store.Addr) || !f.isQuiet(load, call, store) {
		return false
	}
	s, elem := f.scalar(load.X), f.p.elem(f.shape(call))
	switch one := soleElement(call.Call.Args[1]); {
	case one == nil && elem.size == 1:
		more := f.value(call.Call.Args[1])
		f.callRuntime("pushBytes", s, more[0], more[1])
	case one == nil:
		return false
	case elem.size == 1 && !elem.bulky:
		f.callRuntime("pushByte", s, f.scalar(one))
	default:
		x := f.value(one)
		if source, ok := one.(*ssa.UnOp); ok && elem.bulky && literalOf(source.X) == nil {
			x = value{f.snapshot(elem, x[0])} // it may hold the slice itself
		}
		end := f.callRuntime("pushElement", append(value{s}, growthSizes(elem)...)...)[0]
		f.writeValue(elem, end, x)
		f.barrier(elem, end, ir.I32(1))
	}
	f.storeBarrier(store, s)
	f.skip(store)
	return true
}

func isSameAddress(a, b ssa.Value) bool {
	x, ok := a.(*ssa.FieldAddr)
	y, alike := b.(*ssa.FieldAddr)
	return a == b || ok && alike && x.Field == y.Field && isSameAddress(x.X, y.X)
}

// isQuiet reports whether nothing writes memory between the load and this call,
// and nothing at all happens between it and the store.
func (f *function) isQuiet(load *ssa.UnOp, call *ssa.Call, store *ssa.Store) bool {
	for _, instruction := range slices.Backward(f.cursor.instructions[:f.cursor.index]) {
		if instruction == load {
			rest := f.ahead()
			return rest[0] == store || rest[0] == store.Addr.(any) && rest[1] == store
		}
		if s, ok := instruction.(*ssa.Store); ok && literalOf(s.Addr) != nil && s.Pos() > call.Pos() {
			continue // it fills an argument of this call
		}
		if isA[*ssa.Store](instruction) || isA[*ssa.Call](instruction) {
			break
		}
	}
	return false
}
