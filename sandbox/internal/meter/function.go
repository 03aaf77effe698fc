package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// A function rewrites one function after another.
//
// The count of fuel is exact at every test, yet most code never touches the
// counter. The rewriter knows how much is owed at each point. The first path
// to a label sets the debt that the label expects, and only the other paths
// pay, or are refunded, the difference. A call hands the debt to the callee.
type function struct {
	*rewriter
	asm
	code *decode.Func

	params  uint32 // the guest's; the next two locals are the depth and the caller's debt
	labels  []label
	owed    int64
	reached bool // whether control can fall into the next instruction
	head    asm
	scratch []wasm.Type // locals added after the guest's

	addresses []address // by position
	uses      []use     // by the guest's local
	probed    event     // when the least memory was last probed
	spared    int       // the most bytes by which tuning has made the code shorter
}

type label struct {
	op      wasm.Op
	owed    int64 // what every path to the label owes, if fixed
	fixed   bool
	entered int64 // what an else arm owes at its start
	start   int   // the position at which the current arm began
	loop    int   // the position of the innermost loop around the arm, or -1
}

func (f *function) rewrite(code *decode.Func) []byte {
	t := f.source.Types[code.Type]
	f.code, f.params, f.bytes, f.scratch = code, uint32(len(t.Params)), f.bytes[:0], f.scratch[:0]
	f.labels = append(f.labels[:0], label{op: wasm.Block, fixed: true, start: -1, loop: -1})
	f.owed, f.reached, f.spared = 0, true, 0
	f.study()

	depth, debt := f.params, f.params+1
	f.global(GlobalFuel).get(debt).op(wasm.I64Sub)
	if n := entryCost(code, t); n > 0 {
		f.i64(n).op(wasm.I64Sub)
	}
	f.tee(debt).setGlobal(GlobalFuel).get(debt).setGlobal(GlobalTested)
	f.get(depth).i64(weight(code, f.plan.FuelTable)).op(wasm.I64Sub).tee(depth)
	f.rarelyNegative(f.get(debt).op(wasm.I64Or)).get(depth).call(funcRefill).op(wasm.End)

	for i := range code.Instrs {
		f.instruction(i, &code.Instrs[i])
	}
	return f.withLocals()
}

// withLocals returns the code after the declarations of its locals.
func (f *function) withLocals() []byte {
	var groups vector
	for _, types := range [][]wasm.Type{f.code.Locals[f.params:], f.scratch} {
		for len(types) > 0 {
			n := 1
			for n < len(types) && types[n] == types[0] {
				n++
			}
			groups.add().uint(uint32(n)).op(types[0])
			types = types[n:]
		}
	}
	f.head.bytes = f.head.bytes[:0]
	return f.head.uint(groups.n).op(groups.bytes...).op(f.bytes...).bytes
}

// local returns the new index of one of the guest's locals.
func (f *function) local(i uint32) uint32 {
	if i < f.params {
		return i
	}
	return i + 2
}

// temp returns the nth added local of type t.
func (f *function) temp(t wasm.Type, nth int) uint32 {
	for i := 0; ; i++ {
		if i == len(f.scratch) {
			f.scratch = append(f.scratch, t)
		}
		if f.scratch[i] == t {
			if nth--; nth < 0 {
				return uint32(len(f.code.Locals) + 2 + i)
			}
		}
	}
}

// settle adjusts the counter so that the given amount is owed.
func (f *function) settle(owed int64) {
	if f.owed != owed {
		f.global(GlobalFuel).i64(f.owed - owed).op(wasm.I64Sub).setGlobal(GlobalFuel)
		f.owed = owed
	}
}

// approach prepares for control to pass to a label.
func (f *function) approach(l *label) {
	if !l.fixed {
		l.owed, l.fixed = f.owed, true
	}
	f.settle(l.owed)
}

// settleEarly does, ahead of a comparison, the settling that the next instruction would do.
// wazero joins a comparison to its branch only if no store lies between them.
func (f *function) settleEarly(next *decode.Instr) {
	if next.Op == wasm.BrIf && f.label(next.Index).fixed {
		f.settle(f.label(next.Index).owed - cost(next))
	}
}

// handOver pushes the debt, for a callee to pay.
func (f *function) handOver() *asm {
	f.i64(f.owed)
	f.owed = 0
	return &f.asm
}

func (f *function) label(depth uint32) *label { return &f.labels[len(f.labels)-1-int(depth)] }

func (f *function) instruction(at int, in *decode.Instr) {
	f.owed += cost(in)
	switch op := in.Op; {
	case op == wasm.Nop:
	case op <= wasm.CallIndirect:
		f.control(at, in)
	case op >= wasm.LocalGet && op <= wasm.LocalTee:
		f.op(op).uint(f.local(in.Index))
		if op != wasm.LocalGet {
			f.uses[in.Index].set = at
		}
	case op == wasm.GlobalGet && !f.source.Globals[in.Index].Mutable:
		g := f.source.Globals[in.Index]
		f.constant(g.Type, g.Bits)
	case op == wasm.GlobalGet || op == wasm.GlobalSet:
		f.op(op).uint(f.globals[in.Index])
	case isAccess(op):
		f.access(at, in)
	case op == wasm.MemorySize:
		f.memorySize()
	case op == wasm.MemoryGrow:
		f.handOver().call(funcGrow)
	case op == wasm.I32Const && f.addresses[at].fixed:
		f.zero(at)
		f.spared += 4 // a constant has up to 6 bytes, and local.get at least 2
	case op >= wasm.I32Const && op <= wasm.F64Const:
		f.constant(wasm.I32-(op-wasm.I32Const), uint64(in.Value))
	case op == wasm.Misc:
		f.misc(in)
	case isRemainder(op):
		f.remainder(at, op)
	case op >= wasm.I32Eqz && op <= wasm.F64Ge:
		f.settleEarly(&f.code.Instrs[at+1])
		f.op(op)
	default:
		f.op(op)
		if in.LooseNaN {
			f.canonicalise(op)
		}
	}
}

func (f *function) control(at int, in *decode.Instr) {
	switch in.Op {
	case wasm.Block, wasm.Loop, wasm.If:
		f.open(at, in)
		return
	case wasm.Else, wasm.End:
		f.finishArm(at, in.Op)
		return
	case wasm.Call:
		f.get(f.params)
		f.handOver().call(f.guestFuncs + in.Index)
		return
	case wasm.CallIndirect:
		slot := f.temp(wasm.I32, 0)
		f.set(slot).get(f.params)
		f.handOver().get(slot).op(in.Op).uint(f.callType(in.Index)).op(0)
		return
	case wasm.Br, wasm.BrIf:
		f.approach(f.label(in.Index))
		f.op(in.Op).uint(in.Index)
	case wasm.BrTable:
		f.settle(0)
		f.op(in.Op).uint(uint32(in.Value - 1))
		for _, depth := range f.code.Targets[in.Index:][:in.Value] {
			f.uint(depth)
		}
	case wasm.Return:
		f.settle(0)
		f.op(in.Op)
	case wasm.Unreachable:
		f.op(in.Op)
	}
	f.reached = in.Op == wasm.BrIf
}

func (f *function) open(at int, in *decode.Instr) {
	l := label{op: in.Op, fixed: in.Tabled, start: at, loop: f.label(0).loop}
	switch {
	case in.Op == wasm.Loop:
		l.fixed, l.loop = true, at
		f.settle(0)
	case in.Op == wasm.If && !in.HasElse:
		f.approach(&l)
	}
	l.entered = f.owed
	f.labels = append(f.labels, l)
	f.op(in.Op).int(f.blockType(in.Value))
	if in.Op == wasm.Loop {
		f.test(&f.asm)
	}
}

func (f *function) finishArm(at int, op wasm.Op) {
	l := f.label(0)
	if l.op != wasm.Loop { // a loop's label is at its start
		if f.reached {
			f.approach(l)
		}
		f.owed = l.owed
	}
	if op == wasm.Else {
		f.owed, l.start = l.entered, at
	} else {
		f.labels = f.labels[:len(f.labels)-1]
	}
	f.op(op)
	f.reached = true
}

func (f *function) misc(in *decode.Instr) {
	switch in.Misc {
	case wasm.MemoryCopy:
		f.handOver().call(funcCopy)
	case wasm.MemoryFill:
		f.handOver().call(funcFill)
	case wasm.MemoryInit:
		f.handOver().call(funcInit + f.segments[in.Index])
	case wasm.DataDrop: // an engine's own record of this could not be saved or undone
		if segment := f.segments[in.Index]; segment > 0 {
			f.i32(1).setGlobal(f.flags + segment - 1)
		}
	default:
		f.op(wasm.Misc, in.Misc)
	}
}

// canonicalise replaces the result of op, if it is a NaN, with the positive quiet one.
func (f *function) canonicalise(op wasm.Op) {
	_, _, t := decode.Numeric(op)
	nan, equal := uint64(0x7ff8<<48), wasm.F64Eq
	if t == wasm.F32 {
		nan, equal = 0x7fc0<<16, wasm.F32Eq
	}
	x := f.temp(t, 0)
	f.tee(x).constant(t, nan).get(x).get(x).op(equal, wasm.Select)
}
