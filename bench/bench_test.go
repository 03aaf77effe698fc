package main

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/collector"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/sandbox"
)

func TestMain(m *testing.M) {
	collector.Pace()
	m.Run()
}

var loaded = sync.OnceValues(func() (*workload, error) { return newWorkload(context.Background()) })

func TestAWrongResultStopsTheRun(t *testing.T) {
	w := testenv.Must(loaded())(t)
	testenv.Must(w.halfway(t.Context(), 0))(t)
	err := repeat(t.Context(), testenv.Must(w.start(t.Context(), 0))(t), w.steps(1))
	if err == nil || !strings.HasPrefix(err.Error(), "browse_shipments gave") {
		t.Errorf("another task's results gave %v", err)
	}
}

func TestALeadIsTakenRoundByRound(t *testing.T) {
	ours, theirs := samples{1, 10, 2, 4}, samples{3, 20, 8, 10}
	if got, want := seconds.lead("m", ours, "p", theirs), (row{"m", "3 s", "p", "9 s", "2.75×", "2× to 4×"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := perSecond.lead("m", theirs[:1], "p", ours[:1])[4:]; !slices.Equal(got, row{"3×", "one round"}) {
		t.Errorf("got %q", got)
	}
}

func TestModuleAndImageAreSmall(t *testing.T) {
	if module, image := len(wasm(t)), afterAThousandCalls(t).Size(); module > 100<<10 || image > 24<<10 {
		t.Errorf("the module is %d bytes, and its image %d", module, image)
	}
}

func wasm(t testing.TB) []byte {
	return testenv.Must(bundle.Decode(testenv.Must(loaded())(t).file))(t).Wasm
}

func afterAThousandCalls(t testing.TB) sandbox.State {
	first := testenv.Must(loaded())(t).plays[0]
	guest := testenv.Must(abi.Load(t.Context(), abi.Wasm(wasm(t)), abi.Host{}))(t)
	_, answer, err := guest.Start(t.Context(), testenv.Must(first.task.Public(first.Trace.View))(t), sandbox.Budget{})
	for i := 0; err == nil && answer.Result != nil && i < 1000; i++ {
		step := browsing[i%len(browsing)]
		tool := slices.IndexFunc(guest.Tools, func(t abi.Tool) bool { return t.Name == step.Tool })
		answer, err = guest.Call(t.Context(), answer.State, tool, step.Arguments, nil)
	}
	if err != nil || answer.Result == nil {
		t.Fatal(err, answer.Error, answer.Fault)
	}
	return answer.State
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
	for b.Loop() {
		b.ReportMetric(testenv.Must(w.liveBytes(b.Context(), 500, (*episode.Episode).Shed))(b), "B/episode")
		b.ReportMetric(float64(len(wasm(b))), "B/module")
		b.ReportMetric(float64(afterAThousandCalls(b).Size()), "B/image")
		own := testenv.Must(heldByEach(50, func(int) (sandbox.State, error) { return afterAThousandCalls(b), nil }))(b)
		b.ReportMetric(own, "B/unshared")
	}
	b.ReportMetric(0, "ns/op")
}
