package lower

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// mapOperation calls a runtime function that takes a map, its type and a key.
func (f *function) mapOperation(name string, m, key ssa.Value) value {
	s := f.shape(m)
	return f.callRuntime(name, f.scalar(m), ir.I32(f.p.descriptor(s)), f.spill(f.p.key(s), f.value(key), scratchA))
}

func (f *function) lookup(v *ssa.Lookup) {
	address := f.mapOperation("lookup", v.X, v.Index)[0]
	result := f.readEntry(f.p.elem(f.shape(v.X)), address)
	if v.CommaOk {
		result = append(result, isSet(address))
	}
	f.define(v, result...)
}

func isSet(e *ir.Expr) *ir.Expr { return ir.Apply(wasm.I32Ne, e, ir.I32(0)) }

// readOrZero is read for an address that may be 0, which gives the zero value.
func (f *function) readOrZero(s *shape, address *ir.Expr) value {
	if s.bulky {
		address = f.Hold(ir.Select(address, address, f.p.zeroValue(s)[0]))
	}
	return f.read(s, address)
}

// readEntry copies a key or a value out of a map.
func (f *function) readEntry(s *shape, address *ir.Expr) value {
	v := f.readOrZero(s, address)
	if s.bulky {
		v[0] = f.snapshot(s, v[0])
	}
	return v
}

func (f *function) beginRange(v *ssa.Range) {
	if f.shape(v.X).kind == reflect.String {
		f.setVariable(v, []*ir.Local{f.Var(ir.I32(0))})
		return
	}
	const iteratorSize = 12
	f.define(v, f.temporary(iteratorSize))
	f.callRuntime("BeginRange", f.scalar(v), f.scalar(v.X))
}

// next gives (ok, key, value), less those that the loop does not name.
func (f *function) next(v *ssa.Next) {
	iterator, tuple := v.Iter.(*ssa.Range), v.Type().(*types.Tuple)
	key, elem := f.p.shapeOf(tuple.At(1).Type()), f.p.shapeOf(tuple.At(2).Type())
	if v.IsString {
		ok, index, r := f.nextRune(f.value(iterator.X), f.variables[iterator][0])
		f.define(v, append(value{ok, extend(index)}[:1+key.width()], value{r}[:elem.width()]...)...)
		return
	}
	entry := f.callRuntime("NextEntry", f.scalar(iterator), ir.I32(f.p.descriptor(f.shape(iterator.X))))
	result := append(value{isSet(entry[0])}, f.readEntry(key, entry[0])...)
	f.define(v, append(result, f.readEntry(elem, entry[1])...)...)
}

func (f *function) nextRune(text value, position *ir.Local) (ok, index, r *ir.Expr) {
	index = ir.Get(f.Var(ir.Get(position)))
	ok = f.Hold(ir.Apply(wasm.I32LtU, index, text[1]))
	address := f.Hold(ir.Apply(wasm.I32Add, text[0], index)) // just past the end is still in memory
	decoded, size := f.Var(ir.Load(wasm.I32Load8U, wasm.I32, address, 0)), f.Var(ir.I32(1))
	f.If(ir.Apply(wasm.I32GeU, ir.Get(decoded), ir.I32(0x80)))
	f.Assign([]*ir.Local{decoded, size}, f.callRuntime("decodeRune", address, ir.Apply(wasm.I32Sub, text[1], index)))
	f.End()
	f.Set(position, ir.Apply(wasm.I32Add, index, ir.Get(size)))
	return ok, index, ir.Get(decoded)
}
