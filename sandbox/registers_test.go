package sandbox

import (
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// A compiler's faults show when it runs out of registers, and on one processor
// only: make interop-processors runs these tests on arm64.

func loadOf(t wasm.Type, address int) bytecode {
	return code(i32(int32(address)), wasm.I32Load+(wasm.I32-t), 0, 0)
}

// crowded computes a value of type t, by way of a local, while a number of
// others are live. Its result is the last to be used, so it is the first to
// lose its register.
func crowded(t wasm.Type, live, local int, value bytecode) (b bytecode) {
	add := []wasm.Op{wasm.I32Add, wasm.I64Add, wasm.F32Add, wasm.F64Add}[wasm.I32-t]
	for i := range live {
		b = code(b, loadOf(t, 4064+4*i))
	}
	return code(b, value, wasm.LocalSet, local, slices.Repeat(bytecode{add}, live-1), get(local), add)
}

func TestCrowdedArithmeticEqualsBare(t *testing.T) {
	integers := [][2]int64{{67, 60}, {-67, 60}, {67, -60}, {5, 0}, {5, -1}, {math.MinInt32, -1}, {math.MinInt64, -1}, {math.MaxInt64, 1<<32 + 7}}
	for op := wasm.I32Eqz; op <= wasm.I64Extend32S; op++ {
		arity, in, out := decode.Numeric(op)
		divides := op >= wasm.I32DivS && op <= wasm.I32RemU || op >= wasm.I64DivS && op <= wasm.I64RemU
		operands := []bytecode{code(loadOf(in, 0), loadOf(in, 8)[:(arity-1)*len(loadOf(in, 8))])}
		lives := []int{24, 32}
		if divides {
			lives = []int{1, 20, 22, 23, 24, 25, 26, 32}
			for _, divisor := range []int64{60, -1} {
				operands = append(operands, code(loadOf(in, 0), map[wasm.Type]bytecode{wasm.I32: i32(int32(divisor)), wasm.I64: i64(divisor)}[in]))
			}
		}
		body, at := host("read", 0), 16
		for _, live := range lives {
			for _, operand := range operands {
				body = code(body, i32(int32(at)), crowded(out, live, 3, code(operand, op)), wasm.I32Store+(wasm.I32-out), 0, 0)
				at += 8
			}
		}
		b := newBuilder(generatedImports).export("orrery_call", "iii:i", body, host("write", 16, at-16), i32(0))
		b.Funcs[0].Locals, b.Globals = []wasm.Type{out}, []wasm.Global{{Type: wasm.I32}}
		m, bare := load(t, b.Encode(), Wazero, Limits{}), newBareGuest(t, b.Encode())
		for _, pair := range integers {
			var req Request
			for _, v := range pair {
				bits := map[wasm.Type]uint64{wasm.I32: uint64(v), wasm.I64: uint64(v),
					wasm.F32: uint64(math.Float32bits(float32(v))), wasm.F64: math.Float64bits(float64(v))}[in]
				req.Input = binary.LittleEndian.AppendUint64(req.Input, bits)
			}
			got := must(m.Call(t.Context(), first(t, m), req))
			want, err := bare.call(t.Context(), req)
			if want.State = got.State; err != nil && got.Trap != TrapArithmetic || err == nil && outcome(got) != outcome(want) {
				t.Errorf("instruction %#x of %d:\ngot  %s\nwant %s, %v", op, pair, outcome(got), outcome(want), err)
				break
			}
		}
	}
}

func TestCrowdedRemainderProgram(t *testing.T) {
	module := must(os.ReadFile(testenv.Shared(t, "cases/remainder.wasm")))
	for _, e := range Engines() {
		var out strings.Builder
		if must(load(t, module, e, Limits{}).Run(t.Context(), &out, nil)); strings.TrimSpace(out.String()) != "7" {
			t.Errorf("%s: 67 %% 60 printed %q", e, &out)
		}
	}
}
