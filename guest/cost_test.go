//go:build !wasip1

package guest_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/deskdata"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

// deskCosts plays every task, and then one long episode. For each thing it returns the most that it cost.
func deskCosts(t *testing.T, loaded instance) map[string]int {
	loaded.State = loaded.State.AsBase()
	costs := map[string]int{}
	note := func(name string, n int) { costs[name] = max(costs[name], n) }
	for _, task := range deskTasks(t) {
		in := loaded.ask(opBegin, string(task.Patch))
		note("fuel to begin", int(in.Fuel))
		for _, step := range task.Solution {
			if step.Tool != "" {
				in = in.call(step.Tool, string(step.Arguments))
				note("fuel for a call", int(in.Fuel))
			}
			note("bytes for a task", in.State.Own())
		}
	}
	// The long one inserts into a large map, appends to the long list, and makes much garbage.
	const orders, calls = 50, 2000
	in := loaded.ask(opBegin, `{"orders":{`+repeat(orders, `"N%d":{"status":"pending","items":[{"product":"P0001","quantity":1}]}`)+`}}`)
	note("fuel to insert 50 orders", int(in.Fuel))
	for i := range calls {
		if i%(calls/orders) == 0 {
			in = in.call("cancel_order", fmt.Sprintf(`{"order_id":"N%d"}`, i/(calls/orders)))
		} else {
			in = in.call("list_orders", fmt.Sprintf(`{"customer_id":"C0000%d"}`, 1+i%5))
		}
		costs["fuel for 2,000 calls"] += int(in.Fuel)
		note("fuel for a call that collects", int(in.Fuel))
		note("bytes for 2,000 calls", in.State.Own())
	}
	return costs
}

func deskSizes() []int {
	if testenv.Long() {
		return []int{3_000_000, 30_000_000, 64 << 20}
	}
	return []int{300_000, 3_000_000}
}

func TestEpisodesCostTheSameOnAnyDatabase(t *testing.T) {
	desk := buildDesk(t)
	tiny := deskCosts(t, desk.ask(opLoad, string(deskdata.State(0))))
	var first map[string]int
	for _, size := range deskSizes() {
		costs := deskCosts(t, desk.ask(opLoad, string(deskdata.State(size))))
		if first == nil {
			first = costs
		}
		for _, name := range slices.Sorted(maps.Keys(costs)) {
			cost := costs[name]
			t.Logf("%d bytes: %s: %d, and on the smallest %d", size, name, cost, tiny[name])
			if cost > 3*tiny[name] || 2*cost > 3*first[name] || strings.HasPrefix(name, "bytes") && cost > 200<<10 {
				t.Errorf("%d bytes: %s is too high", size, name)
			}
		}
		if costs["fuel to begin"] > 500_000 { // a quarter of a millisecond
			t.Errorf("%d bytes: beginning is too costly", size)
		}
	}
}

// A map or a list that is loaded full to its capacity must still take more without being copied.
func TestLoadLeavesRoom(t *testing.T) {
	desk := buildDesk(t)
	for _, n := range []int{3328, 3329, 4095, 4096} {
		loaded := desk.ask(opLoad, fmt.Sprintf(`{"orders":{%s},"ledger":[%s]}`, repeat(n, `"O%d":{}`), repeat(n, `{"amount":%d}`)))
		loaded.State = loaded.State.AsBase()
		in := loaded.ask(opBegin, `{"orders":{"N":{"status":"pending"}}}`).call("cancel_order", `{"order_id":"N"}`)
		if own := in.State.Own(); own > 20<<10 {
			t.Errorf("with %d records, adding one changed %d bytes", n, own)
		}
	}
}

// Each request runs under a limit on memory, so passing the figure is a trap.
func TestWholeStatesCostLittleForEachByte(t *testing.T) {
	deskSource := read(t, "examples/desk/main.go")
	types, _, _ := strings.Cut(deskSource[strings.Index(deskSource, "type database"):], "var db")
	fullChecker := `package main
		import "github.com/orrery/orrery/guest"
		func init() { guest.Checker(func(guest.Episode[database, any]) guest.Verdict { return guest.Verdict{} }) }
		func main() {}
		` + types
	for _, size := range deskSizes()[1:] {
		state := string(deskdata.State(size))
		within := func(source string, bytesForEach float64) instance {
			limits := sandbox.Limits{Fuel: wideLimits.Fuel, Output: wideLimits.Output, Memory: int64(bytesForEach*float64(size)) &^ 0xffff}
			return buildWithin(t, source, compiler.Builtin, limits)
		}
		loaded := within(deskSource, 3.25).ask(opLoad, state)
		both := `{"first":` + state + `,"final":` + state + `}`
		for _, c := range []struct {
			name string
			in   instance
			most int64
		}{
			{"load", loaded, 120},
			{"state", loaded.ask(opBegin, "{}").ask(opState, "{}"), 65},
			{"a check that skips both states", within(read(t, "examples/desk/checker/main.go"), 2.5).ask(opCheck, both), 90},
			{"a check that decodes both", within(fullChecker, 6.25).ask(opCheck, both), 210},
		} {
			t.Logf("%d bytes: %s takes %d fuel for each", size, c.name, c.in.Fuel/int64(size))
			if c.in.Fuel > c.most*int64(size) {
				t.Errorf("that is over %d", c.most)
			}
		}
	}
}
