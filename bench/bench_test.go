package main

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/sandbox"
)

var loaded = sync.OnceValues(func() (*workload, error) { return newWorkload(context.Background()) })

func TestAWrongResultStopsTheRun(t *testing.T) {
	w := testenv.Must(loaded())(t)
	testenv.Must(w.halfway(t.Context(), 0))(t)
	err := repeat(t.Context(), testenv.Must(w.start(t.Context(), 0))(t), w.steps(1))
	if err == nil || !strings.HasPrefix(err.Error(), "browse_shipments gave") {
		t.Errorf("another task's results gave %v", err)
	}
}

func TestModuleAndImageAreSmall(t *testing.T) {
	if module, image := sizes(t); module > 100<<10 || image > 24<<10 {
		t.Errorf("the module is %d bytes, and its image %d", module, image)
	}
}

// sizes returns the bytes of the module, and of its image after 1,000 calls.
func sizes(t testing.TB) (module, image int) {
	w := testenv.Must(loaded())(t)
	wasm := testenv.Must(bundle.Decode(w.file))(t).Wasm
	guest := testenv.Must(abi.Load(t.Context(), wasm, sandbox.Wazero, sandbox.Limits{}))(t)
	_, answer, err := guest.Start(t.Context(), testenv.Must(w.plays[0].task.Public(w.plays[0].Trace.View))(t))
	index := map[string]int{}
	for i, tool := range guest.Tools {
		index[tool.Name] = i
	}
	for i := 0; err == nil && answer.Result != nil && i < 1000; i++ {
		step := browsing[i%len(browsing)]
		answer, err = guest.Call(t.Context(), answer.State, index[step.Tool], step.Arguments, nil)
	}
	if err != nil || answer.Result == nil {
		t.Fatal(err, answer.Error, answer.Fault)
	}
	return len(wasm), answer.State.Size()
}

func BenchmarkCall(b *testing.B) {
	w := testenv.Must(loaded())(b)
	var fuel int64
	b.ReportAllocs()
	b.ResetTimer()
	for done, i := 0, 0; done < b.N; i = (i + 1) % groups {
		steps := w.steps(i)[:min(len(w.steps(i)), b.N-done)]
		if err := repeat(b.Context(), testenv.Must(w.start(b.Context(), i))(b), steps); err != nil {
			b.Fatal(err)
		}
		for i := range steps {
			fuel += steps[i].Fuel
		}
		done += len(steps)
	}
	b.ReportMetric(float64(fuel)/float64(b.N), "fuel/op")
}

func BenchmarkStart(b *testing.B) {
	w := testenv.Must(loaded())(b)
	for name, stride := range map[string]int{"uncached": 1, "cached": 0} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i += stride {
				testenv.Must(w.start(b.Context(), i))(b)
			}
		})
	}
}

func BenchmarkFork(b *testing.B) {
	ep := testenv.Must(testenv.Must(loaded())(b).halfway(b.Context(), 0))(b)
	b.ReportAllocs()
	for b.Loop() {
		ep.Fork()
	}
}

func BenchmarkBytes(b *testing.B) {
	w := testenv.Must(loaded())(b)
	var live float64
	for b.Loop() {
		live = testenv.Must(w.liveBytes(b.Context(), 500))(b)
	}
	module, image := sizes(b)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(live, "B/episode")
	b.ReportMetric(float64(module), "B/module")
	b.ReportMetric(float64(image), "B/image")
}
