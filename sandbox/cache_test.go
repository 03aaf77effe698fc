package sandbox

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/wasm"
)

// counter returns a guest that adds step to a total in its memory, and returns the total.
func counter(step int) []byte {
	total := code(i32(0), wasm.I32Load, 0, 0)
	return newBuilder(0).export("orrery_call", "iii:i",
		i32(0), total, i32(int32(step)), wasm.I32Add, wasm.I32Store, 0, 0, total).Encode()
}

// Goroutines play more modules than the cache holds, so code and instances
// are dropped while others are in use.
func TestCacheStaysBounded(t *testing.T) {
	for _, e := range Engines() {
		runtime := NewRuntime(RuntimeConfig{Code: 4 * codeOverhead, Idle: 2 * (machineOverhead + wasm.PageSize)})
		c := &runtime.cache
		var modules []*Module
		for step := range 6 {
			modules = append(modules, must(runtime.Load(counter(step), e, Limits{})))
		}
		var players sync.WaitGroup
		for player := range uint64(4) {
			players.Go(func() {
				random := rand.New(rand.NewPCG(player, 0))
				states, totals := map[int]State{}, map[int]int{}
				for range 40 {
					step := random.IntN(len(modules))
					if states[step] == (State{}) {
						states[step] = must(modules[step].Init(t.Context())).State
					}
					r := must(modules[step].Call(t.Context(), states[step], Request{}))
					if states[step], totals[step] = r.State, totals[step]+step; int(r.Status) != totals[step] {
						t.Errorf("%s: got %d, want %d", e, r.Status, totals[step])
					}
				}
			})
		}
		players.Wait()
		c.account(modules[0].pool.Load(), 0)
		if c.code > c.maxCode || c.machines.Load() > c.maxMachines {
			t.Errorf("%s: the cache holds %d bytes of code and %d of instances", e, c.code, c.machines.Load())
		}
		for _, m := range modules {
			if p := m.pool.Load(); p.evicted.Load() && (p.program != nil || len(p.machines) > 0) {
				t.Errorf("%s: a handle keeps dropped code alive", e)
			}
		}
		for _, m := range modules {
			m.Unload()
		}
		if n := c.code + c.machines.Load(); n != 0 || len(c.pools) > 0 {
			t.Errorf("%s: %d bytes are counted after all are unloaded", e, n)
		}
		if r := must(modules[1].Call(t.Context(), first(t, modules[1]), Request{})); r.Status != 1 {
			t.Errorf("%s: after Unload: %s", e, outcome(r))
		}
	}
}

func TestEqualBytesShareCode(t *testing.T) {
	a, b := must(Load(counter(1), "", Limits{})), must(Load(counter(1), Wazero, Limits{Fuel: 1}))
	if a.pool.Load() != b.pool.Load() {
		t.Error("the module was compiled twice")
	}
	s := first(t, a)
	if ra, rb := must(a.Call(t.Context(), s, Request{})), must(b.Call(t.Context(), s, Request{})); ra.Trap != "" || rb.Trap != TrapFuel {
		t.Errorf("the limits are not each handle's own: %q and %q", ra.Trap, rb.Trap)
	}
}

func TestParseEngine(t *testing.T) {
	for _, e := range Engines() {
		if got, err := ParseEngine(string(e)); got != e || err != nil {
			t.Errorf("%s: got %q, %v", e, got, err)
		}
	}
	if _, err := ParseEngine("v8"); !strings.Contains(fmt.Sprint(err), "wazero, interpreter or wasmtime") {
		t.Errorf("an unknown engine: %v", err)
	}
	if _, err := ParseEngine("wasmtime"); len(Engines()) < 3 && !strings.Contains(fmt.Sprint(err), "cgo") {
		t.Errorf("an absent engine: %v", err)
	}
}
