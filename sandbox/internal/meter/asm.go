package meter

import (
	"encoding/binary"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// An asm collects instructions. Its methods chain.
type asm struct{ bytes []byte }

func (a *asm) op(ops ...wasm.Op) *asm {
	a.bytes = append(a.bytes, ops...)
	return a
}

func (a *asm) uint(v uint32) *asm {
	a.bytes = wasm.AppendUint(a.bytes, v)
	return a
}

func (a *asm) int(v int64) *asm {
	a.bytes = wasm.AppendInt(a.bytes, v)
	return a
}

func (a *asm) i32(v int32) *asm        { return a.op(wasm.I32Const).int(int64(v)) }
func (a *asm) i64(v int64) *asm        { return a.op(wasm.I64Const).int(v) }
func (a *asm) get(i uint32) *asm       { return a.op(wasm.LocalGet).uint(i) }
func (a *asm) set(i uint32) *asm       { return a.op(wasm.LocalSet).uint(i) }
func (a *asm) tee(i uint32) *asm       { return a.op(wasm.LocalTee).uint(i) }
func (a *asm) global(i uint32) *asm    { return a.op(wasm.GlobalGet).uint(i) }
func (a *asm) setGlobal(i uint32) *asm { return a.op(wasm.GlobalSet).uint(i) }
func (a *asm) call(i uint32) *asm      { return a.op(wasm.Call).uint(i) }

// ifNegative opens an if on the sign of an i64.
func (a *asm) ifNegative() *asm { return a.i64(0).op(wasm.I64LtS, wasm.If, wasm.Void) }

// constant pushes a value of type t with the given bits.
func (a *asm) constant(t wasm.Type, bits uint64) *asm {
	a.op(decode.ConstOp(t))
	switch t {
	case wasm.I32:
		a.int(int64(int32(bits)))
	case wasm.I64:
		a.int(int64(bits))
	case wasm.F32:
		a.bytes = binary.LittleEndian.AppendUint32(a.bytes, uint32(bits))
	default:
		a.bytes = binary.LittleEndian.AppendUint64(a.bytes, bits)
	}
	return a
}

// sized appends data after its length.
func (a *asm) sized(data []byte) *asm {
	a.bytes = wasm.AppendBytes(a.bytes, data)
	return a
}

// A vector is the items of a section.
type vector struct {
	asm
	n uint32
}

// add begins an item.
func (v *vector) add() *asm {
	v.n++
	return &v.asm
}

// appendTo appends the section to a module, unless it is empty.
func (v *vector) appendTo(module []byte, id byte) []byte {
	if v.n == 0 {
		return module
	}
	count := wasm.AppendUint(nil, v.n)
	module = wasm.AppendUint(append(module, id), uint32(len(count)+len(v.bytes)))
	return append(append(module, count...), v.bytes...)
}
