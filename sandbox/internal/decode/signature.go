package decode

import "github.com/orrery/orrery/internal/wasm"

// A signature is the type of a numeric instruction: arity operands of one
// type, and a result.
type signature struct {
	arity   int
	in, out wasm.Type
}

// numeric is indexed by opcode. Other instructions have an arity of zero.
var numeric = func() (table [256]signature) {
	const i32, i64, f32, f64 = wasm.I32, wasm.I64, wasm.F32, wasm.F64
	// Each row holds until the next begins.
	rows := []struct {
		first wasm.Op
		signature
	}{
		{wasm.I32Eqz, signature{1, i32, i32}},
		{wasm.I32Eq, signature{2, i32, i32}},
		{wasm.I64Eqz, signature{1, i64, i32}},
		{wasm.I64Eq, signature{2, i64, i32}},
		{wasm.F32Eq, signature{2, f32, i32}},
		{wasm.F64Eq, signature{2, f64, i32}},
		{wasm.I32Clz, signature{1, i32, i32}},
		{wasm.I32Add, signature{2, i32, i32}},
		{wasm.I64Clz, signature{1, i64, i64}},
		{wasm.I64Add, signature{2, i64, i64}},
		{wasm.F32Abs, signature{1, f32, f32}},
		{wasm.F32Add, signature{2, f32, f32}},
		{wasm.F64Abs, signature{1, f64, f64}},
		{wasm.F64Add, signature{2, f64, f64}},
		{wasm.I32WrapI64, signature{1, i64, i32}},
		{wasm.I32TruncF32S, signature{1, f32, i32}},
		{wasm.I32TruncF64S, signature{1, f64, i32}},
		{wasm.I64ExtendI32S, signature{1, i32, i64}},
		{wasm.I64TruncF32S, signature{1, f32, i64}},
		{wasm.I64TruncF64S, signature{1, f64, i64}},
		{wasm.F32ConvertI32S, signature{1, i32, f32}},
		{wasm.F32ConvertI64S, signature{1, i64, f32}},
		{wasm.F32DemoteF64, signature{1, f64, f32}},
		{wasm.F64ConvertI32S, signature{1, i32, f64}},
		{wasm.F64ConvertI64S, signature{1, i64, f64}},
		{wasm.F64PromoteF32, signature{1, f32, f64}},
		{wasm.I32ReinterpretF32, signature{1, f32, i32}},
		{wasm.I64ReinterpretF64, signature{1, f64, i64}},
		{wasm.F32ReinterpretI32, signature{1, i32, f32}},
		{wasm.F64ReinterpretI64, signature{1, i64, f64}},
		{wasm.I32Extend8S, signature{1, i32, i32}},
		{wasm.I64Extend8S, signature{1, i64, i64}},
		{wasm.I64Extend32S + 1, signature{}},
	}
	for i, row := range rows[:len(rows)-1] {
		for op := row.first; op < rows[i+1].first; op++ {
			table[op] = row.signature
		}
	}
	return table
}()

// Numeric returns the type of a numeric instruction without immediates:
// arity operands of type in, and a result. For any other, arity is zero.
func Numeric(op wasm.Op) (arity int, in, out wasm.Type) {
	s := numeric[op]
	return s.arity, s.in, s.out
}

// accesses is indexed by opcode less I32Load.
var accesses = [...]struct {
	typ   wasm.Type
	align uint32
}{
	{wasm.I32, 2}, {wasm.I64, 3}, {wasm.F32, 2}, {wasm.F64, 3},
	{wasm.I32, 0}, {wasm.I32, 0}, {wasm.I32, 1}, {wasm.I32, 1},
	{wasm.I64, 0}, {wasm.I64, 0}, {wasm.I64, 1}, {wasm.I64, 1}, {wasm.I64, 2}, {wasm.I64, 2},
	{wasm.I32, 2}, {wasm.I64, 3}, {wasm.F32, 2}, {wasm.F64, 3},
	{wasm.I32, 0}, {wasm.I32, 1}, {wasm.I64, 0}, {wasm.I64, 1}, {wasm.I64, 2},
}

// Accessed returns the type of the value that a load or store moves.
func Accessed(op wasm.Op) wasm.Type { return accesses[op-wasm.I32Load].typ }

// makesNaN reports whether op may give a NaN whose bits the standard leaves open.
func makesNaN(op wasm.Op) bool {
	return op >= wasm.F32Ceil && op <= wasm.F32Max || op >= wasm.F64Ceil && op <= wasm.F64Max ||
		op == wasm.F32DemoteF64 || op == wasm.F64PromoteF32
}

// hidesNaN reports whether op treats all NaNs alike, once its own result is canonical.
func hidesNaN(op wasm.Op) bool {
	return makesNaN(op) || op >= wasm.F32Eq && op <= wasm.F64Ge
}

func typeName(t wasm.Type) string {
	return [...]string{"i32", "i64", "f32", "f64"}[wasm.I32-t]
}

// feature names the proposal that a refused opcode belongs to.
func feature(op wasm.Op) string {
	switch op {
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		return "exceptions"
	case 0x12, 0x13, 0x15:
		return "tail calls"
	case 0x25, 0x26:
		return "table access"
	case 0x14, 0xd0, 0xd1, 0xd2, 0xd3, 0xd4, 0xd5, 0xd6:
		return "references"
	case 0xfb:
		return "garbage collection"
	case 0xfd:
		return "SIMD"
	case 0xfe:
		return "threads"
	}
	return "unknown"
}

// Width returns the bytes that a load or store touches.
func Width(op wasm.Op) int64 { return 1 << accesses[op-wasm.I32Load].align }
