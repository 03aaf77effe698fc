package lower

import (
	"go/token"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/orrery/orrery/guest/internal/compile/ir"
	"github.com/orrery/orrery/internal/wasm"
)

// widen returns an integer in 64 bits.
func widen(s *shape, x *ir.Expr) *ir.Expr {
	switch {
	case x.Type == wasm.I64:
		return x
	case s.isSigned():
		return ir.Apply(wasm.I64ExtendI32S, x)
	}
	return extend(x)
}

// narrow returns a 64-bit integer as one of shape s.
func narrow(s *shape, x *ir.Expr) *ir.Expr {
	if s.size == 8 {
		return x
	}
	return normalise(s, wrap(x))
}

// isOnlyCompared reports whether v is string(bytes) and is at once compared, so that it needs no copy.
func (f *function) isOnlyCompared(v *ssa.Convert) bool {
	test, ok := soleUse[*ssa.BinOp](v)
	return ok && f.p.tuned && (test.Op == token.EQL || test.Op == token.NEQ) && f.ahead()[0] == test &&
		f.shape(v).kind == reflect.String && f.shape(v.X).kind == reflect.Slice && f.p.elem(f.shape(v.X)).size == 1
}

func (f *function) convert(from, to *shape, x value) value {
	switch {
	case from.kind == to.kind:
		return x
	case to.kind == reflect.String && from.isInteger():
		return f.callRuntime("runeToString", widen(from, x[0]))
	case to.kind == reflect.String && f.p.elem(from).size == 1:
		return value{f.callRuntime("cloneBytes", x[0], x[1])[0], x[1]}
	case to.kind == reflect.String:
		return f.callRuntime("runesToString", x...)
	case to.kind == reflect.Slice && f.p.elem(to).size == 1:
		return value{f.callRuntime("cloneBytes", x...)[0], x[1], x[1]}
	case to.kind == reflect.Slice:
		return f.callRuntime("stringToRunes", x...)
	}
	return value{convertNumber(from, to, x[0])}
}

// convertNumber takes pointers too, as unsigned numbers. Go leaves a float that
// does not fit its integer to the implementation; here it saturates at 64 bits.
func convertNumber(from, to *shape, x *ir.Expr) *ir.Expr {
	switch {
	case from.kind == reflect.Float32:
		if x = ir.Apply(wasm.F64PromoteF32, x); to.isFloat() {
			return x
		}
	case from.kind == reflect.Float64 && to.isFloat():
		return ir.Apply(wasm.F32DemoteF64, x)
	case to.isFloat():
		op := wasm.F32ConvertI64S
		if to.kind == reflect.Float64 {
			op = wasm.F64ConvertI64S
		}
		if from.size == 8 && !from.isSigned() {
			op++
		}
		return ir.Apply(op, widen(from, x))
	case !from.isFloat():
		return narrow(to, widen(from, x))
	}
	if to.size == 8 && !to.isSigned() {
		return ir.Saturate(wasm.I64TruncSatF64U, wasm.I64, x)
	}
	return narrow(to, ir.Saturate(wasm.I64TruncSatF64S, wasm.I64, x))
}
