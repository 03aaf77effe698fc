package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// body begins a function that has no locals besides its parameters.
func body() *asm { return new(asm).uint(0) }

// addHelpers adds the functions from funcRefill on, and then a function that
// stands for each import.
func (w *rewriter) addHelpers() {
	const i32, i64 = wasm.I32, wasm.I64
	add := func(a *asm, results []wasm.Type, params ...wasm.Type) {
		w.addFunc(w.addType(wasm.FuncType{Params: params, Results: results}), a.op(wasm.End).bytes)
	}
	add(body().request(ServiceRefill, []wasm.Type{i64}, nil), nil, i64)
	word := []wasm.Type{i32}
	add(body().pay(1).request(ServiceGrow, word, word), word, i32, i64)
	add(w.bulk(), nil, i32, i32, i64)

	// Each bulk helper takes the instruction's operands and the fuel owed.
	paid := func() *asm { return body().get(0).get(2).get(3).call(funcBulk) }
	perform := func(a *asm, op byte) *asm { return a.get(0).get(1).get(2).op(wasm.Misc, op) }
	add(perform(paid(), wasm.MemoryCopy).op(0, 0), nil, i32, i32, i32, i64)
	add(perform(paid(), wasm.MemoryFill).op(0), nil, i32, i32, i32, i64)
	for segment := range uint32(len(w.passive) + 1) {
		a := paid()
		if segment > 0 { // once dropped, it reads as the empty segment
			a.global(w.flags+segment-1).op(wasm.If, wasm.Void)
			perform(a, wasm.MemoryInit).op(0, 0, wasm.Return, wasm.End)
		}
		add(perform(a, wasm.MemoryInit).uint(segment).op(0), nil, i32, i32, i32, i64)
	}

	for i, imp := range w.source.Imports {
		t := w.source.Types[imp.Type]
		a := body().pay(uint32(len(t.Params)+1)).request(w.plan.Services[i], t.Params, t.Results)
		w.addFunc(w.callType(imp.Type), a.op(wasm.End).bytes)
	}
}

// pay takes the fuel in a local from the counter.
func (a *asm) pay(owed uint32) *asm {
	return a.global(GlobalFuel).get(owed).op(wasm.I64Sub).setGlobal(GlobalFuel)
}

// test calls the host if the slice of fuel is spent.
func (a *asm) test() *asm {
	a.global(GlobalFuel).setGlobal(GlobalTested)
	return a.global(GlobalFuel).ifNegative().i64(0).call(funcRefill).op(wasm.End)
}

// request passes the function's first parameters to a service of the host.
// No service that does anything takes more than fit, or returns more than an i32.
func (a *asm) request(service uint32, params, results []wasm.Type) *asm {
	a.i64(int64(service)).global(GlobalFuel)
	for i := range engine.RequestWords - 2 {
		if i >= len(params) {
			a.i64(0)
			continue
		}
		a.get(uint32(i))
		switch params[i] {
		case wasm.I32:
			a.op(wasm.I64ExtendI32U)
		case wasm.F64:
			a.op(wasm.I64ReinterpretF64)
		}
	}
	a.call(funcHost).setGlobal(GlobalFuel).global(GlobalFuel).setGlobal(GlobalTested)
	a.global(GlobalFuel).ifNegative().op(wasm.Unreachable, wasm.End)
	if len(results) == 0 {
		return a.op(wasm.Drop)
	}
	return a.op(wasm.I32WrapI64)
}

// bulk pays for a write of many bytes, and marks them as dirty.
func (w *rewriter) bulk() *asm {
	const address, length, owed = 0, 1, 2
	a := body()
	a.get(length).i32(ByteShift).op(wasm.I32ShrU, wasm.I64ExtendI32U).get(owed).op(wasm.I64Add).set(owed)
	a.pay(owed).test()
	if !w.plan.TrackWrites {
		return a
	}
	// The write may start on the last byte of a span, and the last bit that
	// is set covers a block more than its own span.
	const spans, slack = owed, 2*(1<<image.SpanShift-1) - image.BlockSize
	a.get(length).op(wasm.I64ExtendI32U).i64(slack).op(wasm.I64Add).i64(image.SpanShift).op(wasm.I64ShrU).set(spans)
	a.i64(-1).i64(0).get(spans).op(wasm.I64Sub, wasm.I64ShrU)
	a.i64(-1).get(spans).i64(64).op(wasm.I64LtU, wasm.Select)
	return a.get(address).markSpans()
}

// markSpans takes an i64 of bits and an address, and sets the bits in
// GlobalDirty, counting from the address's span.
func (a *asm) markSpans() *asm {
	a.i32(image.SpanShift).op(wasm.I32ShrU, wasm.I64ExtendI32U, wasm.I64Rotl)
	return a.global(GlobalDirty).op(wasm.I64Or).setGlobal(GlobalDirty)
}
