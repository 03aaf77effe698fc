package decode

import (
	"bytes"

	"github.com/orrery/orrery/internal/wasm"
)

// unknown is the type of an operand in dead code, and matches any other.
const unknown wasm.Type = 0

type operand struct {
	typ  wasm.Type
	from int32 // the position of the live instruction that alone pushes it, or -1
}

// A frame is an open block, loop or if.
type frame struct {
	op     wasm.Op
	typ    wasm.FuncType
	height int
	loops  int  // how many are open, with this one
	start  int  // the position of its opening instruction, or -1
	ended  bool // control has left, so the rest of it is dead
	buried bool // it began in dead code
}

func (f *frame) live() bool { return !f.ended && !f.buried }

// label returns the values that a branch to f carries.
func (f *frame) label() []wasm.Type {
	if f.op == wasm.Loop {
		return f.typ.Params
	}
	return f.typ.Results
}

func (v *validator) top() *frame { return &v.frames[len(v.frames)-1] }

func (v *validator) push(t wasm.Type) {
	from := int32(-1)
	if v.top().live() {
		from = int32(len(v.Instrs))
	}
	v.stack = append(v.stack, operand{t, from})
	v.grew(1)
}

func (v *validator) pushAll(types []wasm.Type) {
	for _, t := range types {
		v.stack = append(v.stack, operand{t, -1})
	}
	v.grew(len(types))
}

func (v *validator) grew(n int) {
	v.work += n
	if v.Stack = max(v.Stack, len(v.stack)); v.Stack > maxStack {
		v.fail("the operand stack exceeds the limit of %d", maxStack)
	}
}

// peek checks the operand that has depth others above it.
func (v *validator) peek(depth int, want wasm.Type) operand {
	v.work++
	i := len(v.stack) - 1 - depth
	if i < v.top().height {
		if !v.top().ended {
			v.fail("type mismatch: an operand is missing")
		}
		return operand{unknown, -1}
	}
	got := v.stack[i]
	if got.typ != want && got.typ != unknown && want != unknown {
		v.fail("type mismatch: %s where %s is needed", typeName(got.typ), typeName(want))
	}
	return got
}

func (v *validator) pop(want wasm.Type) operand {
	got := v.peek(0, want)
	v.stack = v.stack[:max(len(v.stack)-1, v.top().height)]
	return got
}

func (v *validator) popAll(types []wasm.Type) {
	for i := len(types) - 1; i >= 0; i-- {
		v.pop(types[i])
	}
}

// leave notes that control does not reach the next instruction.
func (v *validator) leave() {
	v.stack = v.stack[:v.top().height]
	v.top().ended = true
}

func (v *validator) target() (uint32, *frame) {
	depth := v.index("label", len(v.frames))
	return depth, &v.frames[len(v.frames)-1-int(depth)]
}

func (v *validator) control(in *Instr) {
	switch in.Op {
	case wasm.Unreachable:
		v.leave()
	case wasm.Block, wasm.Loop, wasm.If:
		v.open(in)
	case wasm.Else:
		f := v.top()
		if f.op != wasm.If {
			v.fail("else without if")
		}
		v.finishArm()
		if !f.buried {
			v.Instrs[f.start].HasElse = true
		}
		f.op, f.ended = wasm.Else, false
		v.pushAll(f.typ.Params)
	case wasm.End:
		f := *v.top()
		v.finishArm()
		if f.op == wasm.If && !bytes.Equal(f.typ.Params, f.typ.Results) {
			v.fail("type mismatch: an if with results needs an else")
		}
		v.frames = v.frames[:len(v.frames)-1]
		v.pushAll(f.typ.Results)
	case wasm.Br, wasm.BrIf:
		var f *frame
		if in.Index, f = v.target(); in.Op == wasm.Br {
			v.popAll(f.label())
			v.leave()
			return
		}
		v.pop(wasm.I32)
		v.popAll(f.label())
		v.pushAll(f.label())
	case wasm.BrTable:
		v.branchTable(in)
	case wasm.Return:
		v.popAll(v.frames[0].label())
		v.leave()
	case wasm.Call:
		in.Index = v.index("function", len(v.module.Funcs))
		v.call(v.module.Funcs[in.Index])
	case wasm.CallIndirect:
		in.Index = v.index("type", len(v.module.Types))
		v.module.needTable(&v.reader, v.uint())
		v.pop(wasm.I32)
		v.call(in.Index)
	default:
		v.fail("instruction %#02x is not allowed (%s)", in.Op, feature(in.Op))
	}
}

func (v *validator) call(typ uint32) {
	v.popAll(v.module.Types[typ].Params)
	v.pushAll(v.module.Types[typ].Results)
}

func (v *validator) open(in *Instr) {
	if len(v.frames) >= maxNesting {
		v.fail("nesting exceeds the limit of %d", maxNesting)
	}
	f := frame{op: in.Op, start: len(v.Instrs), loops: v.top().loops, buried: !v.top().live()}
	if in.Op == wasm.Loop {
		if f.loops++; f.loops > maxLoops {
			v.fail("nested loops exceed the limit of %d", maxLoops)
		}
	}
	at := v.pos
	in.Value = v.int(33)
	switch {
	case in.Value >= int64(len(v.module.Types)):
		v.fail("type %d does not exist", in.Value)
	case in.Value >= 0:
		f.typ = v.module.Types[in.Value]
	case v.data[at] != wasm.Void:
		v.pos = at
		v.valueType()
		f.typ.Results = v.data[at:v.pos]
	}
	if in.Op == wasm.If {
		v.pop(wasm.I32)
	}
	v.popAll(f.typ.Params)
	f.height = len(v.stack)
	v.frames = append(v.frames, f)
	v.pushAll(f.typ.Params)
}

func (v *validator) finishArm() {
	v.popAll(v.top().typ.Results)
	if len(v.stack) > v.top().height {
		v.fail("type mismatch: values remain at the end of a block")
	}
}

func (v *validator) branchTable(in *Instr) {
	n := v.count("branch targets", maxTargets) + 1
	in.Index, in.Value = uint32(len(v.Targets)), int64(n)
	v.pop(wasm.I32)
	arity := -1
	for ; n > 0 && v.work <= maxWork; n-- {
		depth, f := v.target()
		label := f.label()
		if arity >= 0 && arity != len(label) {
			v.fail("type mismatch: the targets of a br_table differ")
		}
		arity = len(label)
		for i, t := range label {
			v.peek(arity-1-i, t)
		}
		if v.top().live() && f.start >= 0 {
			v.Instrs[f.start].Tabled = true
		}
		v.Targets = append(v.Targets, depth)
	}
	v.leave()
}
