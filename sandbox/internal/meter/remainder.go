package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// On arm64, wazero 1.12 puts a quotient in the register of the remainder,
// tests for a zero divisor, and then defines that register again. Its
// allocator saves a value only at its last definition, so if the test needs
// the register, the quotient is lost (wazero pull request 2508). Its only other
// lowerings that define a result twice are for SIMD, which is refused.

func isRemainder(op wasm.Op) bool {
	return op == wasm.I32RemS || op == wasm.I32RemU || op == wasm.I64RemS || op == wasm.I64RemU
}

// remainder emits a - a/b*b in place of a % b. It does so on every processor,
// so that all run the same bytes.
func (f *function) remainder(at int, op wasm.Op) {
	t, equal, multiply, subtract := wasm.I32, wasm.I32Eq, wasm.I32Mul, wasm.I32Sub
	if op >= wasm.I64RemS {
		t, equal, multiply, subtract = wasm.I64, wasm.I64Eq, wasm.I64Mul, wasm.I64Sub
	}
	a, b := f.temp(t, 0), f.temp(t, 1)
	f.set(b)
	if signed := op == wasm.I32RemS || op == wasm.I64RemS; signed && !positive(&f.code.Instrs[at-1]) {
		// Dividing by -1 can trap. Dividing by 1 leaves the same remainder, 0.
		f.constant(t, 1).get(b).get(b).constant(t, 1<<64-1).op(equal, wasm.Select).set(b)
	}
	divide := op - (wasm.I32RemS - wasm.I32DivS)
	f.tee(a).get(a).get(b).op(divide).get(b).op(multiply, subtract)
}

func positive(in *decode.Instr) bool {
	return in.Op == wasm.I32Const && int32(in.Value) > 0 || in.Op == wasm.I64Const && in.Value > 0
}
