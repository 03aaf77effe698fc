package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// Stores mark their span, so that saving a state need not read
// all of memory. A guest that escaped the marking could leave bytes for the
// next episode, so a mark is left out only where an earlier one must have run.

// nearOffset is the largest offset at which a store stays within what the
// mark of its base address covers.
const nearOffset = image.BlockSize - 8

// written is what is known of a local that serves as an address. Its fields
// are positions in the function, or -1.
type written struct {
	assigned int // when it was last set
	marked   int // when its span was last marked
	nesting  int // the labels that were open then
}

func (f *function) forgetWrites() {
	f.writes = f.writes[:0]
	for range f.code.Locals {
		f.writes = append(f.writes, written{assigned: -1, marked: -1})
	}
}

// noteWrite emits the mark for a store whose operands are on the stack.
func (f *function) noteWrite(at int, store *decode.Instr) {
	var base decode.Instr
	if store.Value >= 0 {
		base = f.code.Instrs[store.Value]
	}
	switch {
	case base.Op == wasm.I32Const && f.plan.Tracking == Masked:
		f.AlwaysDirty |= 1 << ((uint32(base.Value) + store.Index) >> image.SpanShift & 63)
	case base.Op == wasm.I32Const:
		address := (uint32(base.Value) + store.Index) % MaxMemory
		f.i32(int32(address>>image.SpanShift)).i32(1).op(wasm.I32Store8, 0, 0)
		f.i64(1 << (address >> RegionShift)).markBits()
	case (base.Op == wasm.LocalGet || base.Op == wasm.LocalTee) && f.writes[base.Index].assigned <= int(store.Value):
		if w := &f.writes[base.Index]; store.Index <= nearOffset {
			if f.stillMarked(w) {
				return
			}
			w.marked, w.nesting = at, len(f.labels)
		}
		f.mark(f.local(base.Index), store.Index)
	default:
		address, value := f.temp(wasm.I32, 1), f.temp(decode.Accessed(store.Op), 0)
		f.set(value).tee(address).get(value)
		f.mark(address, store.Index)
	}
}

// stillMarked reports whether every path to here passes the local's last
// mark, and none assigns to it afterwards. So the arm that holds the mark
// must still be open, and no loop may have begun since, as a later part of
// the loop might assign.
func (f *function) stillMarked(w *written) bool {
	return w.marked > w.assigned && w.marked > f.label(0).loop &&
		w.nesting <= len(f.labels) && f.labels[w.nesting-1].start < w.marked
}

// mark marks the span of the address in a local. If adding the offset wraps,
// the mark is wrong, but the store traps.
func (f *function) mark(address, offset uint32) {
	if offset > nearOffset {
		sum := f.temp(wasm.I32, 1)
		f.get(address).i32(int32(offset)).op(wasm.I32Add).set(sum)
		address = sum
	}
	if f.plan.Tracking == Mapped {
		f.mapSpan(address)
	} else {
		f.i64(1).markFrom(address, image.SpanShift)
	}
}

// markBits takes an i64, and sets its bits in GlobalDirty.
func (a *asm) markBits() *asm { return a.global(GlobalDirty).op(wasm.I64Or).setGlobal(GlobalDirty) }

// markFrom is markBits, counting from the bit for the address in a local.
func (a *asm) markFrom(address uint32, shift int32) *asm {
	return a.get(address).i32(shift).op(wasm.I32ShrU, wasm.I64ExtendI32U, wasm.I64Rotl).markBits()
}

// mapSpan marks the span of the address in a local. An address that no memory
// has must still mark within the map.
func (a *asm) mapSpan(address uint32) *asm {
	a.get(address).i32(image.SpanShift).op(wasm.I32ShrU).i32(MapSize-1).op(wasm.I32And).i32(1).op(wasm.I32Store8, 0, 0)
	return a.i64(1).markFrom(address, RegionShift)
}

// mapStretch marks a write of many bytes, and spoils the two locals. It
// follows the write, which has trapped if they are outside memory.
func (a *asm) mapStretch(address, length uint32) {
	end := length
	a.get(address).get(length).op(wasm.I32Add).i32(image.BlockSize).op(wasm.I32Sub).set(end)
	a.op(wasm.Loop, wasm.Void).mapSpan(address)
	a.get(address).i32(1<<image.SpanShift - 1).op(wasm.I32Or).i32(1).op(wasm.I32Add).tee(address)
	a.get(end).op(wasm.I32LtS, wasm.BrIf, 0, wasm.End)
}

// maskStretch marks a write of many bytes, using spans as an i64 of scratch.
func (a *asm) maskStretch(address, length, spans uint32) {
	// The write may start on the last byte of a span, and the last bit that
	// is set covers a block more than its own span.
	const slack = 2*(1<<image.SpanShift-1) - image.BlockSize
	a.get(length).op(wasm.I64ExtendI32U).i64(slack).op(wasm.I64Add).i64(image.SpanShift).op(wasm.I64ShrU).set(spans)
	a.i64(-1).i64(0).get(spans).op(wasm.I64Sub, wasm.I64ShrU)
	a.i64(-1).get(spans).i64(64).op(wasm.I64LtU, wasm.Select)
	a.markFrom(address, image.SpanShift)
}
