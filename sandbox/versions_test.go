package sandbox

import (
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// ender ends unless the tool is 0, and then traps unless the operation is 0.
var ender = newBuilder(entryFunc+1).export("orrery_call", "iii:i",
	get(1), wasm.If, wasm.Void, host("end"), wasm.End,
	get(0), wasm.If, wasm.Void, wasm.Unreachable, wasm.End, i32(0)).Encode()

// reader takes its input for a path, writes that file, and returns its size.
var reader = newBuilder(len(importable)).export("orrery_call", "iii:i",
	host("read", 0), host("file", 0, get(2)), wasm.LocalTee, 2, i32(0), wasm.I32GeS, wasm.If, wasm.Void,
	host("read", 0), host("write", 0, get(2)), wasm.End, get(2)).Encode()

func TestFiles(t *testing.T) {
	for _, e := range Engines() {
		bare := load(t, reader, e, Limits{})
		m := bare.WithFiles(func(path string) ([]byte, bool) { return []byte("content"), path == "/a" })
		s := first(t, bare)
		if r := must(m.Call(t.Context(), s, Request{Input: []byte("/a")})); string(r.Output) != "content" || r.Status != 7 {
			t.Errorf("%s: read %q, of size %d", e, r.Output, r.Status)
		}
		for path, m := range map[string]*Module{"/b": m, "/a": bare} {
			if r := must(m.Call(t.Context(), s, Request{Input: []byte(path)})); int32(r.Status) != -1 {
				t.Errorf("%s: the missing %s has size %d", e, path, r.Status)
			}
		}
	}
}

func TestVersionsBelongToTheModule(t *testing.T) {
	for want, module := range map[Versions][]byte{{1, 1}: ticker, {2, 1}: ender, {ABI, FuelTable}: reader} {
		m := load(t, module, Interpreter, Limits{})
		if got := must(VersionsOf(module)); got != want || m.Versions() != want {
			t.Errorf("got %v and %v, want %v", got, m.Versions(), want)
		}
		data := must(first(t, m).MarshalBinary())
		if got := (Versions{int(data[9]), int(data[10])}); got != want {
			t.Errorf("a state is stamped %v, want %v", got, want)
		}
		must(m.Restore(data))
	}
	future := newGuest().with(func(b *builder) { b.Imports[0].Module = "orrery_v99" }).Encode()
	for _, module := range [][]byte{nil, ender[:20], future} {
		if _, err := VersionsOf(module); !isRefusal(err) {
			t.Errorf("%.20q: got %v, want a refusal", module, err)
		}
	}
}

func TestEnd(t *testing.T) {
	for _, e := range Engines() {
		m := load(t, ender, e, Limits{})
		s := first(t, m)
		ended, plain := must(m.Call(t.Context(), s, Request{Tool: 1})), must(m.Call(t.Context(), s, Request{}))
		trapped := must(m.Call(t.Context(), s, Request{Op: 1, Tool: 1}))
		if !ended.Ended || plain.Ended || trapped.Ended {
			t.Errorf("%s: Ended is %t after end, %t without and %t after a trap", e, ended.Ended, plain.Ended, trapped.Ended)
		}
		if got := ended.Fuel - plain.Fuel; got != 8+100 {
			t.Errorf("%s: calling end took %d fuel", e, got)
		}
	}
}
