package sandbox

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// Each guest makes a near access and then a far one, where a probe for the far one would be wrong
// or would only just be right. Its address is the tool's number, 8 bytes short of the end of memory.
func TestProbesChangeNoOutcome(t *testing.T) {
	const p, zero = 1, 0
	load8 := func(address bytecode, offset uint32) bytecode {
		return code(wasm.AppendUint(code(address, wasm.I64Load, 0), offset), wasm.Drop)
	}
	near, far := load8(get(p), 0), load8(get(p), 1)
	for _, pages := range []uint32{1, smallPages + 1} {
		end := pages * wasm.PageSize
		for name, c := range map[string]struct {
			body bytecode
			trap Trap
		}{
			"nothing between":       {code(near, far), TrapBounds},
			"the last byte":         {code(get(p), wasm.I32Load8U, 0, 0, wasm.Drop, near), ""},
			"a branch":              {code(wasm.Block, wasm.Void, near, i32(1), wasm.BrIf, 0, far, wasm.End), ""},
			"an if":                 {code(near, get(zero), wasm.If, wasm.Void, far, wasm.End), ""},
			"the other arm":         {code(i32(1), wasm.If, wasm.Void, near, wasm.Else, far, wasm.End), ""},
			"an assignment":         {code(near, i32(0), wasm.LocalSet, p, far), ""},
			"assigned as it waits":  {code(near, i32(0), wasm.LocalTee, p, wasm.I64Load, 0, 9, wasm.Drop), ""},
			"a division":            {code(near, i32(1), get(zero), wasm.I32DivU, wasm.Drop, far), TrapArithmetic},
			"a remainder":           {code(near, i64(1), i64(0), wasm.I64RemS, wasm.Drop, far), TrapArithmetic},
			"a conversion":          {code(near, f64(-5), wasm.I64TruncF64U, wasm.Drop, far), TrapArithmetic},
			"growth":                {code(near, i32(1), wasm.MemoryGrow, 0, wasm.Drop, far), ""},
			"a loop's test":         {code(near, wasm.Loop, wasm.Void, far, wasm.End), TrapBounds},
			"the last constant":     {load8(i32(int32(end-16)), 8), ""},
			"a constant past it":    {load8(i32(int32(end-16)), 9), TrapBounds},
			"a constant that wraps": {load8(i32(-8), 8), TrapBounds},
		} {
			module := newGuest(c.body).with(func(b *builder) { b.Pages = pages }).Encode()
			req := Request{Tool: end - 8}
			got := agree(t, module, Limits{}, func(m *Module) Result { return must(m.Call(t.Context(), first(t, m), req)) })
			// Only the loop has a test after the function's entry.
			if tested := got.Fuel > 2; got.Trap != c.trap || c.trap != "" && tested != (name == "a loop's test") {
				t.Errorf("%s, in %d pages: %s", name, pages, outcome(got))
			}
		}
	}
}

// Tuning makes these loads a byte shorter. If that got the module in, it would be refused once its memory had grown.
func TestTuningLetsInNoLongerCode(t *testing.T) {
	loads := bytes.Repeat(code(i32(8192), wasm.I32Load, 0, 0, wasm.Drop), 20_000)
	for remainders, fits := range map[int]bool{32_800: true, 33_200: false} {
		module := newGuest(loads, get(0), bytes.Repeat(code(get(0), wasm.I32RemS), remainders), wasm.Drop).Encode()
		source := must(decode.Decode(module))
		for _, tracking := range []meter.Tracking{meter.Masked, meter.Mapped} {
			if _, err := meter.Rewrite(source, meter.Plan{Services: make([]uint32, len(source.Imports)), Tracking: tracking}); (err == nil) != fits {
				t.Errorf("with %d remainders and tracking %d: %v", remainders, tracking, err)
			}
		}
	}
}
