package ir

import (
	"encoding/binary"

	"github.com/orrery/orrery/internal/wasm"
)

// An instruction is one Wasm instruction whose local has no index yet.
type instruction struct {
	op    wasm.Op
	imm   int64
	local *Local
}

// tableEntry is no opcode: it marks a target of the BrTable before it.
const tableEntry = 0xff

// Encode returns the code of f, which Link has optimised. It adds the types that f needs to m.
func (f *Func) Encode(m *wasm.Module) wasm.Func {
	e := encoder{module: m, code: make([]instruction, 0, f.size+len(f.Body)/2)}
	for _, s := range f.Body {
		e.statement(s)
	}
	if n := len(e.code); n > 0 && e.code[n-1].op == wasm.Return {
		e.code = e.code[:n-1]
	} else if len(f.Results) > 0 && e.last().op != wasm.Unreachable {
		e.add(wasm.Unreachable, 0)
	}
	out := wasm.Func{Type: m.TypeIndex(f.Type()), Locals: allocate(f, e.code), Body: make([]byte, 0, 3*len(e.code))}
	for _, in := range e.code {
		out.Body = in.appendTo(out.Body)
	}
	return out
}

// An encoder flattens statements into instructions.
type encoder struct {
	module *wasm.Module
	code   []instruction
	depth  int // of the blocks around this point
}

func (e *encoder) add(op wasm.Op, imm int64) {
	e.code = append(e.code, instruction{op: op, imm: imm})
}

func (e *encoder) last() *instruction {
	if len(e.code) == 0 {
		return &instruction{op: wasm.Nop}
	}
	return &e.code[len(e.code)-1]
}

func (e *encoder) expr(x *Expr) {
	for _, arg := range x.Args {
		e.expr(arg)
	}
	if last := e.last(); x.Local != nil && last.op == wasm.LocalSet && last.local == x.Local {
		if x.Local.gets == 1 {
			e.code = e.code[:len(e.code)-1] // the value stays on the stack
		} else {
			last.op = wasm.LocalTee
		}
		return
	}
	e.code = append(e.code, instruction{op: x.Op, imm: x.Imm, local: x.Local})
}

func (e *encoder) statement(s Stmt) {
	args := s.Args
	if s.Op == wasm.BrIf || s.Op == wasm.If {
		args = []*Expr{asCondition(args[0])}
	}
	if s.Op >= wasm.I32Store && s.Op <= wasm.I64Store32 {
		base, offset := splitAddress(args[0], s.Imm)
		args, s.Imm = []*Expr{base, args[1]}, offset
	}
	for _, arg := range args {
		e.expr(arg)
	}
	e.operation(s)
	for i := len(s.Dsts) - 1; i >= 0; i-- {
		if l := s.Dsts[i]; l.gets == 0 {
			e.add(wasm.Drop, 0)
		} else {
			e.code = append(e.code, instruction{op: wasm.LocalSet, local: l})
		}
	}
}

func (e *encoder) operation(s Stmt) {
	switch s.Op {
	case wasm.Nop:
	case wasm.Block, wasm.Loop, wasm.If:
		e.depth++
		s.Label.depth = e.depth
		blockType := int64(wasm.Void - 0x80)
		if len(s.Label.Results) > 0 {
			blockType = int64(e.module.TypeIndex(wasm.FuncType{Results: s.Label.Results}))
		}
		e.add(s.Op, blockType)
	case wasm.End:
		e.depth--
		e.add(wasm.End, 0)
	case wasm.Br, wasm.BrIf:
		e.add(s.Op, int64(e.depth-s.Label.depth))
	case wasm.BrTable:
		e.add(s.Op, int64(len(s.Label.Table)-1))
		for _, l := range s.Label.Table {
			e.add(tableEntry, int64(e.depth-l.depth))
		}
	case wasm.Call:
		e.add(s.Op, int64(s.Callee.Index))
	case wasm.CallIndirect:
		e.add(s.Op, int64(e.module.TypeIndex(s.Callee.Type())))
	default:
		e.add(s.Op, s.Imm)
	}
}

func (in instruction) appendTo(b []byte) []byte {
	if in.op == tableEntry {
		return wasm.AppendUint(b, uint32(in.imm))
	}
	b = append(b, in.op)
	switch in.op {
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		return wasm.AppendUint(b, in.local.index)
	case wasm.Block, wasm.Loop, wasm.If, wasm.I32Const, wasm.I64Const:
		return wasm.AppendInt(b, in.imm)
	case wasm.Br, wasm.BrIf, wasm.BrTable, wasm.Call, wasm.GlobalGet, wasm.GlobalSet, wasm.MemorySize, wasm.MemoryGrow:
		return wasm.AppendUint(b, uint32(in.imm))
	case wasm.CallIndirect:
		return append(wasm.AppendUint(b, uint32(in.imm)), 0)
	case wasm.F32Const:
		return binary.LittleEndian.AppendUint32(b, uint32(in.imm))
	case wasm.F64Const:
		return binary.LittleEndian.AppendUint64(b, uint64(in.imm))
	case wasm.Misc:
		b = append(b, byte(in.imm))
		switch in.imm {
		case wasm.MemoryCopy:
			return append(b, 0, 0)
		case wasm.MemoryFill:
			return append(b, 0)
		}
	default:
		if in.op >= wasm.I32Load && in.op <= wasm.I64Store32 {
			return wasm.AppendUint(append(b, 0), uint32(in.imm)) // no promise of alignment
		}
	}
	return b
}
