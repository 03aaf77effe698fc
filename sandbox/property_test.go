package sandbox

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/image"
)

// generatedLimits stop a generated guest that runs away before it wastes much time.
var generatedLimits = Limits{Fuel: 300_000, Depth: 100}

// forSeeds runs a test on generated guests, a quarter of them with large memories.
func forSeeds(t *testing.T, quick uint64, test func(t *testing.T, module []byte, seed uint64)) {
	if testenv.Long() {
		quick *= 50
	}
	for seed := range quick {
		module := generate(seededChoices(seed))
		if seed%4 == 3 {
			s := split(module)
			s[wasm.SectionMemory] = code(1, 1, smallPages+1, smallPages+3)
			module = s.join()
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, module, seed) })
	}
}

func someRequest(turn int) Request {
	return Request{Op: uint32(turn), Tool: uint32(turn) * 0x9e3779b9, Input: fmt.Appendf(nil, "the input of turn %d", turn)}
}

// checkAgainstNaive plays a generated guest in the sandbox and outside it,
// until it traps. It returns the number of calls that finished.
func checkAgainstNaive(t *testing.T, module []byte, e Engine) int {
	m, bare := load(t, module, e, generatedLimits), newBareGuest(t, module)
	s := first(t, m)
	const turns = 3
	for turn := range turns {
		got := must(m.Call(t.Context(), s, someRequest(turn)))
		if got.Trap != "" {
			return turn
		}
		want, err := bare.call(t.Context(), someRequest(turn))
		if err != nil {
			t.Fatalf("call %d finishes only in the sandbox: %v", turn, err)
		}
		if want.State = got.State; outcome(got) != outcome(want) {
			t.Fatalf("call %d:\nmetered: %s\nnaive:   %s", turn, outcome(got), outcome(want))
		}
		if s = got.State; !bytes.Equal(memoryOf(s), bare.memory()) {
			t.Fatalf("call %d: the state's memory is not the bare instance's", turn)
		}
	}
	return turns
}

func TestFuelAndMemoryEqualNaive(t *testing.T) {
	guests, finished := 0, 0
	forSeeds(t, 100, func(t *testing.T, module []byte, _ uint64) {
		guests++
		finished += checkAgainstNaive(t, module, Interpreter)
	})
	t.Logf("%d calls of %d guests finished", finished, guests)
	if finished < guests {
		t.Error("too few calls finished to show much")
	}
}

// checkBudgets repeats a call with other budgets and slices.
func checkBudgets(t *testing.T, m *Module, s State, req Request) {
	t.Helper()
	want := must(m.Call(t.Context(), s, req))
	program := m.pool.Load().program
	defer func(fuel, slice int64) { m.limits.Fuel, program.slice = fuel, slice }(m.limits.Fuel, program.slice)
	budget := m.limits.Fuel
	for _, program.slice = range []int64{1, 97, 1 << 40} {
		m.limits.Fuel = budget
		if got := must(m.Call(t.Context(), s, req)); outcome(got) != outcome(want) {
			t.Fatalf("slices of %d:\ngot  %s\nwant %s", program.slice, outcome(got), outcome(want))
		}
		if want.Trap != "" {
			continue
		}
		m.limits.Fuel = want.Fuel
		if got := must(m.Call(t.Context(), s, req)); outcome(got) != outcome(want) {
			t.Fatalf("the exact need:\ngot  %s\nwant %s", outcome(got), outcome(want))
		}
		m.limits.Fuel--
		if got := must(m.Call(t.Context(), s, req)); got.Trap != TrapFuel || got.Fuel != m.limits.Fuel || got.State != s {
			t.Fatalf("one short of %d: %s", want.Fuel, outcome(got))
		}
	}
}

func TestBudgetIsExactAndSlicesChangeNothing(t *testing.T) {
	forSeeds(t, 21, func(t *testing.T, module []byte, seed uint64) {
		m := load(t, module, Engines()[int(seed)%len(Engines())], generatedLimits)
		checkBudgets(t, m, first(t, m), someRequest(0))
	})
}

// checkEngines plays a guest on every engine, going on after traps.
func checkEngines(t *testing.T, module []byte) {
	var played [3][]string
	agree(t, module, generatedLimits, func(m *Module) Result {
		r := must(m.Init(t.Context()))
		if r.Trap != "" {
			return r
		}
		if m.shape.entries[entryCall] < 0 {
			return must(m.Run(t.Context(), nil, nil))
		}
		for turn := range played {
			r = must(m.Call(t.Context(), r.State, someRequest(turn)))
			if played[turn] = append(played[turn], outcome(r)); outcome(r) != played[turn][0] {
				t.Fatalf("call %d differs among %v: %q", turn, Engines(), played[turn])
			}
		}
		return r
	})
}

func TestEnginesAgree(t *testing.T) {
	forSeeds(t, 48, func(t *testing.T, module []byte, _ uint64) { checkEngines(t, module) })
}

// A freshModule makes a new instance for every call, and reads all of its memory afterwards.
type freshModule struct{ *Module }

func loadFresh(t *testing.T, module []byte, limits Limits) freshModule {
	return freshModule{load(t, module, Interpreter, limits)}
}

func (m freshModule) call(t *testing.T, s State, req Request) Result {
	vm := must(m.acquire(s.saved))
	vm.program.alwaysDirty = math.MaxUint64
	vm.pool.release(vm, true)
	defer vm.pool.closeIdle(0)
	return must(m.Call(t.Context(), s, req))
}

// strayWrites reports whether an idle instance holds a write that its image lacks.
func strayWrites(m *Module) bool {
	for _, p := range []*pool{m.pool.Load(), m.grown.Load()} {
		for i := 0; p != nil && i < len(p.machines); i++ {
			if vm := p.machines[i]; !vm.holds.Capture(vm.memory, image.Everything).Near(vm.holds, 0) {
				return true
			}
		}
	}
	return false
}

// checkInterleaving forks, marks bases, restores, discards and traps at random,
// and compares each call on the pooled instances with one on a fresh instance.
func checkInterleaving(t *testing.T, pooled *Module, fresh freshModule, seed uint64, steps int, request func(*rand.Rand) Request) {
	type pair struct{ pooled, fresh State }
	random := rand.New(rand.NewPCG(seed, 0))
	states := []pair{{first(t, pooled), first(t, fresh.Module)}}
	fresh.pool.Load().closeIdle(0)
	for step := range steps {
		from := states[random.IntN(len(states))]
		switch random.IntN(8) {
		case 0, 1: // saved on one engine, resumed on the other
			from.pooled = must(pooled.RestoreOver(State{from.pooled.saved.heirsBase()}, must(from.fresh.MarshalBinary())))
		case 2:
			from = pair{from.pooled.AsBase(), from.fresh.AsBase()}
		}
		req := request(random)
		req.Discard = random.IntN(4) == 0
		got, want := must(pooled.Call(t.Context(), from.pooled, req)), fresh.call(t, from.fresh, req)
		if outcome(got) != outcome(want) {
			t.Fatalf("step %d:\npooled: %s\nfresh:  %s", step, outcome(got), outcome(want))
		}
		if (req.Discard || got.Trap != "") && got.State != from.pooled || strayWrites(pooled) {
			t.Fatalf("step %d was not rolled back", step)
		}
		states = append(states, pair{got.State, want.State})
	}
}

func TestPooledInstanceEqualsFresh(t *testing.T) {
	forSeeds(t, 21, func(t *testing.T, module []byte, seed uint64) {
		pooled := load(t, module, Engines()[int(seed)%len(Engines())], generatedLimits)
		checkInterleaving(t, pooled, loadFresh(t, module, generatedLimits), seed, 20, func(r *rand.Rand) Request {
			return someRequest(r.IntN(100))
		})
	})
}

func TestScanFindsNothingOfAnotherEpisode(t *testing.T) {
	const scan, hide, hideAndTrap, hideAndGrow = 0, 1, 2, 3
	when := func(op int32, body ...any) bytecode {
		return code(get(0), i32(op), wasm.I32Eq, wasm.If, wasm.Void, code(body...), wasm.End)
	}
	size := code(wasm.MemorySize, 0, i32(16), wasm.I32Shl)
	// The secret is spread by the host, by stores and by a bulk copy, from the tool's number on.
	module := newGuest(
		when(scan, host("write", 0, size), wasm.GlobalGet, 0, wasm.Return),
		when(hideAndGrow, i32(1), wasm.MemoryGrow, 0, wasm.Drop, size, i32(8), wasm.I32Sub, i64(-1), wasm.I64Store, 0, 0),
		host("read", get(1)),
		get(1), get(1), wasm.I64Load, 0, 0, wasm.I64Store, 0, 504,
		get(1), get(1), wasm.I64Load, 0, 0, wasm.I64Store, 0, 9000,
		get(1), i32(20_000), wasm.I32Add, get(1), i32(9008), wasm.Misc, wasm.MemoryCopy, 0, 0,
		get(1), wasm.GlobalSet, 0,
		when(hideAndTrap, wasm.Unreachable),
	).with(func(b *builder) { b.Globals = []wasm.Global{{Type: wasm.I32}} }).Encode()

	for _, e := range Engines() {
		m := load(t, module, e, Limits{})
		clean := first(t, m)
		for i := range uint32(60) {
			req := Request{Op: hide + i%3, Tool: 4096*(1+i%7) - i%11, Input: []byte("a secret"), Discard: i%2 == 0}
			if r := must(m.Call(t.Context(), clean, req)); (r.Trap != "") != (req.Op == hideAndTrap) {
				t.Fatalf("%s: hiding: %s", e, outcome(r))
			}
			seen := must(m.Call(t.Context(), clean, Request{Op: scan}))
			if seen.Status != 0 || !bytes.Equal(seen.Output, make([]byte, wasm.PageSize)) {
				t.Fatalf("%s: after %+v, a scan finds global %d and %d bytes: %q", e, req, seen.Status, len(seen.Output), bytes.Trim(seen.Output, "\x00"))
			}
		}
	}
}
