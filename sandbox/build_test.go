package sandbox

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/image"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// This file builds modules for the tests, and runs them.

type bytecode = []byte

// code joins opcodes, small immediates and other code.
func code(parts ...any) (b bytecode) {
	for _, part := range parts {
		switch p := part.(type) {
		case byte:
			b = append(b, p)
		case int:
			b = wasm.AppendUint(b, uint32(p))
		case string:
			b = wasm.AppendBytes(b, p)
		default:
			b = append(b, p.(bytecode)...)
		}
	}
	return b
}

func i32(v int32) bytecode { return wasm.AppendInt(bytecode{wasm.I32Const}, int64(v)) }
func i64(v int64) bytecode { return wasm.AppendInt(bytecode{wasm.I64Const}, v) }
func get(i int) bytecode   { return code(wasm.LocalGet, i) }

func f32(v float32) bytecode {
	return binary.LittleEndian.AppendUint32(bytecode{wasm.F32Const}, math.Float32bits(v))
}

func f64(v float64) bytecode {
	return binary.LittleEndian.AppendUint64(bytecode{wasm.F64Const}, math.Float64bits(v))
}

func forever(body ...any) bytecode {
	return code(wasm.Loop, wasm.Void, code(body...), wasm.Br, 0, wasm.End)
}

func funcType(s signature) (t wasm.FuncType) {
	types := func(letters string) (list []wasm.Type) {
		for _, letter := range letters {
			list = append(list, wasm.I32-wasm.Type(strings.IndexRune("iIfF", letter)))
		}
		return list
	}
	params, results, _ := strings.Cut(string(s), ":")
	return wasm.FuncType{Params: types(params), Results: types(results)}
}

// A builder makes modules that import the services in order, so that host can name them.
type builder struct{ wasm.Module }

var importable = services[meter.FirstImport:]

// entryFunc is the index of the entry of newProgram and newGuest, which import all of ABI 1.
var entryFunc = slices.IndexFunc(importable, func(s service) bool { return s.module == abiModule2 })

func newBuilder(imports int) *builder {
	b := &builder{wasm.Module{Pages: 1}}
	b.TypeIndex(funcType(":"))
	for _, s := range importable[:imports] {
		b.Imports = append(b.Imports, wasm.Import{Module: s.module, Name: s.name, Type: b.TypeIndex(funcType(s.signature))})
	}
	return b
}

// host calls an import. An int argument is an i32.
func host(name string, args ...any) (b bytecode) {
	for _, arg := range args {
		if v, ok := arg.(int); ok {
			arg = i32(int32(v))
		}
		b = append(b, arg.(bytecode)...)
	}
	return code(b, wasm.Call, slices.IndexFunc(importable, func(s service) bool { return s.name == name }))
}

func (b *builder) add(s signature, body ...any) *builder {
	b.Funcs = append(b.Funcs, wasm.Func{Type: b.TypeIndex(funcType(s)), Body: code(body...)})
	return b
}

func (b *builder) export(name string, s signature, body ...any) *builder {
	b.Exports = append(b.Exports, wasm.Export{Name: name, Index: uint32(len(b.Imports) + len(b.Funcs))})
	return b.add(s, body...)
}

func (b *builder) with(change func(*builder)) *builder {
	change(b)
	return b
}

func (b *builder) data(offset uint32, text string) *builder {
	b.Data = append(b.Data, wasm.Segment{Offset: offset, Data: []byte(text)})
	return b
}

func newProgram(body ...any) *builder { return newBuilder(entryFunc).export("_start", ":", body...) }

func newGuest(body ...any) *builder {
	return newBuilder(entryFunc).export("orrery_call", "iii:i", code(body...), i32(0))
}

// sections holds the contents of a module's sections, by id.
type sections map[byte][]byte

func split(module []byte) sections {
	s := sections{}
	for rest := module[len(wasm.Header):]; len(rest) > 0; {
		size, n := binary.Uvarint(rest[1:])
		s[rest[0]], rest = slices.Clip(rest[1+n:][:size]), rest[1+n+int(size):]
	}
	return s
}

func (s sections) join() []byte {
	module := []byte(wasm.Header)
	for _, id := range []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, wasm.SectionDataCount, 10, 11} {
		if content, ok := s[id]; ok {
			module = wasm.AppendSection(module, id, content)
		}
	}
	return module
}

// extend adds items to the vector in a section, and returns how many it held.
func (s sections) extend(id byte, items ...bytecode) int {
	count, n := binary.Uvarint(s[id])
	s[id] = code(int(count)+len(items), s[id][n:], slices.Concat(items...))
	return int(count)
}

// replacing returns the module with other contents in one section.
func (b *builder) replacing(id byte, content ...any) []byte {
	s := split(b.Encode())
	s[id] = code(content...)
	return s.join()
}

// withPassive returns the module with a passive segment after its others.
func withPassive(module []byte, text string) []byte {
	s := split(module)
	s[wasm.SectionDataCount] = code(s.extend(wasm.SectionData, code(1, text)) + 1)
	return s.join()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// load opens a module in a Runtime of its own, which goes with the test.
func load(t testing.TB, module []byte, e Engine, limits Limits) *Module {
	t.Helper()
	m, err := NewRuntime(RuntimeConfig{}).Load(module, e, limits)
	if err != nil {
		t.Fatalf("%s: %v", e, err)
	}
	t.Cleanup(m.Unload)
	return m
}

func first(t testing.TB, m *Module) State {
	t.Helper()
	r, err := m.Init(t.Context())
	if err != nil || r.Trap != "" {
		t.Fatalf("Init: %v %s %s", err, r.Trap, r.Detail)
	}
	return r.State
}

// outcome spells all that a result holds.
func outcome(r Result) string {
	return fmt.Sprintf("status %d, output %q, fuel %d, trap %q, detail %q, state %.8x, digest %.8x",
		r.Status, r.Output, r.Fuel, r.Trap, r.Detail, r.State.Digest(), r.Digest)
}

// agree runs a module on every engine, and returns the result that they share.
func agree(t testing.TB, module []byte, limits Limits, run func(*Module) Result) (want Result) {
	t.Helper()
	for i, e := range Engines() {
		got := run(load(t, module, e, limits))
		if i == 0 {
			want = got
		} else if outcome(got) != outcome(want) {
			t.Fatalf("engines differ:\n%s: %s\n%s: %s", Wazero, outcome(want), e, outcome(got))
		}
	}
	return want
}

// callOnce makes one call from a guest's first state, on every engine.
func callOnce(t testing.TB, module []byte, req Request) Result {
	t.Helper()
	return agree(t, module, Limits{}, func(m *Module) Result { return must(m.Call(t.Context(), first(t, m), req)) })
}

// memoryOf returns all of a state's memory.
func memoryOf(s State) []byte {
	memory := make([]byte, int(s.saved.memory.Pages)*wasm.PageSize)
	s.saved.memory.Revert(memory, image.Everything)
	return memory
}
