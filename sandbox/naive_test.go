package sandbox

import (
	"context"
	"math"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/orrery/orrery/internal/wasm"
)

// This file is the meter's oracle. It follows docs/sandbox.md in the plainest
// way, and shares no code with the meter or the decoder.

type cursor []byte

func (c *cursor) take(n int) []byte {
	b := (*c)[:n]
	*c = (*c)[n:]
	return b
}

// number reads an unsigned integer, or skips a signed one.
func (c *cursor) number() (v int) {
	for shift := 0; ; shift += 7 {
		b := c.take(1)[0]
		if v |= int(b&0x7f) << shift; b < 0x80 {
			return v
		}
	}
}

func (c *cursor) skip(numbers int) {
	for range numbers {
		c.number()
	}
}

// instruction reads one, and returns its opcode; 0xfc and its number make 0xfc00 and up.
func (c *cursor) instruction() int {
	op := int(c.take(1)[0])
	if op == 0xfc {
		op = op<<8 | c.number()
	}
	switch {
	case op == 0x0e:
		c.skip(c.number() + 1)
	case op == 0x43 || op == 0x44:
		c.take(4 << (op - 0x43))
	case op == 0x11, op == 0x1c, op >= 0x28 && op <= 0x3e, op == 0xfc08, op == 0xfc0a:
		c.skip(2)
	case op >= 0x02 && op <= 0x04, op == 0x0c, op == 0x0d, op == 0x10, op >= 0x20 && op <= 0x42, op == 0xfc09, op == 0xfc0b:
		c.skip(1)
	}
	return op
}

func naiveCost(op int) int64 {
	switch op {
	case 0x02, 0x05, 0x0b: // block, else, end
		return 0
	case 0x0e, 0x10, 0x6d, 0x6e, 0x6f, 0x70, 0x7f, 0x80, 0x81, 0x82, 0x91, 0x95, 0x9f, 0xa3:
		return 8
	case 0x11, 0xfc08, 0xfc09, 0xfc0a, 0xfc0b:
		return 16
	}
	return 1
}

// naiveGlobals is how many globals countNaively adds. The first is the count.
const naiveGlobals = 4

// countNaively returns the module with a global, exported as "count", that
// grows before every instruction. Every NaN is made canonical at once.
func countNaively(module []byte) []byte {
	s := split(module)
	count := s.extend(wasm.SectionGlobal, code(wasm.I64, 1, i64(0), wasm.End), code(wasm.I32, 1, i32(0), wasm.End),
		code(wasm.F32, 1, f32(0), wasm.End), code(wasm.F64, 1, f64(0), wasm.End))
	s.extend(wasm.SectionExport, code("count", wasm.KindGlobal, count))
	add := func(amount ...any) bytecode {
		return code(code(amount...), wasm.GlobalGet, count, wasm.I64Add, wasm.GlobalSet, count)
	}
	canonical := func(global int, nan bytecode, equal wasm.Op) bytecode {
		x := code(wasm.GlobalGet, global)
		return code(wasm.GlobalSet, global, x, nan, x, x, equal, wasm.Select)
	}
	length := code(wasm.GlobalGet, count+1)

	var values []int // in the parameters and results of each type
	types, funcs, bodies := cursor(s[wasm.SectionType]), cursor(s[wasm.SectionFunction]), cursor(s[wasm.SectionCode])
	for range types.number() {
		types.take(1)
		values = append(values, len(types.take(types.number()))+len(types.take(types.number())))
	}
	section := code(bodies.number())
	for range funcs.number() {
		whole := bodies.take(bodies.number())
		c, variables := cursor(whole), values[funcs.number()]
		for range c.number() {
			variables += c.number()
			c.take(1)
		}
		out := code(whole[:len(whole)-len(c)], add(i64(int64(variables/8))))
		for len(c) > 0 {
			before := c
			op := c.instruction()
			// A loop costs once on entry, not on each turn.
			if cost := naiveCost(op); cost > 0 {
				out = append(out, add(i64(cost))...)
			}
			if op == 0xfc08 || op == 0xfc0a || op == 0xfc0b {
				out = append(out, code(wasm.GlobalSet, count+1, length, add(length, i32(8), wasm.I32DivU, wasm.I64ExtendI32U))...)
			}
			out = append(out, before[:len(before)-len(c)]...)
			switch {
			case op >= 0x8d && op <= 0x97, op == 0xb6:
				out = append(out, canonical(count+2, f32(math.Float32frombits(0x7fc00000)), wasm.F32Eq)...)
			case op >= 0x9b && op <= 0xa5, op == 0xbb:
				out = append(out, canonical(count+3, f64(math.Float64frombits(0x7ff8000000000000)), wasm.F64Eq)...)
			case op == 0x40: // the pages are counted afterwards
				out = append(out, add(i64(100))...)
			}
		}
		section = wasm.AppendBytes(section, out)
	}
	s[wasm.SectionCode] = section
	return s.join()
}

// A bareGuest is a generated guest on wazero's interpreter with no sandbox.
type bareGuest struct {
	module        api.Module
	input, output []byte
	hostFuel      int64
}

func newBareGuest(t testing.TB, module []byte) *bareGuest {
	ctx, g := t.Context(), &bareGuest{}
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	charge := func(data []byte) { g.hostFuel += 100 + int64(len(data)/8) }
	read := func(_ context.Context, m api.Module, address uint32) {
		m.Memory().Write(address, g.input)
		charge(g.input)
	}
	write := func(_ context.Context, m api.Module, address, n uint32) {
		data, _ := m.Memory().Read(address, n)
		g.output = append(g.output, data...)
		charge(data)
	}
	must(runtime.NewHostModuleBuilder(abiModule).
		NewFunctionBuilder().WithFunc(read).Export("read").
		NewFunctionBuilder().WithFunc(write).Export("write").
		Instantiate(ctx))
	g.module = must(runtime.Instantiate(ctx, countNaively(module)))
	return g
}

func (g *bareGuest) memory() []byte {
	memory, _ := g.module.Memory().Read(0, g.module.Memory().Size())
	return memory
}

func (g *bareGuest) call(ctx context.Context, req Request) (Result, error) {
	g.input, g.output, g.hostFuel = req.Input, nil, 0
	count, size := g.module.ExportedGlobal("count").(api.MutableGlobal), len(g.memory())
	count.Set(0)
	results, err := g.module.ExportedFunction("orrery_call").Call(ctx, uint64(req.Op), uint64(req.Tool), uint64(len(req.Input)))
	if err != nil {
		return Result{}, err
	}
	growth := int64(len(g.memory())-size) / 8
	return Result{Status: uint32(results[0]), Output: g.output, Fuel: int64(count.Get()) + g.hostFuel + growth}, nil
}
