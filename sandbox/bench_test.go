package sandbox

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/orrery/orrery/internal/wasm"
)

// toolLike does almost no work, but touches what a tool call touches: three
// pages with 20 KiB of static data, input, a stack, variables, a heap, a move
// and output. So a call of it measures the sandbox's own share.
var toolLike = newGuest(
	wasm.GlobalGet, 0, i32(64), wasm.I32Add, i32(0x1fff), wasm.I32And, wasm.GlobalSet, 0,
	wasm.GlobalGet, 0, i32(70_000), wasm.I32Add, wasm.LocalSet, 0,
	host("read", get(0)),
	i32(30_000), wasm.LocalSet, 1, get(1), get(0), wasm.I32Store, 0, 0,
	i32(40_000), get(0), wasm.I32Store, 0, 0,
	host("move", get(0), 16), wasm.Drop, host("read", get(1)),
	host("write", 100, 120),
).data(0, strings.Repeat("static", 20<<10/6)).with(func(b *builder) {
	b.Pages, b.Globals = 3, []wasm.Global{{Type: wasm.I32}}
}).Encode()

var toolRequest = Request{
	Input: []byte(`{"item":"rye flour","quantity":12}`),
	Move:  func([]byte) ([]byte, error) { return nil, nil },
}

// play calls a number of episodes in turn, while next says so.
func play(b *testing.B, m *Module, episodes int, next func() bool) {
	states := make([]State, episodes)
	for i := range states {
		states[i] = first(b, m)
	}
	for i := 0; next(); i = (i + 1) % episodes {
		states[i] = must(m.Call(b.Context(), states[i], toolRequest)).State
	}
}

func BenchmarkCall(b *testing.B) {
	for _, e := range Engines() {
		b.Run(string(e), func(b *testing.B) {
			b.ReportAllocs()
			play(b, load(b, toolLike, e, Limits{}), 1, b.Loop)
		})
	}
	b.Run("interleaved", func(b *testing.B) { play(b, load(b, toolLike, Wazero, Limits{}), 1000, b.Loop) })
	b.Run("parallel", func(b *testing.B) {
		m := load(b, toolLike, Wazero, Limits{})
		b.RunParallel(func(pb *testing.PB) { play(b, m, 1, pb.Next) })
	})
	b.Run("go toolchain", func(b *testing.B) { play(b, load(b, goModule(b, "c-shared"), Wazero, Limits{}), 1, b.Loop) })
}

func BenchmarkLiveStates(b *testing.B) {
	m := load(b, toolLike, Wazero, Limits{})
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, start := heap(), first(b, m)
	var states []State
	for b.Loop() {
		s := start
		for range 100 {
			s = must(m.Call(b.Context(), s, toolRequest)).State
		}
		states = append(states, s)
	}
	b.ReportMetric(float64(heap()-before)/float64(len(states)), "B/state")
	runtime.KeepAlive(states)
}

// BenchmarkLoad shows what validating and metering add to wazero's own compile.
func BenchmarkLoad(b *testing.B) {
	module := goModule(b, "c-shared")
	b.Run("sandbox", func(b *testing.B) {
		for b.Loop() {
			must(NewRuntime(RuntimeConfig{}).Load(module, Wazero, Limits{})).Unload()
		}
	})
	b.Run("bare wazero", func(b *testing.B) {
		bare := wazero.NewRuntimeWithConfig(b.Context(), wazero.NewRuntimeConfig().WithDebugInfoEnabled(false))
		for b.Loop() {
			must(bare.CompileModule(b.Context(), module)).Close(b.Context())
		}
	})
}

// BenchmarkLarge makes the same small changes over bases of growing size.
func BenchmarkLarge(b *testing.B) {
	for _, size := range []int{64 << 10, 16 << 20, 160 << 20, 600 << 20} {
		b.Run(fmt.Sprintf("%d KiB", size>>10), func(b *testing.B) {
			m := load(b, filler, Wazero, Limits{Memory: 1 << 30})
			base := filledBase(b, m, size, 0)
			call := func(s State, req Request) State { return must(m.Call(b.Context(), s, req)).State }
			episode := base
			for range 100 {
				episode = call(episode, toolRequest)
			}
			saved, turn := must(episode.MarshalBinary()), 0
			two := [2]State{episode, call(episode, Request{Tool: 1})} // of different sizes
			for _, c := range []struct {
				name string
				run  func()
			}{
				{"call", func() { episode = call(episode, toolRequest) }},
				{"switch", func() { turn ^= 1; two[turn] = call(two[turn], toolRequest) }},
				{"start", func() { call(base, toolRequest) }},
				{"trap", func() { call(episode, Request{}) }},
				{"grow and discard", func() { call(episode, Request{Tool: 64, Discard: true}); call(episode, toolRequest) }},
				{"digest", func() { episode.Digest() }},
				{"restore", func() { must(m.RestoreOver(base, saved)) }},
			} {
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						c.run()
					}
					b.ReportMetric(float64(episode.Own()), "B/episode")
				})
			}
		})
	}
}
