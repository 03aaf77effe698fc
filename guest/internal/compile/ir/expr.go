// Package ir is the form between SSA and bytes: structured Wasm whose operands
// are trees and whose locals are unlimited. It folds constants, drops dead
// values, moves values used once to their use, and shares out real locals.
package ir

import (
	"math/bits"

	"github.com/orrery/orrery/internal/wasm"
)

// An Expr computes one value. It writes nothing and never traps, so it may be
// dropped or put off: whoever makes a load or a division checks it first.
// Exprs are immutable and may be shared.
type Expr struct {
	Op    wasm.Op
	Type  wasm.Type
	Imm   int64 // a constant's bits, a load's offset, a global's index, or what follows Misc
	Args  []*Expr
	Local *Local
}

// A Local is a variable. Every read must come after a write on all paths.
type Local struct {
	Type wasm.Type

	sets, gets int
	sources    []*Expr // all that is assigned to it
	value      *Expr   // what may be read in its place
	setAt      int     // the statement that computes value
	reads      effects // what value depends on

	first, last int // its lifetime, in instructions
	index       uint32
	clone       *Expr // a read of its copy, while its function is being inlined
}

// Get reads l.
func Get(l *Local) *Expr { return &Expr{Op: wasm.LocalGet, Type: l.Type, Local: l} }

// Global reads a 32-bit global.
func Global(index int) *Expr { return &Expr{Op: wasm.GlobalGet, Type: wasm.I32, Imm: int64(index)} }

// Const is the constant of type t with the given bits.
func Const(t wasm.Type, bits int64) *Expr {
	if t == wasm.I32 {
		bits = int64(int32(bits))
	}
	return &Expr{Op: wasm.I32Const + (wasm.I32 - t), Type: t, Imm: bits}
}

// I32 is a 32-bit constant.
func I32[N int | int64 | uint32](n N) *Expr { return Const(wasm.I32, int64(n)) }

// I64 is a 64-bit constant.
func I64(n int64) *Expr { return Const(wasm.I64, n) }

// IsConst reports whether e is a constant.
func (e *Expr) IsConst() bool { return e.Op >= wasm.I32Const && e.Op <= wasm.F64Const }

// Is reports whether e is the constant with the given bits.
func (e *Expr) Is(bits int64) bool { return e.IsConst() && e.Imm == bits }

// IsCheap reports whether e is better computed again than kept in a local.
func (e *Expr) IsCheap() bool {
	switch e.Op {
	case wasm.I32Add:
		return e.Args[0].Op == wasm.LocalGet && e.Args[1].IsConst()
	case wasm.I64ExtendI32U:
		return e.Args[0].Op == wasm.LocalGet
	}
	return e.Op == wasm.LocalGet || e.IsConst()
}

func (e *Expr) isLoad() bool { return e.Op >= wasm.I32Load && e.Op <= wasm.I64Load32U }

// Load reads memory at address+offset.
func Load(op wasm.Op, t wasm.Type, address *Expr, offset uint32) *Expr {
	base, imm := splitAddress(address, int64(offset))
	return &Expr{Op: op, Type: t, Imm: imm, Args: []*Expr{base}}
}

// splitAddress moves a constant part of an address into the instruction's offset.
func splitAddress(address *Expr, offset int64) (*Expr, int64) {
	if address.Op == wasm.I32Add && address.Args[1].IsConst() && address.Args[1].Imm >= 0 {
		return address.Args[0], offset + address.Args[1].Imm
	}
	return address, offset
}

// Offset is address+n.
func Offset(address *Expr, n uint32) *Expr { return Apply(wasm.I32Add, address, I32(n)) }

// Not is 1 if e is zero, else 0.
func Not(e *Expr) *Expr {
	if e.Type == wasm.I64 {
		return Apply(wasm.I64Eqz, e)
	}
	return Apply(wasm.I32Eqz, e)
}

// Select is a if condition holds, else b.
func Select(condition, a, b *Expr) *Expr {
	switch {
	case condition.Is(0):
		return b
	case condition.IsConst():
		return a
	}
	return &Expr{Op: wasm.Select, Type: a.Type, Args: []*Expr{a, b, asCondition(condition)}}
}

// Saturate converts a float to an integer of type t with a saturating instruction.
func Saturate(instruction int64, t wasm.Type, e *Expr) *Expr {
	return &Expr{Op: wasm.Misc, Type: t, Imm: instruction, Args: []*Expr{e}}
}

// asCondition simplifies a value that is only tested for zero.
func asCondition(e *Expr) *Expr {
	if e.Op == wasm.I32Eqz && e.Args[0].Op == wasm.I32Eqz {
		return e.Args[0].Args[0]
	}
	if e.Op == wasm.I32Ne && e.Args[1].Is(0) {
		return e.Args[0]
	}
	return e
}

// Apply is a numeric instruction on its operands.
func Apply(op wasm.Op, args ...*Expr) *Expr {
	var folded *Expr
	if len(args) == 1 {
		folded = foldUnary(op, args[0])
	} else {
		folded = foldBinary(op, args[0], args[1])
	}
	if folded != nil {
		return folded
	}
	return &Expr{Op: op, Type: resultType(op), Args: args}
}

// resultType relies on the opcodes being laid out in runs of one type.
func resultType(op wasm.Op) wasm.Type {
	switch {
	case op <= wasm.I32Rotr, op >= wasm.I32WrapI64 && op <= wasm.I32TruncF64U,
		op == wasm.I32ReinterpretF32, op == wasm.I32Extend8S, op == wasm.I32Extend16S:
		return wasm.I32
	case op >= wasm.F32Abs && op <= wasm.F32Copysign, op >= wasm.F32ConvertI32S && op <= wasm.F32DemoteF64,
		op == wasm.F32ReinterpretI32:
		return wasm.F32
	case op >= wasm.F64Abs && op <= wasm.F64Copysign, op >= wasm.F64ConvertI32S && op <= wasm.F64PromoteF32,
		op == wasm.F64ReinterpretI64:
		return wasm.F64
	}
	return wasm.I64
}

// wide is the distance from a 32-bit comparison to its 64-bit form.
const wide = wasm.I64Eq - wasm.I32Eq

// opposite gives the negation of each integer comparison, from I32Eq on.
var opposite = [...]wasm.Op{
	wasm.I32Ne, wasm.I32Eq, wasm.I32GeS, wasm.I32GeU, wasm.I32LeS,
	wasm.I32LeU, wasm.I32GtS, wasm.I32GtU, wasm.I32LtS, wasm.I32LtU,
}

func foldUnary(op wasm.Op, x *Expr) *Expr {
	switch op {
	case wasm.I32Eqz, wasm.I64Eqz:
		switch {
		case x.IsConst():
			return truth(x.Imm == 0)
		case x.Op >= wasm.I32Eq && x.Op <= wasm.I32GeU:
			return Apply(opposite[x.Op-wasm.I32Eq], x.Args...)
		case x.Op >= wasm.I64Eq && x.Op <= wasm.I64GeU:
			return Apply(opposite[x.Op-wasm.I64Eq]+wide, x.Args...)
		case x.Op == wasm.I64ExtendI32U:
			return Not(x.Args[0])
		}
	case wasm.I32WrapI64:
		if x.IsConst() {
			return I32(x.Imm)
		}
		if x.Op == wasm.I64ExtendI32U || x.Op == wasm.I64ExtendI32S {
			return x.Args[0]
		}
	case wasm.I64ExtendI32U:
		if x.IsConst() {
			return I64(int64(uint32(x.Imm)))
		}
	case wasm.I64ExtendI32S:
		if x.IsConst() {
			return I64(x.Imm)
		}
	}
	return nil
}

func foldBinary(op wasm.Op, x, y *Expr) *Expr {
	switch {
	case op >= wasm.I32Eq && op <= wasm.I32GeU:
		return foldComparison(op, x, y)
	case op >= wasm.I64Eq && op <= wasm.I64GeU:
		if a, b := narrow(x), narrow(y); a != nil && b != nil {
			return Apply(unsigned(op-wide), a, b)
		}
		return foldComparison(op-wide, x, y)
	case !y.IsConst():
		if x.IsConst() && (op == wasm.I32Add || op == wasm.I32Mul || op == wasm.I32And || op == wasm.I32Or) {
			return Apply(op, y, x)
		}
		return nil
	}
	switch op {
	case wasm.I32Add, wasm.I64Add:
		switch {
		case y.Imm == 0:
			return x
		case x.IsConst():
			return Const(x.Type, x.Imm+y.Imm)
		case x.Op == op && x.Args[1].IsConst():
			return Apply(op, x.Args[0], Const(x.Type, x.Args[1].Imm+y.Imm))
		}
	case wasm.I32Sub, wasm.I64Sub:
		if y.Imm == 0 {
			return x
		}
		if x.IsConst() {
			return Const(x.Type, x.Imm-y.Imm)
		}
	case wasm.I32Mul:
		switch {
		case x.IsConst():
			return I32(x.Imm * y.Imm)
		case y.Imm == 0:
			return y
		case y.Imm == 1:
			return x
		case y.Imm&(y.Imm-1) == 0:
			return Apply(wasm.I32Shl, x, I32(bits.TrailingZeros64(uint64(y.Imm))))
		}
	case wasm.I32And:
		if x.IsConst() {
			return I32(x.Imm & y.Imm)
		}
	case wasm.I32Or:
		if y.Imm == 0 {
			return x
		}
	}
	return nil
}

// foldComparison takes the 32-bit form of op, whatever the operands' width.
func foldComparison(op wasm.Op, x, y *Expr) *Expr {
	if x.IsConst() && y.IsConst() {
		a, b := x.Imm, y.Imm // sign extension keeps the unsigned order too
		return truth([...]bool{
			a == b, a != b, a < b, uint64(a) < uint64(b), a > b,
			uint64(a) > uint64(b), a <= b, uint64(a) <= uint64(b), a >= b, uint64(a) >= uint64(b),
		}[op-wasm.I32Eq])
	}
	switch {
	case op == wasm.I32Eq && y.Is(0):
		return Not(x)
	case op == wasm.I32GeU && x.Is(0):
		return Not(y)
	case op == wasm.I32GtU && (x.Is(0) || x.Local != nil && x.Local == y.Local):
		return truth(false)
	}
	return nil
}

// narrow returns a 64-bit value as an unsigned 32-bit one, if it is known to fit.
func narrow(e *Expr) *Expr {
	if e.Op == wasm.I64ExtendI32U {
		return e.Args[0]
	}
	if e.IsConst() && e.Imm>>32 == 0 {
		return I32(e.Imm)
	}
	return nil
}

func unsigned(op wasm.Op) wasm.Op {
	if op >= wasm.I32LtS && (op-wasm.I32LtS)%2 == 0 {
		return op + 1
	}
	return op
}

func truth(b bool) *Expr {
	if b {
		return I32(1)
	}
	return I32(0)
}
