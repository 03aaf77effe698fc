package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// Stores mark their card, so that saving a state need not read
// all of memory. A guest that escaped the marking could leave bytes for the
// next episode, so a mark is left out only where an earlier one must have run.

// nearOffset is the largest offset at which a store stays within what the
// mark of its base address covers.
const nearOffset = image.BlockSize - 8

// noteWrite emits the mark for a store that has been made, so its address is in memory. Unless that
// is a constant or is in one of the guest's locals, it is in the given one.
func (f *function) noteWrite(at int, store *decode.Instr, held uint32) {
	switch a := f.addresses[at]; {
	case f.constantAddress(store):
		f.markConstant(at, (uint32(f.code.Instrs[store.Value].Value)+store.Index)%MaxMemory)
	case a.local < 0:
		f.mark(held, store.Index)
	case store.Index > nearOffset:
		f.mark(f.local(uint32(a.local)), store.Index)
	case !f.stillMarked(&f.uses[a.local]):
		f.uses[a.local].marked = event{at, len(f.labels)}
		f.mark(f.local(uint32(a.local)), store.Index)
	}
}

func (f *function) constantAddress(in *decode.Instr) bool {
	return in.Value >= 0 && f.code.Instrs[in.Value].Op == wasm.I32Const
}

// stillMarked reports whether every path to here passes the local's last mark, and none assigns
// to it afterwards. If a loop has begun since, that includes the later part of the loop.
func (f *function) stillMarked(u *use) bool {
	return f.passed(u.marked) && u.marked.at > u.set && (u.marked.at > f.label(0).loop || u.marked.at > u.lastSet)
}

func (f *function) markConstant(at int, address uint32) {
	t := f.plan.Tracking
	if t == Masked {
		f.AlwaysDirty |= 1 << (address >> t.CardShift() & 63)
		return
	}
	if f.addresses[at].fixed {
		f.zero(at)
	} else {
		f.i32(0)
	}
	f.i32(1).op(wasm.I32Store8, 0).uint(address >> t.CardShift())
	if t == Mapped {
		f.i64(1 << (address >> RegionShift)).markBits()
	}
}

// mark marks the card of the address in a local.
func (f *function) mark(address, offset uint32) {
	if offset > nearOffset {
		sum := f.temp(wasm.I32, 1)
		f.get(address).i32(int32(offset)).op(wasm.I32Add).set(sum)
		address = sum
	}
	if f.plan.Tracking == Masked {
		f.i64(1).markFrom(address, maskShift)
	} else {
		f.mapCard(f.plan.Tracking, address)
	}
}

// markBits takes an i64, and sets its bits in GlobalDirty.
func (a *asm) markBits() *asm { return a.global(GlobalDirty).op(wasm.I64Or).setGlobal(GlobalDirty) }

// markFrom is markBits, counting from the bit for the address in a local.
func (a *asm) markFrom(address uint32, shift int32) *asm {
	return a.get(address).i32(shift).op(wasm.I32ShrU, wasm.I64ExtendI32U, wasm.I64Rotl).markBits()
}

// mapCard marks the card of the address in a local, which is in memory.
func (a *asm) mapCard(t Tracking, address uint32) *asm {
	a.get(address).i32(int32(t.CardShift())).op(wasm.I32ShrU).i32(1).op(wasm.I32Store8, 0, 0)
	if t == Mapped {
		a.i64(1).markFrom(address, RegionShift)
	}
	return a
}

// mapStretch marks a write of many bytes, and spoils the two locals. It
// follows the write, which has trapped if they are outside memory.
func (a *asm) mapStretch(t Tracking, address, length uint32) {
	end := length
	a.get(length).op(wasm.If, wasm.Void) // an empty write may be at the very end, which has no card
	a.get(address).get(length).op(wasm.I32Add).i32(image.BlockSize).op(wasm.I32Sub).set(end)
	a.op(wasm.Loop, wasm.Void).mapCard(t, address)
	a.get(address).i32(1<<t.CardShift() - 1).op(wasm.I32Or).i32(1).op(wasm.I32Add).tee(address)
	a.get(end).op(wasm.I32LtS, wasm.BrIf, 0, wasm.End, wasm.End)
}

// maskStretch marks a write of many bytes, using cards as an i64 of scratch.
func (a *asm) maskStretch(address, length, cards uint32) {
	// The write may start on the last byte of a card, and the last bit that
	// is set covers a block more than its own card.
	const slack = 2*(1<<maskShift-1) - image.BlockSize
	a.get(length).op(wasm.I64ExtendI32U).i64(slack).op(wasm.I64Add).i64(maskShift).op(wasm.I64ShrU).set(cards)
	a.i64(-1).i64(0).get(cards).op(wasm.I64Sub, wasm.I64ShrU)
	a.i64(-1).get(cards).i64(64).op(wasm.I64LtU, wasm.Select)
	a.markFrom(address, maskShift)
}
