package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// Stores mark their span in GlobalDirty, so that saving a state need not read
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
	case base.Op == wasm.I32Const:
		f.AlwaysDirty |= 1 << ((uint32(base.Value) + store.Index) >> image.SpanShift & 63)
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

func (f *function) mark(address, offset uint32) {
	f.i64(1).get(address)
	if offset > nearOffset {
		f.i32(int32(offset)).op(wasm.I32Add)
	}
	f.markSpans()
}
