package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// The operation of a hider is one of hidings, plus any of these.
const (
	hiderGrow = 1 << 8  // times the pages to add first, up to 255
	hiderTrap = 1 << 16 // afterwards
	hiderSalt = 1 << 17 // times anything, to change what is written
)

// hidings touch memory at the address that is the tool's number. A bulk one
// takes its length from the input.
var hidings = func() (list []bytecode) {
	const span, region = 4096, 1 << meter.RegionShift
	address, length := get(1), get(2)
	value := code(get(0), wasm.I64ExtendI32U, i64(0x1234_5678_9abc_def1), wasm.I64Mul, i64(0x0101_0101_0101_0101), wasm.I64Or)
	store := func(address bytecode, offset uint32) bytecode {
		return wasm.AppendUint(code(address, value, wasm.I64Store, 0), offset)
	}
	computed := code(address, i32(0), wasm.I32Xor)
	for _, offset := range []uint32{0, 504, 505, span, 64 * span, region, 1 << 31, math.MaxUint32 - meter.Fine.MapSize() + 1, math.MaxUint32} {
		list = append(list, store(address, offset), store(computed, offset),
			code(wasm.AppendUint(code(address, wasm.I32Load, 0), offset), wasm.Return))
	}
	return append(list,
		code(address, value, wasm.I64Store8, 0, 0),
		code(address, value, wasm.I64Store16, 0, 0),
		code(address, value, wasm.F64ReinterpretI64, wasm.F32DemoteF64, wasm.F32Store, 0, 0),
		code(address, wasm.I32Load8U, 0, 0, wasm.Return),
		store(i32(3*span-1), 0), store(i32(span), region-span-3), store(i32(-8), 0),
		code(store(address, 0), store(address, 504), store(address, 64*span), store(address, 8)),
		code(store(address, 0), address, i32(64*span), wasm.I32Add, wasm.LocalSet, 1, store(address, 0)),
		store(code(wasm.MemorySize, 0, i32(16), wasm.I32Shl, i32(8), wasm.I32Sub), 0),
		code(address, value, wasm.I32WrapI64, length, wasm.Misc, wasm.MemoryFill, 0),
		code(address, i32(0), length, wasm.Misc, wasm.MemoryFill, 0),
		code(address, i32(0), length, wasm.Misc, wasm.MemoryCopy, 0, 0),
		code(i32(5*span-1), address, length, wasm.Misc, wasm.MemoryCopy, 0, 0),
		code(address, i32(0), length, wasm.Misc, wasm.MemoryInit, 1, 0),
		host("read", address),
		host("write", address, length),
	)
}()

// The last so many hidings: use no list of offsets; take a length; call the host.
const plainHidings, bulkHidings, hostHidings = 17, 7, 2

var hiderLengths = []int{0, 1, 513, 514, 4096, 4610, 13_000}

// hider returns a guest that writes wherever it might hide a write. Its status
// is what it loaded, or else the pages of its memory.
func hider(pages uint32) []byte {
	body := code(get(0), i32(8), wasm.I32ShrU, i32(255), wasm.I32And, wasm.MemoryGrow, 0, wasm.Drop)
	for i, hiding := range hidings {
		body = code(body, get(0), i32(255), wasm.I32And, i32(int32(i)), wasm.I32Eq, wasm.If, wasm.Void, hiding, wasm.End)
	}
	b := newBuilder(generatedImports).export("orrery_call", "iii:i", body,
		get(0), i32(hiderTrap), wasm.I32And, wasm.If, wasm.Void, wasm.Unreachable, wasm.End, wasm.MemorySize, 0)
	b.Pages, b.Globals = pages, []wasm.Global{{Type: wasm.I32}}
	return withPassive(b.data(0, strings.Repeat("static..", 2000)).Encode(), strings.Repeat("passive.", 2000))
}

const hideNothing = 255

func growBy(pages uint32) Request { return Request{Op: hideNothing + pages*hiderGrow} }

// The guest runs where memory was lately larger, and tries its edges and the
// addresses that would be the map's. It must see what it sees with no sandbox.
func TestLargeMemoryEqualsBare(t *testing.T) {
	const pages, size = smallPages + 1, (smallPages + 1) * wasm.PageSize
	module, input := hider(pages), bytes.Repeat([]byte("input"), 3000)
	var modules []*Module
	for _, e := range Engines() {
		modules = append(modules, load(t, module, e, Limits{}))
	}
	start := first(t, modules[0])
	bare, blank := newBareGuest(t, module), memoryOf(start)
	for kind := range hidings {
		for _, address := range []uint32{
			0, 8191, size - 4610, size - 512, size - 8, size - 7, size - 4, size - 3, size - 2, size - 1, size, size + 1,
			meter.MaxMemory, meter.MaxMemory + 8191, 1 << 31, math.MaxUint32 - meter.Fine.MapSize() + 1, math.MaxUint32,
		} {
			lengths := hiderLengths[:1]
			if kind >= len(hidings)-bulkHidings {
				lengths = hiderLengths
			}
			for _, n := range lengths {
				req := Request{Op: uint32(kind), Tool: address, Input: input[:n]}
				if kind >= len(hidings)-hostHidings {
					req.Tool = min(address, size-uint32(n)) // the bare imports test no bounds
				}
				copy(bare.memory(), blank)
				want, err := bare.call(t.Context(), req)
				for j, m := range modules {
					must(m.Call(t.Context(), start, Request{Op: growBy(1).Op, Discard: true}))
					got := must(m.Call(t.Context(), start, req))
					vm := m.pool.Load().machines[0]
					switch name := fmt.Sprintf("%s, hiding %d at %#x with %d bytes", Engines()[j], kind, req.Tool, n); {
					case err != nil && got.Trap == TrapBounds && bytes.Equal(vm.memory, blank):
					case err != nil || got.Trap != "" || got.Status != want.Status || got.Fuel != want.Fuel || !bytes.Equal(got.Output, want.Output):
						t.Fatalf("%s:\ngot  %s\nwant %s, %v", name, outcome(got), outcome(want), err)
					case !bytes.Equal(vm.memory, bare.memory()) || strayWrites(m):
						t.Fatalf("%s: the state's memory is not the bare instance's", name)
					}
				}
			}
		}
	}
}

// hidingRequest aims just short of a boundary between blocks, spans, pages or regions.
func hidingRequest(pages uint32) func(*rand.Rand) Request {
	input := bytes.Repeat([]byte("input"), 3000)
	return func(r *rand.Rand) Request {
		unit := uint32(1) << []int{9, 12, 12, 16, 18, meter.RegionShift}[r.IntN(6)]
		address := unit*(1+r.Uint32N(max(1, pages*wasm.PageSize/unit))) - []uint32{0, 1, 7, 505, 513}[r.IntN(5)]
		op := r.Uint32N(uint32(len(hidings))) + r.Uint32()*hiderSalt
		if r.IntN(2) == 0 { // most of the others trap
			op = uint32(len(hidings)-1-r.IntN(plainHidings)) + r.Uint32()*hiderSalt
		}
		if r.IntN(3) == 0 {
			op += r.Uint32N(4) * hiderGrow
		}
		if r.IntN(5) == 0 {
			op += hiderTrap
		}
		return Request{Op: op, Tool: address, Input: input[:hiderLengths[r.IntN(len(hiderLengths))]]}
	}
}

func TestLargePooledInstanceEqualsFresh(t *testing.T) {
	for _, c := range []struct {
		name  string
		pages uint32
		steps int
	}{
		{"growing past small", smallPages - 1, 150},
		{"large", smallPages + 1, 150},
		{"two regions", 1<<meter.RegionShift/wasm.PageSize + 1, 16},
	} {
		if testenv.Long() {
			c.steps *= 20
		}
		module := hider(c.pages)
		for seed, e := range Engines() {
			t.Run(c.name+"/"+string(e), func(t *testing.T) {
				checkInterleaving(t, load(t, module, e, Limits{}), loadFresh(t, module, Limits{}), uint64(seed), c.steps, hidingRequest(c.pages))
			})
		}
	}
}

// Each write begins in one region and ends in the next, whose bit it does not set.
func TestWritesAcrossRegionsAreSaved(t *testing.T) {
	const region = 1 << meter.RegionShift
	m := load(t, hider(2*region/wasm.PageSize+1), Wazero, Limits{})
	s, input := first(t, m), bytes.Repeat([]byte("input"), 3000)
	for kind := range uint32(len(hidings)) {
		s = must(m.Call(t.Context(), s, Request{Op: kind + kind*hiderSalt, Tool: region - 1, Input: input})).State
		if strayWrites(m) {
			t.Fatalf("hiding %d was not saved", kind)
		}
	}
}

// This is the negative control for strayWrites.
func TestDroppedMarkIsFound(t *testing.T) {
	module := newGuest(i32(1<<20), i32(1), wasm.I32Store, 0, 0, host("move", 0, 0), wasm.Drop).with(func(b *builder) { b.Pages = 20 }).Encode()
	m := load(t, module, Wazero, Limits{})
	for _, drop := range []bool{false, true} {
		must(m.Call(t.Context(), first(t, m), Request{Move: func([]byte) ([]byte, error) {
			if drop {
				clear(m.pool.Load().machines[0].cards)
			}
			return nil, nil
		}}))
		if strayWrites(m) != drop {
			t.Errorf("with the mark dropped (%t), a stray write was found (%t)", drop, !drop)
		}
	}
}

func TestLargeInstanceIsKept(t *testing.T) {
	for _, e := range Engines() {
		r := NewRuntime(RuntimeConfig{Idle: 1 << 20})
		m, small := must(r.Load(hider(1), e, Limits{})), must(r.Load(counter(1), e, Limits{}))
		base := must(m.Call(t.Context(), first(t, m), growBy(smallPages))).State.AsBase()
		episode := must(m.Call(t.Context(), base, growBy(3))).State
		vm := m.grown.Load().machines[0]
		for i := range uint32(6) {
			must(m.Call(t.Context(), episode, Request{Op: growBy(250 - i).Op, Discard: true}))
			must(m.Call(t.Context(), base, Request{Op: hiderTrap}))
			must(small.Call(t.Context(), first(t, small), Request{}))
			if got := must(m.Call(t.Context(), base, growBy(i))); got.Status != smallPages+1+i {
				t.Errorf("%s: memory has %d pages", e, got.Status)
			}
		}
		if machines := m.grown.Load().machines; len(machines) != 1 || machines[0] != vm {
			t.Errorf("%s: the instance was replaced", e)
		}

		// Only one module's instances may pass the bound.
		other := must(r.Load(hider(40), e, Limits{}))
		must(other.Call(t.Context(), first(t, other), growBy(0)))
		if len(m.grown.Load().machines) > 0 {
			t.Errorf("%s: the instance outlived its use", e)
		}
		for _, m := range []*Module{m, small, other} {
			m.Unload()
		}
		if n := r.cache.code + r.cache.machines.Load(); n != 0 {
			t.Errorf("%s: %d bytes are counted after all are unloaded", e, n)
		}
	}
}

func TestFailedCallKeepsACleanInstance(t *testing.T) {
	module := newGuest(i32(1<<20), i32(1), wasm.I32Store, 0, 0, host("move", 0, 0), wasm.Drop).with(func(b *builder) { b.Pages = 20 }).Encode()
	for _, e := range Engines() {
		m := load(t, module, e, Limits{})
		_, err := m.Call(t.Context(), first(t, m), Request{Move: func([]byte) ([]byte, error) { return nil, context.Canceled }})
		if machines := m.pool.Load().machines; !errors.Is(err, context.Canceled) || len(machines) != 1 || machines[0].memory[1<<20] != 0 {
			t.Errorf("%s: got %v and %d instances", e, err, len(machines))
		}
	}
}

// filler fills as many pages as the tool's number says, after adding them.
// Otherwise it is toolLike, with its heap at the top of memory, and it changes
// an integer in the middle.
var filler = func() []byte {
	size := code(wasm.MemorySize, 0, i32(16), wasm.I32Shl)
	return newGuest(
		get(1), wasm.If, wasm.Void,
		size, i32(wasm.PageSize), wasm.I32Sub, get(1), wasm.MemoryGrow, 0, wasm.Drop,
		get(0), i32(1), wasm.I32Add, get(1), i32(16), wasm.I32Shl, wasm.Misc, wasm.MemoryFill, 0, i32(0), wasm.Return, wasm.End,
		wasm.GlobalGet, 0, i32(64), wasm.I32Add, i32(0x1fff), wasm.I32And, wasm.GlobalSet, 0,
		wasm.GlobalGet, 0, size, wasm.I32Add, i32(60_000), wasm.I32Sub, wasm.LocalSet, 0,
		host("read", get(0)),
		i32(30_000), wasm.LocalSet, 1, get(1), get(0), wasm.I32Store, 0, 0,
		size, i32(1), wasm.I32ShrU, get(0), wasm.I32Store, 0, 0,
		host("move", get(0), 16), wasm.Drop, host("read", get(1)),
		host("write", 100, 120),
	).data(0, strings.Repeat("static", 20<<10/6)).with(func(b *builder) {
		b.Pages, b.Globals = 2, []wasm.Global{{Type: wasm.I32}}
	}).Encode()
}()

// filledBase returns a base of filler with that many bytes in use.
func filledBase(t testing.TB, m *Module, size int, pattern uint32) State {
	return must(m.Call(t.Context(), first(t, m), Request{Op: pattern, Tool: uint32(size / wasm.PageSize), Budget: Budget{Fuel: 1e10}})).State.AsBase()
}

func TestEachBaseKeepsAnInstance(t *testing.T) {
	m := load(t, filler, Wazero, Limits{})
	bases := []State{filledBase(t, m, 2<<20, 1), filledBase(t, m, 2<<20, 2)}
	for i := range 6 {
		must(m.Call(t.Context(), bases[i%2], toolRequest))
	}
	machines := m.grown.Load().machines
	if len(machines) != 2 || machines[0].bottom != bases[0].saved || machines[1].bottom != bases[1].saved {
		t.Errorf("two bases took turns on %d instances", len(machines))
	}
}

// Goroutines share the instances of three bases, which are dropped now and then.
func TestLargeEpisodesRunTogether(t *testing.T) {
	m := must(NewRuntime(RuntimeConfig{Idle: 1 << 20}).Load(filler, Interpreter, Limits{}))
	defer m.Unload()
	play := func(s State, unload bool) [32]byte {
		for turn := range uint32(12) {
			must(m.Call(t.Context(), s, Request{Tool: 1 + turn%3, Discard: true}))
			if s = must(m.Call(t.Context(), s, toolRequest)).State; unload && turn%5 == 4 {
				m.Unload()
			}
		}
		return s.Digest()
	}
	var players sync.WaitGroup
	for pattern := range uint32(3) {
		base := filledBase(t, m, 2<<20, pattern)
		want := play(base, false)
		for player := range 3 {
			players.Go(func() {
				if play(base, player == 0) != want {
					t.Errorf("an episode over base %d differs from one played alone", pattern)
				}
			})
		}
	}
	players.Wait()
}

// Bytes allocated and compared stand in for time.
func TestEpisodeCostsWhatItChanged(t *testing.T) {
	cost := func(size int) (allocated, compared, own, encoded int) {
		m := load(t, filler, Wazero, Limits{})
		base := filledBase(t, m, size, 0)
		must(m.Call(t.Context(), base, toolRequest))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		episodes := [2]State{base, base}
		for i := range 100 {
			s := must(m.Call(t.Context(), episodes[i%2], toolRequest)).State
			s.Digest()
			episodes[i%2] = must(m.RestoreOver(base, must(s.MarshalBinary())))
		}
		runtime.ReadMemStats(&after)
		vm := m.grown.Load().machines[0]
		spoiled := make([]byte, len(vm.memory))
		vm.holds.Revert(spoiled, vm.dirty)
		return int(after.TotalAlloc - before.TotalAlloc), len(spoiled) - bytes.Count(spoiled, []byte{0}), episodes[0].Own(), len(must(episodes[0].MarshalBinary()))
	}
	var small, large [4]int
	small[0], small[1], small[2], small[3] = cost(4 << 20)
	large[0], large[1], large[2], large[3] = cost(40 << 20)
	for i, name := range []string{"allocated", "compared", "owned", "encoded"} {
		if large[i] > small[i]*3/2 || i > 0 && large[i] > 20<<10 {
			t.Errorf("bytes %s: %d over 4 MiB, and %d over 40 MiB", name, small[i], large[i])
		}
	}
}

// Marks and fences make this function too long, so it must run without them.
func TestLongCodeGivesUpTracking(t *testing.T) {
	stores := bytes.Repeat(code(get(1), get(0), wasm.I32Store, 0, 600), 45_000)
	m := load(t, newGuest(stores).with(func(b *builder) { b.Pages = smallPages + 1 }).Encode(), Interpreter, Limits{})
	if m.pool.Load().program.reserved > 0 {
		t.Fatal("the function is short enough to track")
	}
	if s := poke(t, m, first(t, m), 1<<20, 7); memoryOf(s)[1<<20+600] != 7 {
		t.Error("the state lacks the write")
	}
}
