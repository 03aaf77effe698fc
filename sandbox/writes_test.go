package sandbox

import (
	"bytes"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// Each guest stores where the meter might wrongly think that a mark is already made.
func TestEveryWriteIsSaved(t *testing.T) {
	const p, span = 0, 4096
	point := func(address int32) bytecode { return code(i32(address), wasm.LocalSet, p) }
	store := func(offset int) bytecode { return code(get(p), i64(-1), wasm.I64Store, 0, offset) }
	fill := func(address, n int32) bytecode {
		return code(i32(address), i32(1), i32(n), wasm.Misc, wasm.MemoryFill, 0)
	}
	skipped := code(i32(0), wasm.If, wasm.Void)
	for name, body := range map[string]bytecode{
		"largest near offset":      code(point(span-1), store(504)),
		"first offset past a mark": code(point(span-1), store(506)),
		"far after near":           code(point(0), store(0), store(3*span)),
		"near after far":           code(point(0), store(3*span), store(0)),
		"constant and offset":      code(i32(span), i64(-1), wasm.I64Store, 0, 3*span),
		"span that shares a bit":   code(point(64*span-1), store(0)),
		"after an assignment":      code(point(0), store(0), point(3*span), store(0)),
		"assigned while it waits":  code(point(3*span), get(p), point(0), i64(-1), wasm.I64Store, 0, 0),
		"after a skipped if":       code(point(span), skipped, store(0), wasm.End, store(0)),
		"in the other arm":         code(point(span), skipped, store(0), wasm.Else, store(0), wasm.End),
		"in a later block":         code(point(span), skipped, store(0), wasm.End, wasm.Block, wasm.Void, store(0), wasm.End),
		"assigned later in a loop": code(point(0), store(0), wasm.Loop, wasm.Void, wasm.Block, wasm.Void, store(0), wasm.End,
			get(p), wasm.I32Eqz, point(3*span), wasm.BrIf, 0, wasm.End),
		"marked before a loop":  code(point(span), store(0), wasm.Loop, wasm.Void, store(504), wasm.End),
		"probed":                code(point(span-1), store(0), store(3*span)),
		"fill of 63 cards":      fill(span-1, 31*span+513),
		"fill just past a mark": fill(span-1, 514),
		"fill of 63 spans":      fill(span-1, 62*span+513),
		"fill of all spans":     fill(span-1, 70*span),
		"by the host":           host("read", 2*span-1),
	} {
		for _, pages := range []uint32{5, smallPages + 1} {
			module := newBuilder(generatedImports).export("orrery_call", "iii:i", body, i32(0)).with(func(b *builder) { b.Pages = pages }).Encode()
			m, bare := load(t, module, Interpreter, Limits{}), newBareGuest(t, module)
			req := Request{Input: bytes.Repeat([]byte("x"), 2*span)}
			must(bare.call(t.Context(), req))
			if r := must(m.Call(t.Context(), first(t, m), req)); !bytes.Equal(memoryOf(r.State), bare.memory()) {
				t.Errorf("%s, in %d pages: the state lacks a write", name, pages)
			}
		}
	}
}
