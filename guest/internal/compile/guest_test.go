package compile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/orrery/orrery/sandbox"
)

// The tools of testdata/guests/churn.go.
const (
	churn = iota
	dump
	look
	batch
	waste
)

type episode struct {
	t      testing.TB
	module *sandbox.Module
	state  sandbox.State
	fuel   int64
}

func begin(t testing.TB, limits sandbox.Limits) episode {
	module := load(t, build(t, read(t, "testdata/guests/churn.go")), limits)
	result, err := module.Init(t.Context())
	if err != nil || result.Trap != "" {
		t.Fatal(err, result.Trap, result.Detail)
	}
	return episode{t: t, module: module, state: result.State}
}

func (e *episode) call(tool uint32, arguments string) string {
	const opCall = 2
	result, err := e.module.Call(e.t.Context(), e.state, sandbox.Request{Op: opCall, Tool: tool, Input: []byte(arguments)})
	if err != nil || result.Trap != "" || result.Status != 0 {
		e.t.Fatal(err, result.Trap, result.Detail, string(result.Output))
	}
	e.state, e.fuel = result.State, e.fuel+result.Fuel
	return string(result.Output)
}

// No collection happens within a call, so one long call is the oracle for many short ones.
func TestCollectionKeepsStateAndBoundsTheImage(t *testing.T) {
	const calls = 10_000
	first := begin(t, programLimits)
	many, one := first, first
	largest := 0
	for n := range calls {
		many.call(churn, fmt.Sprintf(`{"n":%d}`, n))
		largest = max(largest, many.state.Size())
	}
	one.call(batch, fmt.Sprintf(`{"n":%d}`, calls))
	if got, want := many.call(dump, "{}"), one.call(dump, "{}"); got != want {
		t.Errorf("after collections the state is\n%s\nwant\n%s", got, want)
	}
	many.call(waste, "{}")
	live := many.state.Size()
	t.Logf("the image is %d bytes at first and at most %d; %d are live", first.state.Size(), largest, live)
	if largest > 2*live {
		t.Errorf("the image reached %d bytes, more than twice the %d that are live", largest, live)
	}
}

// While the heap is small, these calls' garbage is collected without the older heap.
func TestCollectionOfOneCallsGarbage(t *testing.T) {
	const calls = 48
	first := begin(t, programLimits)
	many, one := first, first
	for n := range calls {
		before := many.state.Size()
		many.call(churn, fmt.Sprintf(`{"n":%d}`, n))
		// Calls 6 to 15 of each 16 make 3 KiB of garbage, and keep little.
		if grown := many.state.Size() - before; n%16 > 5 && grown > 1024 {
			t.Errorf("call %d added %d bytes to the image", n, grown)
		}
	}
	one.call(batch, fmt.Sprintf(`{"n":%d}`, calls))
	if got, want := many.call(dump, "{}"), one.call(dump, "{}"); got != want {
		t.Errorf("after collections the state is\n%s\nwant\n%s", got, want)
	}
}

func BenchmarkCall(b *testing.B) {
	e := begin(b, sandbox.Limits{})
	e.call(batch, `{"n":40}`)
	var lines []string
	if err := json.Unmarshal([]byte(e.call(dump, "{}")), &lines); err != nil {
		b.Fatal(err)
	}
	code, _, _ := strings.Cut(lines[0], "[")
	arguments := fmt.Sprintf(`{"code":%q}`, code)
	e.fuel = 0
	for b.Loop() {
		e.call(look, arguments)
	}
	b.ReportMetric(float64(e.fuel)/float64(b.N), "fuel/op")
}
