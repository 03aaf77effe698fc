package meter

import (
	"math"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// Where tracking has a map, the engine's memory is the map and then the guest's
// memory. The size of the map is added to the offset of every access. That sum
// cannot wrap, so the guest has no address for the map, and an access passes
// the end of the engine's memory exactly when it passes the end of the guest's.

const (
	// MaxMemory is the most memory that a guest can have.
	MaxMemory = 1 << 30

	// RegionShift is the binary logarithm of the memory that a bit of
	// GlobalDirty stands for, under Mapped tracking.
	RegionShift = 30 - 6

	nowhere = -1 // an address that is outside every memory
)

// access emits a load or a store whose operands are on the stack.
func (f *function) access(at int, in *decode.Instr) {
	store := in.Op >= wasm.I32Store
	noted := store && f.plan.Tracking != Untracked
	a, offset, held := f.addresses[at], int64(in.Index), uint32(0)
	switch {
	case a.fixed:
		offset += int64(uint32(f.code.Instrs[in.Value].Value))
	case a.probe > 0:
		f.probe(f.local(uint32(a.local)), a.probe)
	case f.plan.Fenced || noted && a.local < 0 && !f.constantAddress(in):
		held = f.holdAddress(in, store)
	}
	f.op(in.Op, 0).uint(f.offset(offset))
	if noted {
		f.noteWrite(at, in, held)
	}
}

// holdAddress copies the address of an access into a local, and tests it against any fence.
func (f *function) holdAddress(in *decode.Instr, store bool) uint32 {
	address, value := f.temp(wasm.I32, 1), f.temp(decode.Accessed(in.Op), 0)
	if store {
		f.set(value)
	}
	if f.tee(address); f.plan.Fenced {
		f.i32(nowhere).get(address).op(wasm.I64ExtendI32U).i64(reach(in)).withinFence().op(wasm.Select)
	}
	if store {
		f.get(value)
	}
	return address
}

// offset returns the engine's offset for one of the guest's.
func (w *rewriter) offset(guest int64) uint32 {
	return uint32(min(guest+int64(w.Reserved), math.MaxUint32))
}

// withinFence takes an address and a length as i64s, and tests that they lie in the guest's memory.
func (a *asm) withinFence() *asm { return a.op(wasm.I64Add).global(GlobalSize).op(wasm.I64LeU) }

// memorySize pushes the pages of the guest's memory.
func (f *function) memorySize() {
	switch {
	case f.plan.Fenced:
		f.global(GlobalSize).i64(16).op(wasm.I64ShrU, wasm.I32WrapI64)
	case f.Reserved > 0:
		f.op(wasm.MemorySize, 0).i32(int32(f.Reserved / wasm.PageSize)).op(wasm.I32Sub)
	default:
		f.op(wasm.MemorySize, 0)
	}
}

// place pushes the engine's address for a stretch of the guest's memory, whose
// address and length are in locals. Here the sum could wrap, so it is tested.
func (w *rewriter) place(a *asm, address, length uint32) *asm {
	if a.get(address); w.Reserved == 0 {
		return a
	}
	a.i32(int32(w.Reserved)).op(wasm.I32Add).i32(nowhere).get(address)
	if w.plan.Fenced {
		a.op(wasm.I64ExtendI32U).get(length).op(wasm.I64ExtendI32U).withinFence()
	} else {
		a.i32(MaxMemory).op(wasm.I32LeU)
	}
	return a.op(wasm.Select)
}
