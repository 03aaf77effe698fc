package lower

import (
	"go/token"
	"math/bits"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// operations gives the instruction for a signed 32-bit integer and for a float32.
// The unsigned instruction, where there is one, comes next after the signed.
var operations = map[token.Token]struct {
	integer, float wasm.Op
	hasUnsigned    bool
}{
	token.ADD: {wasm.I32Add, wasm.F32Add, false},
	token.SUB: {wasm.I32Sub, wasm.F32Sub, false},
	token.MUL: {wasm.I32Mul, wasm.F32Mul, false},
	token.QUO: {wasm.I32DivS, wasm.F32Div, true},
	token.REM: {wasm.I32RemS, 0, true},
	token.AND: {wasm.I32And, 0, false},
	token.OR:  {wasm.I32Or, 0, false},
	token.XOR: {wasm.I32Xor, 0, false},
	token.SHL: {wasm.I32Shl, 0, false},
	token.SHR: {wasm.I32ShrS, 0, true},
	token.EQL: {wasm.I32Eq, wasm.F32Eq, false},
	token.LSS: {wasm.I32LtS, wasm.F32Lt, true},
	token.GTR: {wasm.I32GtS, wasm.F32Gt, true},
	token.LEQ: {wasm.I32LeS, wasm.F32Le, true},
	token.GEQ: {wasm.I32GeS, wasm.F32Ge, true},
}

// apply is the one instruction for an operator on scalars of shape s.
func apply(operator token.Token, s *shape, x, y *ir.Expr) *ir.Expr {
	entry := operations[operator]
	op := entry.integer
	if s.isFloat() {
		op = entry.float
	} else if entry.hasUnsigned && !s.isSigned() {
		op++
	}
	return ir.Apply(sized(op, x.Type), x, y)
}

// sized returns the form of a 32-bit instruction for operands of type t.
func sized(op wasm.Op, t wasm.Type) wasm.Op {
	switch {
	case t == wasm.I64 && op <= wasm.I32GeU:
		return op + wasm.I64Eq - wasm.I32Eq
	case t == wasm.I64:
		return op + (wasm.I64Add - wasm.I32Add)
	case t == wasm.F64 && op <= wasm.F32Ge:
		return op + (wasm.F64Eq - wasm.F32Eq)
	case t == wasm.F64:
		return op + (wasm.F64Add - wasm.F32Add)
	}
	return op
}

// normalise brings a small integer back into its range.
func normalise(s *shape, e *ir.Expr) *ir.Expr {
	switch s.kind {
	case reflect.Int8:
		return ir.Apply(wasm.I32Extend8S, e)
	case reflect.Int16:
		return ir.Apply(wasm.I32Extend16S, e)
	case reflect.Uint8, reflect.Uint16:
		return ir.Apply(wasm.I32And, e, ir.I32(uint32(1)<<(8*s.size)-1))
	}
	return e
}

func unary(operator token.Token, s *shape, x *ir.Expr) *ir.Expr {
	switch {
	case operator == token.NOT:
		return ir.Not(x)
	case operator == token.XOR:
		return normalise(s, apply(token.XOR, s, x, ir.Const(x.Type, -1)))
	case s.isFloat():
		return ir.Apply(sized(wasm.F32Neg, x.Type), x)
	}
	return normalise(s, apply(token.SUB, s, ir.Const(x.Type, 0), x))
}

func (f *function) binary(v *ssa.BinOp) value {
	s := f.shape(v.X)
	switch v.Op {
	case token.EQL:
		return value{f.equalValues(v.X, v.Y)}
	case token.NEQ:
		return value{ir.Not(f.equalValues(v.X, v.Y))}
	case token.LSS, token.GTR, token.LEQ, token.GEQ:
		return value{f.order(v.Op, s, f.value(v.X), f.value(v.Y))}
	}
	if s.kind == reflect.String {
		return f.callRuntime("concat", f.valuesOf([]ssa.Value{v.X, v.Y})...)
	}
	x, y := f.scalar(v.X), f.scalar(v.Y)
	switch {
	case v.Op == token.SHL || v.Op == token.SHR:
		return value{f.shift(v, s, x, y)}
	case v.Op == token.AND_NOT:
		if y.IsConst() {
			return value{apply(token.AND, s, x, ir.Const(y.Type, ^y.Imm))}
		}
		return value{apply(token.AND, s, x, unary(token.XOR, s, y))}
	case v.Op == token.AND || v.Op == token.OR || v.Op == token.XOR:
		return value{apply(v.Op, s, x, y)}
	case s.isInteger() && (v.Op == token.QUO || v.Op == token.REM):
		return value{normalise(s, f.divide(v.Op, s, x, y))}
	}
	return value{normalise(s, apply(v.Op, s, x, y))}
}

func (f *function) divide(operator token.Token, s *shape, x, y *ir.Expr) *ir.Expr {
	if !f.cursor.unchecked {
		f.panicIf(ir.Not(y), "panicDivide")
	}
	if y.IsConst() && y.Imm > 0 && y.Imm&(y.Imm-1) == 0 && !s.isSigned() {
		if operator == token.REM {
			return apply(token.AND, s, x, ir.Const(y.Type, y.Imm-1))
		}
		return apply(token.SHR, s, x, ir.Const(y.Type, int64(bits.TrailingZeros64(uint64(y.Imm)))))
	}
	if operator == token.REM || !s.isSigned() {
		return apply(operator, s, x, y)
	}
	// Wasm traps where the least integer is divided by -1, and Go wraps.
	negates := f.Hold(apply(token.EQL, s, y, ir.Const(y.Type, -1)))
	return ir.Select(negates, unary(token.SUB, s, x), apply(operator, s, x, ir.Select(negates, ir.Const(y.Type, 1), y)))
}

// shift allows for Wasm taking the count modulo the width, which Go does not.
func (f *function) shift(v *ssa.BinOp, s *shape, x, count *ir.Expr) *ir.Expr {
	width := int64(32)
	if x.Type == wasm.I64 {
		width = 64
	}
	fits := ir.I32(1)
	if mask, ok := v.Y.(*ssa.BinOp); !ok || mask.Op != token.AND || !isBelow(f.scalar(mask.Y), width) {
		if f.shape(v.Y).isSigned() {
			f.panicIf(apply(token.LSS, f.shape(v.Y), count, ir.Const(count.Type, 0)), "panicShift")
		}
		fits = ir.Apply(sized(wasm.I32LtU, count.Type), count, ir.Const(count.Type, width))
	}
	if x.Type == wasm.I32 && count.Type == wasm.I64 {
		count = wrap(count)
	} else if x.Type != count.Type {
		count = extend(count)
	}
	if v.Op == token.SHR && s.isSigned() {
		return apply(v.Op, s, x, ir.Select(fits, count, ir.Const(x.Type, width-1)))
	}
	result := apply(v.Op, s, x, count)
	if v.Op == token.SHL {
		result = normalise(s, result)
	}
	return ir.Select(fits, result, ir.Const(x.Type, 0))
}

func isBelow(e *ir.Expr, limit int64) bool { return e.IsConst() && e.Imm >= 0 && e.Imm < limit }

func (f *function) order(operator token.Token, s *shape, x, y value) *ir.Expr {
	if s.kind == reflect.String {
		sign := f.callRuntime("compareStrings", x[0], x[1], y[0], y[1])
		return ir.Apply(operations[operator].integer, sign[0], ir.I32(0))
	}
	return apply(operator, s, x[0], y[0])
}

func (f *function) equalValues(x, y ssa.Value) *ir.Expr {
	if isZero(x) {
		x, y = y, x
	}
	s := f.shape(x)
	if s.kind == reflect.Slice || s.kind == reflect.Interface && isZero(y) {
		return ir.Not(f.scalar(x))
	}
	return f.equal(s, f.value(x), f.value(y))
}

func (f *function) equal(s *shape, x, y value) *ir.Expr {
	switch s.kind {
	case reflect.String:
		return f.equalStrings(x, y)
	case reflect.Interface:
		return f.callRuntime("equalInterfaces", x[0], x[1], y[0], y[1])[0]
	case reflect.Struct, reflect.Array:
		if s.plain && !s.bulky {
			all := ir.I32(1)
			for i := range x {
				all = ir.Apply(wasm.I32And, all, ir.Apply(sized(wasm.I32Eq, x[i].Type), x[i], y[i]))
			}
			return all
		}
		return f.callRuntime("equal", ir.I32(f.p.descriptor(s)), f.spill(s, x, scratchA), f.spill(s, y, scratchB))[0]
	}
	return apply(token.EQL, s, x[0], y[0])
}

func (f *function) equalStrings(x, y value) *ir.Expr {
	sameLength := ir.Apply(wasm.I32Eq, x[1], y[1])
	if x[1].Is(0) || y[1].Is(0) {
		return sameLength
	}
	result := f.Var(sameLength)
	f.If(ir.Get(result))
	f.Set(result, f.callRuntime("equalBytes", x[0], y[0], y[1])[0])
	f.End()
	return ir.Get(result)
}
