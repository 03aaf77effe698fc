package meter

import (
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/engine"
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
	const to, from, length, owed = 0, 1, 2, 3
	paid := func() *asm { return body().get(to).get(length).get(owed).call(funcBulk) }
	perform := func(a *asm, op byte) *asm {
		if w.place(a, to, length); op == wasm.MemoryCopy {
			w.place(a, from, length)
		} else {
			a.get(from)
		}
		return a.get(length).op(wasm.Misc, op)
	}
	addBulk := func(a *asm) {
		if w.Reserved > 0 {
			a.mapStretch(w.plan.Tracking, to, length)
		}
		add(a, nil, i32, i32, i32, i64)
	}
	addBulk(perform(paid(), wasm.MemoryCopy).op(0, 0))
	addBulk(perform(paid(), wasm.MemoryFill).op(0))
	for segment := range uint32(len(w.passive) + 1) {
		a := paid()
		if segment > 0 { // once dropped, it reads as the empty segment
			a.global(w.flags+segment-1).op(wasm.If, wasm.Void)
			perform(a, wasm.MemoryInit).op(0, 0, wasm.Return, wasm.End)
		}
		addBulk(perform(a, wasm.MemoryInit).uint(segment).op(0))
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
func (w *rewriter) test(a *asm) {
	a.global(GlobalFuel).setGlobal(GlobalTested).global(GlobalFuel)
	w.rarelyNegative(a).i64(0).call(funcRefill).op(wasm.End)
}

// rarelyNegative is ifNegative with the usual path as the first arm. After the if, wazero keeps
// values where the first arm left them, and an arm with a call leaves few in registers.
func (w *rewriter) rarelyNegative(a *asm) *asm {
	if w.plan.Plain {
		return a.ifNegative()
	}
	return a.i64(0).op(wasm.I64GeS, wasm.If, wasm.Void, wasm.Else)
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

// bulk pays for a write of many bytes and, under Masked tracking, marks them.
func (w *rewriter) bulk() *asm {
	const address, length, owed = 0, 1, 2
	a := body()
	a.get(length).i32(ByteShift).op(wasm.I32ShrU, wasm.I64ExtendI32U).get(owed).op(wasm.I64Add).set(owed)
	w.test(a.pay(owed))
	if w.plan.Tracking == Masked {
		a.maskStretch(address, length, owed)
	}
	return a
}
