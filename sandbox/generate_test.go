package sandbox

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/decode"
)

// A generator turns any bytes into a valid guest that uses every allowed
// instruction. Most of its guests finish, and the rest trap in every way.
// When the bytes run out, each choice is the first and plainest.
type generator struct {
	*builder
	choices []byte

	types  []wasm.FuncType // of the functions
	self   int
	labels []generatedLabel
	depth  int
}

type generatedLabel struct {
	carries []wasm.Type
	loop    bool
}

// Every function has two locals of each type after its parameters, and then
// two that hold addresses. The module has a global of each type, and then one
// that counts backward branches.
var (
	valueTypes      = []wasm.Type{wasm.I32, wasm.I64, wasm.F32, wasm.F64}
	generatedLocals = slices.Concat(valueTypes, valueTypes, []wasm.Type{wasm.I32, wasm.I32})
)

const (
	generatedImports = 2 // read and write
	globalTurns      = 4
	generatedPages   = 6 // the most, and enough for spans to share a dirty bit
)

func seededChoices(seed uint64) []byte {
	choices := make([]byte, 3000)
	must(rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(choices))
	return choices
}

func generate(choices []byte) []byte {
	g := &generator{builder: newBuilder(generatedImports), choices: choices}
	g.Pages = uint32(1 + g.pick(generatedPages-1))
	g.types = []wasm.FuncType{funcType("iii:i")}
	for range g.pick(5) {
		g.types = append(g.types, wasm.FuncType{Params: g.someTypes(4), Results: g.someTypes(3)})
	}
	for i, t := range g.types {
		g.self, g.labels = i, []generatedLabel{{carries: t.Results}}
		var body bytecode
		if i == 0 {
			body = code(i32(40), wasm.GlobalSet, globalTurns, host("read", g.address()))
		}
		// Each function gets its share of the choices.
		rest := g.choices[len(g.choices)/(len(g.types)-i):]
		for g.choices = g.choices[:len(g.choices)-len(rest)]; len(g.choices) > 40; {
			body = append(body, g.statement()...)
		}
		body = append(body, g.values(t.Results)...)
		g.choices = rest
		g.Funcs = append(g.Funcs, wasm.Func{Type: g.TypeIndex(t), Locals: generatedLocals, Body: body})
		g.Table = append(g.Table, uint32(generatedImports+i))
	}
	g.Exports = []wasm.Export{{Name: "orrery_call", Index: uint32(generatedImports)}}
	g.data(4090, "an active segment, across two spans")

	s := split(withPassive(g.Encode(), "a passive segment, which data.drop empties"))
	s[wasm.SectionMemory] = code(1, 1, int(g.Pages), generatedPages)
	for _, initial := range []bytecode{i32(1), i64(2), f32(3), f64(4), i32(0)} {
		s.extend(wasm.SectionGlobal, code(wasm.I32-(initial[0]-wasm.I32Const), 1, initial, wasm.End))
	}
	return s.join()
}

func (g *generator) pick(n int) int {
	if len(g.choices) == 0 {
		return 0
	}
	choice := int(g.choices[0]) % n
	g.choices = g.choices[1:]
	return choice
}

// rarely decides whether to leave out a guard against a trap.
func (g *generator) rarely() bool { return g.pick(256) == 255 }

func oneOf[T any](g *generator, options ...T) T { return options[g.pick(len(options))] }

func (g *generator) someTypes(below int) (types []wasm.Type) {
	for range g.pick(below) {
		types = append(types, oneOf(g, valueTypes...))
	}
	return types
}

func (g *generator) local(t wasm.Type) int {
	params := g.types[g.self].Params
	if i := slices.Index(params, t); i >= 0 && g.pick(3) == 2 {
		return i
	}
	return len(params) + int(wasm.I32-t) + len(valueTypes)*g.pick(2)
}

func (g *generator) pointer() int { return len(g.types[g.self].Params) + 8 + g.pick(2) }

func (g *generator) constant(t wasm.Type) bytecode {
	integer := oneOf(g, 0, 1, -1, 7, 31, 32, 63, 64, 255, 4095, 0x1234_5678_9abc_def1,
		math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64, math.MinInt64, int64(g.pick(256))*0x0101_0101)
	switch t {
	case wasm.I32:
		return i32(int32(integer))
	case wasm.I64:
		return i64(integer)
	}
	if g.pick(8) == 7 { // a signalling NaN with a sign and a payload
		if t == wasm.F32 {
			return f32(math.Float32frombits(0xff80_0123))
		}
		return f64(math.Float64frombits(0xfff0_0000_0000_0123))
	}
	v := float64(integer) * oneOf(g, 1, -1, 0.5, -0.1, 1e-310, 1e-45, 1e300)
	if t == wasm.F32 {
		return f32(float32(v))
	}
	return f64(v)
}

func (g *generator) masked(mask int32) bytecode {
	if g.rarely() {
		return g.value(wasm.I32)
	}
	return code(g.value(wasm.I32), i32(mask), wasm.I32And)
}

// newAddress is often just short of the end of a span.
func (g *generator) newAddress() bytecode {
	return code(g.masked(oneOf[int32](g, 0x700f, 0x7fff)), i32(int32(g.pick(int(g.Pages)))<<16+4080), wasm.I32Add)
}

func (g *generator) address() bytecode {
	switch g.pick(6) {
	case 0:
		return i32(int32(g.pick(256)) * 127)
	case 1:
		return g.newAddress()
	case 2:
		return code(g.newAddress(), wasm.LocalTee, g.pointer())
	}
	return get(g.pointer())
}

func (g *generator) access(first, last wasm.Op, t wasm.Type) bytecode {
	for op := first + wasm.Op(g.pick(int(last-first+1))); ; op-- {
		if decode.Accessed(op) == t {
			return code(op, 0, oneOf(g, 0, 1, 8, 500, 504, 505, 512, 4096, 20_000))
		}
		if op == first {
			op = last + 1
		}
	}
}

func (g *generator) values(types []wasm.Type) (b bytecode) {
	for _, t := range types {
		b = append(b, g.value(t)...)
	}
	return b
}

// keep moves values from the stack into places that a test can see.
func (g *generator) keep(types []wasm.Type) (b bytecode) {
	for _, t := range slices.Backward(types) {
		b = code(b, oneOf(g, code(wasm.LocalSet, g.local(t)), code(wasm.GlobalSet, int(wasm.I32-t))))
	}
	return b
}

func (g *generator) value(t wasm.Type) bytecode {
	g.depth++
	defer func() { g.depth-- }()
	kinds := 15
	if g.depth > 5 {
		kinds = 3
	}
	switch g.pick(kinds) {
	case 0:
		return g.constant(t)
	case 1:
		return get(g.local(t))
	case 2:
		return code(wasm.GlobalGet, int(wasm.I32-t))
	case 3:
		return code(g.address(), g.access(wasm.I32Load, wasm.I64Load32U, t))
	case 4:
		return code(g.value(t), wasm.LocalTee, g.local(t))
	case 5:
		return code(g.values([]wasm.Type{t, t, wasm.I32}), oneOf(g, code(wasm.Select), code(wasm.SelectTyped, 1, t)))
	case 6:
		return g.block(wasm.FuncType{Results: []wasm.Type{t}})
	case 7: // an address that is changed while it waits on the stack
		return code(g.newAddress(), wasm.LocalSet, g.pointer(), g.value(t))
	case 8: // more live values than a processor has registers
		return crowded(t, 12+g.pick(24), g.local(t), g.numeric(t))
	}
	return g.numeric(t)
}

func (g *generator) numeric(t wasm.Type) bytecode {
	var ops []wasm.Op
	for op := wasm.I32Eqz; op <= wasm.I64Extend32S; op++ {
		if _, _, out := decode.Numeric(op); out == t {
			ops = append(ops, op)
		}
	}
	op := oneOf(g, ops...)
	if divide := map[wasm.Type]wasm.Op{wasm.I32: wasm.I32DivS, wasm.I64: wasm.I64DivS}[t]; divide != 0 && g.pick(4) == 3 {
		op = divide + wasm.Op(g.pick(4)) // these branch, to trap, in the midst of their work
	}
	arity, in, _ := decode.Numeric(op)
	operands := g.values(slices.Repeat([]wasm.Type{in}, arity))
	switch {
	case op >= wasm.I32DivS && op <= wasm.I32RemU && !g.rarely():
		operands = code(operands, i32(1), wasm.I32Or)
	case op >= wasm.I64DivS && op <= wasm.I64RemU && !g.rarely():
		operands = code(operands, i64(1), wasm.I64Or)
	case op >= wasm.I32TruncF32S && op <= wasm.I32TruncF64U && g.pick(32) < 31:
		return code(operands, wasm.Misc, op-wasm.I32TruncF32S)
	case op >= wasm.I64TruncF32S && op <= wasm.I64TruncF64U && g.pick(32) < 31:
		return code(operands, wasm.Misc, op-wasm.I64TruncF32S+wasm.I64TruncSatF32S)
	}
	return code(operands, op)
}

func (g *generator) block(t wasm.FuncType) bytecode {
	op := oneOf(g, wasm.Block, wasm.If, wasm.If, wasm.Loop)
	b := g.values(t.Params)
	if op == wasm.If {
		b = code(b, g.value(wasm.I32))
	}
	switch b = append(b, op); {
	case len(t.Params) > 0 || len(t.Results) > 1:
		b = wasm.AppendInt(b, int64(g.TypeIndex(t)))
	case len(t.Results) == 1:
		b = append(b, t.Results[0])
	default:
		b = append(b, wasm.Void)
	}
	label := generatedLabel{carries: t.Results}
	if op == wasm.Loop {
		label = generatedLabel{carries: t.Params, loop: true}
	}
	g.labels = append(g.labels, label)
	arm := func() {
		b = append(b, g.keep(t.Params)...)
		for range g.pick(5) {
			b = append(b, g.statement()...)
		}
		b = append(b, g.values(t.Results)...)
	}
	arm()
	if op == wasm.If && (!slices.Equal(t.Params, t.Results) || g.pick(2) == 1) {
		b = append(b, wasm.Else)
		arm()
	}
	g.labels = g.labels[:len(g.labels)-1]
	return append(b, wasm.End)
}

// another is true for the first forty times in a call.
func (g *generator) another() bytecode {
	return code(wasm.GlobalGet, globalTurns, i32(1), wasm.I32Sub, wasm.GlobalSet, globalTurns,
		wasm.GlobalGet, globalTurns, i32(0), wasm.I32GeS)
}

func (g *generator) branch() bytecode {
	depth := g.pick(max(1, len(g.labels)-1))
	if g.pick(16) == 15 {
		depth = len(g.labels) - 1
	}
	l := g.labels[len(g.labels)-1-depth]
	if len(g.labels) == 1 && !g.rarely() {
		return nil // leaving now would waste the rest of the function
	}
	b := g.values(l.carries)
	if l.loop && !g.rarely() {
		return code(b, g.another(), wasm.BrIf, depth, g.keep(l.carries))
	}
	switch g.pick(4) {
	case 1:
		if depth == len(g.labels)-1 {
			return code(b, wasm.Return)
		}
		return code(b, wasm.Br, depth)
	case 2:
		targets := code(depth)
		for i, other := range slices.Backward(g.labels[1:]) {
			if !other.loop && slices.Equal(other.carries, l.carries) && len(targets) < 9 {
				targets = code(targets, len(g.labels)-2-i)
			}
		}
		return code(b, g.masked(3), wasm.BrTable, len(targets)-1, targets)
	}
	return code(b, g.value(wasm.I32), wasm.BrIf, depth, g.keep(l.carries))
}

func (g *generator) call() bytecode {
	callee := g.pick(len(g.types))
	if callee == 0 && !g.rarely() { // the entry winds up the count of turns
		return nil
	}
	t := g.types[callee]
	g.labels = append(g.labels, generatedLabel{})
	defer func() { g.labels = g.labels[:len(g.labels)-1] }()
	call := code(wasm.Call, generatedImports+callee)
	if g.pick(2) == 1 {
		slot := i32(int32(callee + 1))
		if g.pick(32) == 31 {
			slot = g.masked(7)
		}
		call = code(slot, wasm.CallIndirect, int(g.TypeIndex(t)), 0)
	}
	return code(g.another(), wasm.If, wasm.Void, g.values(t.Params), call, g.keep(t.Results), wasm.End)
}

func (g *generator) statement() bytecode {
	g.depth++
	defer func() { g.depth-- }()
	t := oneOf(g, valueTypes...)
	kinds := 20
	if g.depth > 5 {
		kinds = 7
	}
	switch g.pick(kinds) {
	case 0, 1:
		return code(g.value(t), g.keep([]wasm.Type{t}))
	case 2, 3, 4:
		return code(g.address(), g.value(t), g.access(wasm.I32Store, wasm.I64Store32, t))
	case 5:
		return code(g.newAddress(), wasm.LocalSet, g.pointer())
	case 6, 7, 8:
		return g.branch()
	case 9, 10:
		return g.call()
	case 11:
		return g.bulk()
	case 12:
		return oneOf(g, code(wasm.Nop), code(g.value(t), wasm.Drop), code(wasm.MemorySize, 0, wasm.GlobalSet, 0),
			host("write", g.address(), 9), host("read", g.address()))
	case 13:
		if g.rarely() {
			return code(wasm.Unreachable)
		}
		return code(g.value(wasm.I32), i32(1), wasm.I32And, wasm.MemoryGrow, 0, wasm.GlobalSet, 0)
	case 14: // with plain operands, since a call would empty the registers
		g.depth += 5
		defer func() { g.depth -= 5 }()
		return code(g.address(), crowded(t, 12+g.pick(24), g.local(t), g.numeric(t)), wasm.I32Store+(wasm.I32-t), 0, 0)
	case 15:
		shape := wasm.FuncType{Params: g.someTypes(3), Results: g.someTypes(3)}
		return code(g.block(shape), g.keep(shape.Results))
	}
	return g.block(wasm.FuncType{})
}

func (g *generator) bulk() bytecode {
	length := g.masked(oneOf[int32](g, 7, 0x3ff, 0x3fff))
	switch g.pick(16) {
	case 0, 1, 2, 3, 4, 5:
		return code(g.address(), g.value(wasm.I32), length, wasm.Misc, wasm.MemoryFill, 0)
	case 6, 7:
		return code(g.address(), g.masked(15), g.masked(15), wasm.Misc, wasm.MemoryInit, 1, 0)
	case 8:
		return code(wasm.Misc, wasm.DataDrop, g.pick(2))
	}
	return code(g.address(), g.address(), length, wasm.Misc, wasm.MemoryCopy, 0, 0)
}
