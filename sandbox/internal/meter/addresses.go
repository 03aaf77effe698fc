package meter

import (
	"slices"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// wazero tests the bounds of each access, unless it has tested a longer reach from the same
// value. So tuned code makes the longest access first, as a probe: a load whose result is dropped.
// A probe traps only where the guest's own access would, with no test of fuel and no other kind of
// trap between the two. A trap undoes the stores, so nothing shows that it came early.

// An address is what is known of an access, or of the constant that is its address.
type address struct {
	local int32 // the guest's local that holds the address as the access is made, or -1
	fixed bool  // it is a constant within the least memory, and is reached from a local of zero
	probe int64 // if not zero, the reach to test first
}

// A use is how a function uses one of its locals. Its positions are in the function, or -1.
type use struct {
	lastSet int // the position of its last assignment of all
	set     int // and of the last so far
	marked  event

	// furthest is the earliest access from it that study has seen, if that is in the same run.
	furthest, run int
}

// An event is a place in the function, with the number of labels that were open there.
type event struct{ at, nesting int }

func isAccess(op wasm.Op) bool { return op >= wasm.I32Load && op <= wasm.I64Store32 }

func reach(in *decode.Instr) int64 { return int64(in.Index) + decode.Width(in.Op) }

// study fills in the function's addresses and uses.
func (f *function) study() {
	instrs := f.code.Instrs
	f.addresses = slices.Grow(f.addresses[:0], len(instrs))[:len(instrs)]
	f.uses, f.probed = f.uses[:0], event{at: -1}
	for range f.code.Locals {
		f.uses = append(f.uses, use{lastSet: -1, set: -1, marked: event{at: -1}})
	}
	for at := range instrs {
		in, a := &instrs[at], &f.addresses[at]
		*a = address{local: -1}
		if in.Op == wasm.LocalSet || in.Op == wasm.LocalTee {
			f.uses[in.Index].lastSet = at
		}
		if !isAccess(in.Op) || in.Value < 0 {
			continue
		}
		switch base := &instrs[in.Value]; base.Op {
		case wasm.I32Const:
			a.fixed = f.probes() && int64(uint32(base.Value))+reach(in) <= f.leastMemory()
			f.addresses[in.Value].fixed = a.fixed
		case wasm.LocalGet, wasm.LocalTee:
			if f.uses[base.Index].lastSet <= int(in.Value) {
				a.local = int32(base.Index)
			}
		}
	}
	if f.probes() {
		f.planProbes()
	}
}

func (f *function) probes() bool       { return !f.plan.Plain && !f.plan.Fenced }
func (f *function) leastMemory() int64 { return int64(f.source.Pages.Min) * wasm.PageSize }

// planProbes goes backwards through each run of code that can end early only in a bounds trap,
// and hands the longest reach from each local to the first access from it.
func (f *function) planProbes() {
	run := 1
	for at := len(f.code.Instrs) - 1; at >= 0; at-- {
		switch in, a := &f.code.Instrs[at], &f.addresses[at]; {
		case endsRun(in.Op):
			run++
		case in.Op == wasm.LocalSet || in.Op == wasm.LocalTee:
			f.uses[in.Index].run = 0
		case a.local >= 0:
			u := &f.uses[a.local]
			if u.run == run {
				later := &f.addresses[u.furthest]
				if longest := max(later.probe, reach(&f.code.Instrs[u.furthest])); longest > reach(in) {
					a.probe = longest
				}
				later.probe = 0
			}
			u.furthest, u.run = at, run
		}
	}
}

func endsRun(op wasm.Op) bool {
	return op <= wasm.CallIndirect && op != wasm.Block || op == wasm.MemoryGrow || op == wasm.Misc ||
		op >= wasm.I32DivS && op <= wasm.I32RemU || op >= wasm.I64DivS && op <= wasm.I64RemU ||
		op >= wasm.I32TruncF32S && op <= wasm.I64TruncF64U && op != wasm.I64ExtendI32S && op != wasm.I64ExtendI32U
}

func (f *function) probe(local uint32, reach int64) {
	f.get(local).op(wasm.I32Load8U, 0).uint(f.offset(reach - 1)).op(wasm.Drop)
}

// zero pushes a zero from which all of the least memory can be reached with no further test.
func (f *function) zero(at int) {
	zero := f.temp(wasm.I32, 2) // which is never set
	// In a loop, wazero takes each local for a new value.
	if !f.passed(f.probed) || f.probed.at < f.label(0).loop {
		f.probe(zero, f.leastMemory())
		f.probed = event{at, len(f.labels)}
	}
	f.get(zero)
}

// passed reports whether every path to here passes an event: the arm that holds it is still open.
func (f *function) passed(e event) bool {
	return e.at >= 0 && e.nesting <= len(f.labels) && f.labels[e.nesting-1].start < e.at
}
