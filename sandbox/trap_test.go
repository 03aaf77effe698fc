package sandbox

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// fatRecursion keeps every local live across its call, so every frame holds them all.
func fatRecursion(locals int) []byte {
	var before, after bytecode
	for i := range locals {
		before = append(before, code(i32(0), wasm.F64Load, 0, 8*i, wasm.LocalSet, i)...)
		after = append(after, code(i32(0), get(i), wasm.F64Store, 0, 8*i)...)
	}
	return newProgram(before, wasm.Call, entryFunc, after).
		with(func(b *builder) { b.Funcs[0].Locals = slices.Repeat([]wasm.Type{wasm.F64}, locals) }).Encode()
}

func TestTraps(t *testing.T) {
	program := func(body ...any) []byte { return newProgram(body...).Encode() }
	const end = wasm.PageSize
	self := code(wasm.Call, entryFunc)
	indirect := func(slot int32) []byte {
		return newProgram(i32(slot), wasm.CallIndirect, 0, 0).add("i:").
			with(func(b *builder) { b.Table = []uint32{uint32(entryFunc), uint32(entryFunc + 1)} }).Encode()
	}
	tree := newProgram(wasm.Call, entryFunc+1)
	for i := range 60 {
		tree.add(":", wasm.Call, entryFunc+2+i, wasm.Call, entryFunc+2+i)
	}
	initFrom := func(segment int) bytecode {
		return code(i32(0), i32(0), i32(1), wasm.Misc, wasm.MemoryInit, segment, 0)
	}
	holed := split(indirect(2))
	holed[wasm.SectionTable] = code(1, wasm.FuncRef, 0, 4)
	holed[wasm.SectionElement] = code(2, 0, i32(1), wasm.End, 1, entryFunc, 0, i32(3), wasm.End, 1, entryFunc)

	const budget = 1_000_000
	for _, c := range []struct {
		name   string
		module []byte
		trap   Trap
		fuel   int64 // if it is not zero
	}{
		{"endless loop", program(forever()), TrapFuel, budget},
		{"endless loop by table", program(wasm.Loop, wasm.Void, i32(0), wasm.BrTable, 0, 0, wasm.End), TrapFuel, budget},
		{"call tree with no loop", tree.add(":").Encode(), TrapFuel, budget},
		{"endless filling", program(forever(i32(0), i32(1), i32(end), wasm.Misc, wasm.MemoryFill, 0)), TrapFuel, budget},
		{"fill of 4 GiB", program(i32(0), i32(1), i32(-1), wasm.Misc, wasm.MemoryFill, 0), TrapFuel, budget},
		{"endless host calls", program(forever(host("sched_yield"), wasm.Drop)), TrapFuel, budget},
		{"endless empty writes", program(host("fd_write", 1, 0, 8000, 0), self, wasm.Drop), TrapFuel, budget},
		{"endless random bytes", program(forever(host("random_get", 0, end), wasm.Drop)), TrapFuel, budget},
		{"a million digits", program(host("format_float", f64(0.1), int('f'), 1_000_000, 64, 0, 0), wasm.Drop), TrapFuel, budget},
		{"poll of a billion", program(host("poll_oneoff", 0, 0, 1<<30, 0), wasm.Drop), TrapFuel, budget},

		{"recursion", program(self), TrapDepth, 8 * 1900},
		{"indirect recursion", indirect(1), TrapDepth, 17 * 1900},
		{"recursion that calls the host", program(i32(0), i32(0), i32(0), wasm.Misc, wasm.MemoryFill, 0, self), TrapDepth, 0},
		{"recursion with the largest light frame", fatRecursion(70), TrapDepth, 0},
		{"recursion with heavy frames", fatRecursion(600), TrapDepth, 0},
		{"depth by the guest's word", program(host("trap", 1, 0, 0)), TrapDepth, 111},

		{"eats memory", program(forever(i32(1), wasm.MemoryGrow, 0, wasm.Drop)), TrapMemory, 0},
		{"grows by 4 billion pages", program(i32(-1), wasm.MemoryGrow, 0, wasm.Drop), TrapMemory, 102},
		{"memory by the guest's word", program(host("trap", 2, 0, 0)), TrapMemory, 111},

		{"floods the output", program(forever(host("write", 0, 5000))), TrapOutput, 0},
		{"floods standard error", newProgram(forever(host("fd_write", 2, 0, 1, 8), wasm.Drop)).data(5, "\x10").Encode(), TrapOutput, 0},

		{"panics", newProgram(host("trap", 0, 0, end)).data(0, "\xff bad").Encode(), TrapPanic, 111 + end/8},
		{"unknown kind of trap", program(host("trap", 9, 0, 0)), TrapPanic, 111},
		{"moves where it may not", program(host("move", 0, 0), wasm.Drop), TrapPanic, 1010},
		{"formats a float of 7 bits", program(host("format_float", f64(1), int('g'), -1, 7, 0, 99), wasm.Drop), TrapPanic, 0},
		{"formats two billion digits", program(host("format_float", f64(1), int('f'), huge, 64, 0, 0), wasm.Drop), TrapPanic, 0},

		{"load past the end", program(i32(end-3), wasm.I32Load, 0, 0, wasm.Drop), TrapBounds, 0},
		{"store across the end", program(i32(end-4), i64(-1), wasm.I64Store, 0, 0), TrapBounds, 0},
		{"offset that wraps", program(i32(-1), i32(1), wasm.I32Store8, 0, 1), TrapBounds, 0},
		{"largest offset", program(i32(1), wasm.I32Load, 0, []byte("\xff\xff\xff\xff\x0f"), wasm.Drop), TrapBounds, 0},
		{"copy past the end", program(i32(0), i32(end-1), i32(2), wasm.Misc, wasm.MemoryCopy, 0, 0), TrapBounds, 19},
		{"empty fill past the end", program(i32(end+1), i32(0), i32(0), wasm.Misc, wasm.MemoryFill, 0), TrapBounds, 19},
		{"dropped segment", withPassive(program(initFrom(0), wasm.Misc, wasm.DataDrop, 0, initFrom(0)), "x"), TrapBounds, 54},
		{"active segment", withPassive(newProgram(initFrom(0)).data(0, "x").Encode(), "y"), TrapBounds, 19},
		{"writes from outside memory", program(host("write", -1, 2)), TrapBounds, 110},
		{"clock stored outside memory", program(host("clock_time_get", 0, i64(0), end-4), wasm.Drop), TrapBounds, 0},
		{"load ahead of a division", program(i32(-1), wasm.I32Load, 0, 0, i32(1), i32(0), wasm.I32DivU, wasm.I32Add, wasm.Drop), TrapBounds, 0},

		{"division ahead of a load", program(i32(1), i32(0), wasm.I32DivU, i32(-1), wasm.I32Load, 0, 0, wasm.I32Add, wasm.Drop), TrapArithmetic, 0},
		{"unused remainder by zero", program(i64(1), i64(0), wasm.I64RemS, wasm.Drop), TrapArithmetic, 0},
		{"division that overflows", program(i32(math.MinInt32), i32(-1), wasm.I32DivS, wasm.Drop), TrapArithmetic, 0},
		{"NaN to an integer", program(f64(math.NaN()), wasm.I32TruncF64S, wasm.Drop), TrapArithmetic, 0},
		{"float too large for an integer", program(f32(1e30), wasm.I64TruncF32U, wasm.Drop), TrapArithmetic, 0},

		{"null slot", indirect(0), TrapIndirect, 0},
		{"null slot between two segments", holed.join(), TrapIndirect, 0},
		{"slot of another type", indirect(2), TrapIndirect, 0},
		{"slot past the table", indirect(-1), TrapIndirect, 0},

		// The fuel is that of the last test: at the loop, not after the nop.
		{"unreachable", program(wasm.Nop, wasm.Loop, wasm.Void, wasm.Nop, wasm.Unreachable, wasm.End), TrapUnreachable, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			limits := Limits{Fuel: budget, Memory: 1 << 20}
			if c.trap == TrapDepth {
				limits.Fuel *= 10
			}
			r := agree(t, c.module, limits, func(m *Module) Result {
				once, again := must(m.Run(t.Context(), nil, nil)), must(m.Run(t.Context(), nil, nil))
				if outcome(once) != outcome(again) {
					t.Errorf("the trap left something behind:\n%s\n%s", outcome(once), outcome(again))
				}
				return once
			})
			if r.Trap != c.trap || c.fuel != 0 && r.Fuel != c.fuel {
				t.Errorf("got %.200s\nwant trap %q, fuel %d", outcome(r), c.trap, c.fuel)
			}
			if len(r.Detail) > 3*maxDetail || r.Detail != strings.ToValidUTF8(r.Detail, "") {
				t.Errorf("the detail is not short text: %.200q", r.Detail)
			}
		})
	}
}

func TestGrowthPastTheModulesOwnMaximumFails(t *testing.T) {
	module := newGuest(i32(2), wasm.MemoryGrow, 0, wasm.Return).replacing(wasm.SectionMemory, 1, 1, 1, 2)
	if r := callOnce(t, module, Request{}); r.Status != math.MaxUint32 || r.Trap != "" {
		t.Error(outcome(r))
	}
}

func TestNaNsAreCanonical(t *testing.T) {
	odd := f64(math.Float64frombits(0xfff0_0000_0000_0123))
	for name, c := range map[string]struct {
		value bytecode
		bits  string
	}{
		"zero over zero":  {code(f64(0), f64(0), wasm.F64Div), "\x00\x00\x00\x00\x00\x00\xf8\x7f"},
		"sum of a sum":    {code(odd, f64(1), wasm.F64Add, odd, wasm.F64Add), "\x00\x00\x00\x00\x00\x00\xf8\x7f"},
		"round trip":      {code(odd, wasm.F32DemoteF64, wasm.F64PromoteF32), "\x00\x00\x00\x00\x00\x00\xf8\x7f"},
		"negated root":    {code(f64(-1), wasm.F64Sqrt, wasm.F64Neg), "\x00\x00\x00\x00\x00\x00\xf8\xff"},
		"sign of a NaN":   {code(f64(2), odd, odd, wasm.F64Min, wasm.F64Copysign), "\x00\x00\x00\x00\x00\x00\x00\x40"},
		"constant passes": {code(odd, wasm.F64Abs), "\x23\x01\x00\x00\x00\x00\xf0\x7f"},
	} {
		r := callOnce(t, newGuest(i32(0), c.value, wasm.F64Store, 0, 0, host("write", 0, 8)).Encode(), Request{})
		if !bytes.Equal(r.Output, []byte(c.bits)) {
			t.Errorf("%s: got %x, want %x", name, r.Output, c.bits)
		}
	}
}

// The guest has fuel for years, so the test ends only if collections can run
// beside it and the context stops it.
func TestRunawayGuestYields(t *testing.T) {
	module := newGuest(get(0), wasm.If, wasm.Void, host("move", 0, 0), wasm.Drop, forever(), wasm.End).Encode()
	for _, e := range Engines() {
		m := load(t, module, e, Limits{Fuel: 1 << 60})
		s := first(t, m)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := m.Call(ctx, s, Request{Op: 1, Move: func([]byte) ([]byte, error) {
			go func() {
				defer cancel()
				runtime.GC()
				if _, err := m.Call(ctx, s, Request{}); err != nil {
					t.Errorf("%s: another episode: %v", e, err)
				}
			}()
			return nil, nil
		}})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, want the context's error", e, err)
		}
		if r := must(m.Call(t.Context(), s, Request{})); r.Trap != "" {
			t.Errorf("%s: afterwards: %s", e, outcome(r))
		}
	}
}
