package sandbox

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/orrery/orrery/internal/wasm"
)

func TestRuntimesShareOnlyStates(t *testing.T) {
	var none *Runtime
	a, b := must(none.Load(counter(3), Wazero, Limits{})), must(NewRuntime(RuntimeConfig{}).Load(counter(3), Wazero, Limits{}))
	if a.pool.Load() == b.pool.Load() || a.pool.Load() != must(Load(counter(3), Wazero, Limits{})).pool.Load() {
		t.Error("only the nil Runtime should share Load's code")
	}
	s := must(a.Call(t.Context(), first(t, a), Request{})).State
	a.Unload()
	if r := must(b.Call(t.Context(), s, Request{})); r.Status != 6 || b.pool.Load().evicted.Load() {
		t.Errorf("in the other runtime: %s", outcome(r))
	}
}

func TestRunningCallsWaitTheirTurn(t *testing.T) {
	const memory = 1 << 20
	for bound, want := range map[int64]int{0: 5, 1: 1, 5 * memory: 2} {
		synctest.Test(t, func(t *testing.T) {
			m := must(NewRuntime(RuntimeConfig{Running: bound}).Load(newGuest(host("move", 0, 0), wasm.Drop).Encode(), Interpreter, Limits{Memory: memory}))
			s, inside, proceed, done := first(t, m), make(chan bool, 5), make(chan bool), make(chan error)
			ctx, cancel := context.WithCancel(t.Context())
			req := Request{Move: func([]byte) ([]byte, error) {
				inside <- true
				<-proceed
				return nil, nil
			}}
			for range 5 {
				go func() {
					_, err := m.Call(ctx, s, req)
					done <- err
				}()
			}
			synctest.Wait()
			if len(inside) != want {
				t.Errorf("a bound of %d let %d calls run, want %d", bound, len(inside), want)
			}
			cancel()
			for i := range 5 {
				if i == 5-len(inside) {
					close(proceed)
				}
				if err := <-done; !errors.Is(err, context.Canceled) {
					t.Errorf("a cancelled call: %v", err)
				}
			}
			must(m.Call(t.Context(), s, Request{})) // every share came back
		})
	}
}

func TestBudgetHoldsForOneRequest(t *testing.T) {
	const size = 2 << 20
	m := load(t, newGuest(i32(size/wasm.PageSize), wasm.MemoryGrow, 0, wasm.Drop, host("write", 0, size)).Encode(),
		Wazero, Limits{Fuel: 1000, Memory: 1 << 20})
	s, enough := first(t, m), Budget{Fuel: 2e11, Output: 512 << 20, Memory: 1 << 30}
	r := must(m.Call(t.Context(), s, Request{Budget: enough}))
	if r.Trap != "" || len(r.Output) != size {
		t.Fatalf("got trap %q and %d bytes", r.Trap, len(r.Output))
	}
	for want, budget := range map[Trap]Budget{TrapMemory: {}, TrapFuel: {Memory: 1 << 30}, TrapOutput: {Fuel: 2e11, Memory: 1 << 30, Output: size - 1}} {
		if got := must(m.Call(t.Context(), s, Request{Budget: budget})); got.Trap != want {
			t.Errorf("%+v: got trap %q, want %q", budget, got.Trap, want)
		}
		for _, vm := range m.pool.Load().machines {
			if cap(vm.buffer) > maxKeptBuffer {
				t.Errorf("an instance kept a buffer of %d bytes", cap(vm.buffer))
			}
		}
	}
	must(m.Call(t.Context(), r.State, Request{Budget: enough}))
	for _, budget := range []Budget{{}, {Fuel: -1, Memory: 1 << 30}, {Memory: 1<<30 + 1}} {
		if _, err := m.Call(t.Context(), r.State, Request{Budget: budget}); !isRefusal(err) {
			t.Errorf("%+v on the grown state: got %v, want a refusal", budget, err)
		}
	}
}
