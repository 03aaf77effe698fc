package sandbox

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

type refusal struct {
	name   string
	module []byte
	reason string
}

const huge = 1<<31 - 1

func refusals() []refusal {
	empty := func() *builder { return newBuilder(0).export("_start", ":") }
	body := func(parts ...any) []byte { return newBuilder(0).export("_start", ":", parts...).Encode() }
	edited := func(change func(*builder)) []byte { return empty().with(change).Encode() }
	section := func(id byte, content ...any) []byte { return empty().replacing(id, content...) }
	rawBody := func(parts ...any) []byte { return section(wasm.SectionCode, 1, string(code(parts...))) }
	importing := func(module, name string, s signature) []byte {
		return edited(func(b *builder) {
			b.Imports = []wasm.Import{{Module: module, Name: name, Type: b.TypeIndex(funcType(s))}}
		})
	}
	repeat := func(n int, parts ...any) bytecode { return bytes.Repeat(code(parts...), n) }
	valid := empty().Encode()
	wide := signature(strings.Repeat("i", 900))

	return []refusal{
		{"empty file", nil, "not a WebAssembly module"},
		{"text format", []byte("(module)"), "not a WebAssembly module"},
		{"component", []byte("\x00asm\x0d\x00\x01\x00"), "components are not allowed"},
		{"cut short", valid[:len(valid)-1], "unexpected end"},
		{"over the size limit", slices.Concat(valid, make([]byte, 16<<20)), "exceeds the limit of 16777216"},
		{"section longer than the file", code(valid, 0, huge), "2147483647 bytes are declared"},
		{"repeated section", code(valid, wasm.SectionCode, 1, 0), "repeated or out of order"},
		{"tag section", code(valid, 13, 1, 0), "section 13 is not allowed"},
		{"start section", section(wasm.SectionStart, 0), "start section"},
		{"bytes after a section's items", section(wasm.SectionMemory, 1, 0, 1, 0), "left over"},
		{"overlong integer", section(wasm.SectionMemory, []byte("\x81\x80\x80\x80\x80\x00")), "too long"},
		{"name that is not UTF-8", code(valid, 0, 2, "\xff"), "not UTF-8"},

		{"billions of types", section(wasm.SectionType, huge), "types exceed the limit"},
		{"more types than bytes", section(wasm.SectionType, 4000), "4000 types are declared in 0 bytes"},
		{"billions of parameters", section(wasm.SectionType, 1, wasm.FuncForm, huge), "parameters exceed"},
		{"billions of imports", section(wasm.SectionImport, huge), "imports exceed"},
		{"billions of functions", section(wasm.SectionFunction, huge), "functions exceed"},
		{"billions of globals", section(wasm.SectionGlobal, huge), "globals exceed"},
		{"billions of exports", section(wasm.SectionExport, huge), "exports exceed"},
		{"billions of data segments", section(wasm.SectionData, huge), "data segments exceed"},
		{"billions of table slots", section(wasm.SectionTable, 1, wasm.FuncRef, 0, huge), "table slots exceed"},
		{"billions of locals", rawBody(1, huge, wasm.I64, wasm.End), "locals exceed"},
		{"billions of branch targets", body(i32(0), wasm.BrTable, huge), "branch targets exceed"},
		{"locals in many groups", rawBody(2, 20_000, wasm.I64, 20_000, wasm.I32, wasm.End), "locals exceed"},
		{"locals in many functions", edited(func(b *builder) {
			b.Funcs = slices.Repeat([]wasm.Func{{Locals: slices.Repeat([]wasm.Type{wasm.I64}, 1000)}}, 2200)
		}), "locals of all functions"},
		{"giant function", body(repeat(1<<20, wasm.Nop)), "a function of"},
		{"deep nesting", body(repeat(30_000, wasm.Block, wasm.Void)), "nesting exceeds"},
		{"tall operand stack", body(repeat(40_000, i32(0))), "operand stack exceeds"},
		{"wide calls in dead code", empty().add(wide+":"+wide, wasm.Unreachable, repeat(30_000, wasm.Call, 1)).Encode(), "moves more than"},
		{"wide branch table", empty().add(":"+wide, wasm.Unreachable, wasm.BrTable, 60_000, repeat(60_001, 0)).Encode(), "moves more than"},
		{"wide calls in many functions", edited(func(b *builder) {
			for range 40 {
				b.add(wide+":"+wide, wasm.Unreachable, repeat(250, wasm.Call, 1))
			}
		}), "module is too complex: it moves"},
		{"function that metering makes too long", body(f64(1), repeat(100_000, wasm.F64Sqrt, wasm.F64Neg), wasm.Drop), "a function exceeds the limit"},
		{"module that metering makes too long", edited(func(b *builder) {
			b.Funcs = slices.Repeat([]wasm.Func{{Body: code(f64(1), repeat(40_000, wasm.F64Sqrt, wasm.F64Neg), wasm.Drop)}}, 40)
		}), "the code exceeds the limit"},
		{"deeply nested loops", body(repeat(2000, wasm.Loop, wasm.Void)), "nested loops exceed"},
		{"locals times branches", rawBody(1, 2000, wasm.I64, repeat(2000, i32(0), wasm.BrIf, 0), wasm.End), "function is too complex"},
		{"thousands of loops in a row", body(repeat(5000, wasm.Loop, wasm.Void, wasm.End)), "function is too complex"},
		{"globals times calls", empty().add(":", repeat(10_000, wasm.Call, 0)).with(func(b *builder) {
			b.Globals = slices.Repeat([]wasm.Global{{Type: wasm.I32}}, 500)
		}).Encode(), "function is too complex"},
		{"many functions that are slow to compile", edited(func(b *builder) {
			b.Funcs = slices.Repeat([]wasm.Func{{Body: repeat(5000, wasm.Block, wasm.Void, wasm.End)}}, 30)
		}), "module is too complex"},
		{"memory over the limit", section(wasm.SectionMemory, 1, 0, 1025), "exceeds the limit of 67108864"},
		{"memory of 4 GiB", section(wasm.SectionMemory, 1, 0, 65536), "exceeds the limit of 67108864"},
		{"memory whose maximum is too small", section(wasm.SectionMemory, 1, 1, 2, 1), "size 2 to 1"},

		{"shared memory", section(wasm.SectionMemory, 1, 3, 1, 1), "shared or 64-bit memory"},
		{"64-bit memory", section(wasm.SectionMemory, 1, 4, 1), "shared or 64-bit memory"},
		{"two memories", section(wasm.SectionMemory, 2, 0, 1, 0, 1), "2 memories"},
		{"table of references", section(wasm.SectionTable, 1, 0x6f, 0, 1), "only functions"},
		{"passive elements", section(wasm.SectionElement, 1, 1, 0, 0), "the table is fixed"},
		{"struct type", section(wasm.SectionType, 1, 0x5f, 0), "type form 0x5f"},
		{"vector local", rawBody(1, 1, 0x7b, wasm.End), "value type 0x7b"},
		{"SIMD", body(byte(0xfd), 12), "SIMD"},
		{"atomics", body(byte(0xfe), 3, 0), "threads"},
		{"tail call", body(0x12, 0), "tail calls"},
		{"exceptions", body(0x06, wasm.Void, wasm.End), "exceptions"},
		{"garbage collection", body(byte(0xfb), 0), "garbage collection"},
		{"function reference", body(byte(0xd2), 0), "references"},
		{"table.set", body(0x26, 0), "table access"},
		{"table.grow", body(wasm.Misc, 15, 0), "table mutation"},

		{"unknown import", importing("env", "system", "i:i"), `import "env.system" is not allowed`},
		{"the meter's own import", importing("host", "host", "IIIIIIII:II"), `import "host.host" is not allowed`},
		{"import with no name", importing("", "", ":"), `import "." is not allowed`},
		{"import from a later ABI", importing("orrery_v2", "read", "i:"), "offers only orrery_v1"},
		{"import of the wrong type", importing(abiModule, "read", "I:"), "wrong type"},
		{"imported memory", section(wasm.SectionImport, 1, "env", "memory", wasm.KindMemory, 0, 1), "not a function"},
		{"no entry", section(wasm.SectionExport, 0), "neither orrery_call nor _start"},
		{"entry of the wrong type", newBuilder(0).export("orrery_call", "i:").Encode(), "orrery_call has the wrong type"},
		{"repeated export", empty().export("_start", ":").Encode(), "is repeated"},

		{"global one past the end", body(i64(huge), wasm.GlobalSet, 0), "global 0 does not exist"},
		{"function one past the end", body(wasm.Call, 1), "function 1 does not exist"},
		{"local one past the end", body(i64(huge), wasm.LocalSet, 0), "local 0 does not exist"},
		{"type one past the end", body(wasm.Block, 1, wasm.End), "type 1 does not exist"},
		{"label one past the end", body(wasm.Br, 1), "label 1 does not exist"},
		{"segment one past the end", withPassive(body(wasm.Misc, wasm.DataDrop, 1), "x"), "data segment 1 does not exist"},
		{"export one past the end", section(wasm.SectionExport, 1, "_start", wasm.KindFunc, 1), "function 1 does not exist"},
		{"element one past the end", edited(func(b *builder) { b.Table = []uint32{1} }), "function 1 does not exist"},
		{"indirect call with no table", body(i32(0), wasm.CallIndirect, 0, 0), "table 0 does not exist"},
		{"load with no memory", empty().add(":i", i32(0), wasm.I32Load, 0, 0).replacing(wasm.SectionMemory, 0), "memory 0 does not exist"},
		{"data outside memory", empty().data(wasm.PageSize-1, "xy").Encode(), "outside memory"},
		{"function with no code", section(wasm.SectionCode, 0), "0 have code"},
		{"wrong count of segments", section(wasm.SectionDataCount, 1), "0 are present"},
		{"computed initial value", section(wasm.SectionGlobal, 1, wasm.I32, 0, i32(1), i32(1), wasm.I32Add, wasm.End), "one i32 constant"},
		{"write to a constant", empty().add(":", i32(0), wasm.GlobalSet, 0).replacing(wasm.SectionGlobal, 1, wasm.I32, 0, i32(1), wasm.End), "immutable"},
		{"missing operand", body(wasm.Drop), "operand is missing"},
		{"operand of the wrong type", body(i32(0), i64(0), wasm.I32Add), "i64 where i32 is needed"},
		{"wrong type in dead code", body(wasm.Unreachable, f32(0), wasm.I32Eqz), "f32 where i32 is needed"},
		{"value left on the stack", body(i32(0)), "values remain"},
		{"if with a result and no else", body(i32(0), wasm.If, wasm.I32, i32(0), wasm.End), "needs an else"},
		{"else without if", body(wasm.Else), "else without if"},
		{"unclosed block", body(wasm.Block, wasm.Void), "unexpected end"},
		{"code after the end", body(wasm.End, wasm.Nop), "code follows the end"},
		{"excess alignment", body(i32(0), wasm.I32Load, 3, 0), "alignment"},
	}
}

func TestRefusals(t *testing.T) {
	for _, bad := range refusals() {
		t.Run(bad.name, func(t *testing.T) {
			var reasons []string
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for _, e := range Engines() {
				_, err := Load(bad.module, e, Limits{})
				if !isRefusal(err) || !strings.Contains(err.Error(), bad.reason) {
					t.Fatalf("%s: got %v, want a refusal with %q", e, err, bad.reason)
				}
				reasons = append(reasons, err.Error())
			}
			if len(slices.Compact(reasons)) > 1 {
				t.Errorf("the reasons differ: %q", reasons)
			}
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(len(Engines()))*256<<20 {
				t.Errorf("refusing it allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
			}
		})
	}
}

func TestEveryPrefixIsRefused(t *testing.T) {
	module := generate(seededChoices(2)[:500])
	for n := range module {
		if _, err := Load(module[:n], Interpreter, Limits{}); !isRefusal(err) {
			t.Fatalf("the first %d of %d bytes: %v", n, len(module), err)
		}
	}
}

func TestLimitsAreChecked(t *testing.T) {
	module := newProgram().with(func(b *builder) { b.Pages = 3 }).Encode()
	must(Load(module, Interpreter, Limits{})) // a cached module is checked too
	for _, limits := range []Limits{{Fuel: -1}, {Memory: 2 * wasm.PageSize}, {Memory: 1 << 32}, {Depth: 2000}, {Module: 10}} {
		if _, err := Load(module, Interpreter, limits); !isRefusal(err) {
			t.Errorf("%+v: got %v, want a refusal", limits, err)
		}
	}
}
