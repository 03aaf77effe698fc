package decode

import (
	"iter"

	"github.com/orrery/orrery/internal/wasm"
)

// A Func is the validated code of a function.
type Func struct {
	Type    uint32
	Locals  []wasm.Type // with the parameters
	Instrs  []Instr     // without dead code; the last is the function's End
	Targets []uint32    // the labels of every br_table
	Stack   int         // the greatest height of the operand stack
}

// An Instr is an instruction, with what validation learned about it.
type Instr struct {
	Op   wasm.Op
	Misc byte // the number that follows wasm.Misc

	HasElse  bool // of an If
	Tabled   bool // of a Block or If: a br_table names its label
	LooseNaN bool // the result may be a NaN whose bits can be observed

	// Index is the label, function, type, variable or segment. For a memory
	// access it is the offset, and for a br_table the first of its Targets.
	Index uint32

	// Value is the bits of a constant, the type of a block as encoded, or the
	// number of Targets. For an access, it is the position in Instrs of the
	// instruction that pushed the address, or -1.
	Value int64
}

// Code yields the functions that the module defines. A Func is valid only
// until the next is yielded.
func (m *Module) Code() iter.Seq[*Func] {
	return func(yield func(*Func) bool) {
		v := &validator{module: m}
		for i, body := range m.bodies {
			v.reader = body
			v.function(m.Funcs[len(m.Imports)+i])
			if !yield(&v.Func) {
				return
			}
		}
	}
}

// A validator checks functions by the algorithm in the appendix of the
// WebAssembly specification.
type validator struct {
	reader
	Func
	module *Module
	stack  []operand
	frames []frame
	work   int

	// Totals over the module.
	allWork, locals int
	effort          int64
}

func (v *validator) function(typ uint32) {
	t := v.module.Types[typ]
	v.Func = Func{Type: typ, Locals: append(v.Locals[:0], t.Params...), Instrs: v.Instrs[:0], Targets: v.Targets[:0]}
	for range v.count("groups of locals", maxLocals) {
		n, t := v.uint(), v.valueType()
		if int64(n)+int64(len(v.Locals)) > maxLocals {
			v.fail("locals exceed the limit of %d", maxLocals)
		}
		for range n {
			v.Locals = append(v.Locals, t)
		}
	}
	if v.locals += len(v.Locals); v.locals > maxAllLocals {
		v.fail("the locals of all functions exceed the limit of %d", maxAllLocals)
	}

	v.stack, v.work = v.stack[:0], 0
	v.frames = append(v.frames[:0], frame{op: wasm.Block, typ: wasm.FuncType{Results: t.Results}, start: -1})
	for len(v.frames) > 0 {
		in := Instr{Op: v.byte()}
		live := v.top().live()
		if in.Op == wasm.End || in.Op == wasm.Else {
			live = !v.top().buried
		}
		v.instruction(&in)
		if live {
			v.Instrs = append(v.Instrs, in)
		}
		if v.work > maxWork {
			v.fail("a function is too complex: it moves more than %d values", maxWork)
		}
	}
	if v.left() > 0 {
		v.fail("code follows the end of a function")
	}
	if v.allWork += v.work; v.allWork > maxAllWork {
		v.fail("the module is too complex: it moves more than %d values", maxAllWork)
	}
	v.weigh()
}

func (v *validator) instruction(in *Instr) {
	switch op := in.Op; {
	case numeric[op].arity > 0:
		v.arithmetic(in, numeric[op], hidesNaN(op))
	case op >= wasm.I32Const && op <= wasm.F64Const:
		t := wasm.I32 - (op - wasm.I32Const)
		in.Value = int64(v.literal(t))
		v.push(t)
	case op >= wasm.LocalGet && op <= wasm.GlobalSet:
		v.variable(in)
	case op >= wasm.I32Load && op <= wasm.I64Store32:
		v.access(in)
	case op == wasm.MemorySize || op == wasm.MemoryGrow:
		v.module.needMemory(&v.reader, v.uint())
		if op == wasm.MemoryGrow {
			v.pop(wasm.I32)
		}
		v.push(wasm.I32)
	case op == wasm.Drop:
		v.pop(unknown)
	case op == wasm.Select || op == wasm.SelectTyped:
		v.choose(in)
	case op == wasm.Misc:
		v.misc(in)
	case op != wasm.Nop:
		v.control(in)
	}
}

func (v *validator) arithmetic(in *Instr, s signature, hidesNaN bool) {
	for range s.arity {
		if from := v.pop(s.in).from; hidesNaN && from >= 0 {
			v.Instrs[from].LooseNaN = false
		}
	}
	in.LooseNaN = makesNaN(in.Op)
	v.push(s.out)
}

func (v *validator) variable(in *Instr) {
	var t wasm.Type
	if in.Op >= wasm.GlobalGet {
		in.Index = v.index("global", len(v.module.Globals))
		g := v.module.Globals[in.Index]
		if in.Op == wasm.GlobalSet && !g.Mutable {
			v.fail("global %d is immutable", in.Index)
		}
		t = g.Type
	} else {
		in.Index = v.index("local", len(v.Locals))
		t = v.Locals[in.Index]
	}
	if in.Op != wasm.LocalGet && in.Op != wasm.GlobalGet {
		v.pop(t)
	}
	if in.Op != wasm.LocalSet && in.Op != wasm.GlobalSet {
		v.push(t)
	}
}

func (v *validator) access(in *Instr) {
	v.module.needMemory(&v.reader, 0)
	a := accesses[in.Op-wasm.I32Load]
	if v.uint() > a.align {
		v.fail("alignment is larger than the access")
	}
	in.Index = v.uint()
	if in.Op < wasm.I32Store {
		in.Value = int64(v.pop(wasm.I32).from)
		v.push(a.typ)
		return
	}
	v.pop(a.typ)
	in.Value = int64(v.pop(wasm.I32).from)
}

func (v *validator) choose(in *Instr) {
	t := unknown
	if in.Op == wasm.SelectTyped {
		if v.uint() != 1 {
			v.fail("select must name one type")
		}
		in.Op, t = wasm.Select, v.valueType()
	}
	v.pop(wasm.I32)
	for range 2 {
		if got := v.pop(t).typ; got != unknown {
			t = got
		}
	}
	v.push(t)
}

func (v *validator) misc(in *Instr) {
	sub := v.uint()
	if sub > wasm.MemoryFill {
		v.fail("instruction 0xfc %d is not allowed (table mutation or unknown)", sub)
	}
	in.Misc = byte(sub)
	if sub <= wasm.I64TruncSatF64U {
		v.arithmetic(in, signature{1, wasm.F32 - in.Misc>>1&1, wasm.I32 - in.Misc>>2}, true)
		return
	}
	if sub <= wasm.DataDrop {
		in.Index = v.index("data segment", v.module.dataCount)
	}
	if sub == wasm.DataDrop {
		return
	}
	if sub == wasm.MemoryCopy {
		v.module.needMemory(&v.reader, v.uint())
	}
	v.module.needMemory(&v.reader, v.uint())
	for range 3 {
		v.pop(wasm.I32)
	}
}
