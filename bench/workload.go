package main

import (
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"time"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter"
)

// source is the first guest of `orrery generate --family knapsack`. It is stored
// so that its port, peers/shipments.py, stays true when the setter's words change.
//
//go:embed testdata/shipments.go
var source []byte

const (
	// tasks is more than an environment remembers, so taking them in turn never finds a start cached.
	tasks = 32
	// groups is how many tasks a server's clients play at once. It remembers that many.
	groups = 8
)

// A workload is what every contender plays: the online policy's calls on each task.
type workload struct {
	file  []byte
	env   *episode.Environment
	plays []play
}

// A play is one episode as Orrery recorded it, which the peers must reproduce.
type play struct {
	task        *mechanisms.Task
	Instruction string       `json:"instruction"`
	Trace       *trace.Trace `json:"trace"`
}

func newWorkload(ctx context.Context) (*workload, error) {
	// A fixed version keeps the figures of different releases comparable.
	family, err := catalogue.Find("knapsack", 1)
	if err != nil {
		return nil, err
	}
	pinned, err := family.Task(0, nil, nil)
	if err != nil {
		return nil, err
	}
	w := new(workload)
	if w.file, err = setter.Build(ctx, setter.BuildOptions{Source: source, Filename: "shipments.go", Task: pinned}); err != nil {
		return nil, err
	}
	b, err := bundle.Decode(w.file)
	if err != nil {
		return nil, err
	}
	if w.env, err = episode.Load(ctx, b, episode.Options{}); err != nil {
		return nil, err
	}
	for seed := range uint64(tasks) {
		ep, err := w.env.Start(ctx, episode.Setup{Seed: &seed})
		if err != nil {
			return nil, err
		}
		p := play{task: ep.Task(), Instruction: ep.Instruction()}
		if p.Trace, err = rollout.Scripted(mechanisms.Online).Play(ctx, ep, seed); err != nil {
			return nil, err
		}
		w.plays = append(w.plays, p)
	}
	return w, nil
}

func (w *workload) steps(i int) []trace.Step { return w.plays[i%tasks].Trace.Steps }

func (w *workload) start(ctx context.Context, i int) (*episode.Episode, error) {
	return w.env.Start(ctx, episode.Setup{Task: w.plays[i%tasks].task})
}

// halfway returns an episode that has made the first half of a play's calls.
func (w *workload) halfway(ctx context.Context, i int) (*episode.Episode, error) {
	ep, err := w.start(ctx, i)
	if err != nil {
		return nil, err
	}
	steps := w.steps(i)
	return ep, repeat(ctx, ep, steps[:len(steps)/2])
}

// repeat makes recorded calls again, and checks their results.
func repeat(ctx context.Context, ep *episode.Episode, steps []trace.Step) error {
	for i := range steps {
		want := &steps[i]
		got, err := ep.Call(ctx, want.Tool, want.Arguments)
		if err != nil {
			return err
		}
		if string(got.Result) != string(want.Result) {
			return fmt.Errorf("%s gave %s%s, not %s", want.Tool, got.Result, got.Error, want.Result)
		}
	}
	return nil
}

// playAll plays every task. It returns the number of calls, and the time in them.
func (w *workload) playAll(ctx context.Context) (calls int, spent time.Duration, err error) {
	for i := range tasks {
		ep, err := w.start(ctx, i)
		if err != nil {
			return 0, 0, err
		}
		began := time.Now()
		if err := repeat(ctx, ep, w.steps(i)); err != nil {
			return 0, 0, err
		}
		calls, spent = calls+len(w.steps(i)), spent+time.Since(began)
	}
	return calls, spent, nil
}

// liveBytes returns the heap that each of n episodes holds halfway through its play, once it has been prepared.
func (w *workload) liveBytes(ctx context.Context, n int, prepare func(*episode.Episode)) (float64, error) {
	return heldByEach(n, func(i int) (*episode.Episode, error) {
		ep, err := w.halfway(ctx, i)
		if err == nil {
			prepare(ep)
		}
		return ep, err
	})
}

// heldByEach makes n values, and returns the heap that goes when they do, divided by n.
func heldByEach[T any](n int, create func(i int) (T, error)) (_ float64, err error) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools are emptied in two steps
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	live := make([]T, n)
	for i := range live {
		if live[i], err = create(i); err != nil {
			return 0, err
		}
	}
	with := heap()
	clear(live)
	held := with - heap()
	runtime.KeepAlive(live)
	return held / float64(n), nil
}

// browsing is calls that never end an episode.
var browsing = []trace.Step{
	{Tool: "show_shipment", Arguments: []byte(`{"shipment_id":"SHP-104"}`)},
	{Tool: "check_progress", Arguments: []byte(`{}`)},
	{Tool: "show_dealer", Arguments: []byte(`{"dealer_id":"DLR-12"}`)},
	{Tool: "recent_activity", Arguments: []byte(`{}`)},
}
