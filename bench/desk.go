package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/deskdata"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

var deskHeadings = row{"On the support desk", "A tiny database", "3 MB", "30 MB", "3 MB to tiny", "30 MB to 3 MB"}

const (
	deskSource = "guest/examples/desk/main.go"
	// deskCopies repeats the tasks under other ids, so that no start finds its task remembered.
	deskCopies = 40
	deskRounds = 9
)

// A desk is the example with a database of one size, and its base loaded.
type desk struct {
	env   *episode.Environment
	tasks []taskset.Task
	load  float64
}

func newDesk(ctx context.Context, wasm []byte, size int) (*desk, error) {
	tasks, err := taskset.Parse("desk", deskdata.Tasks(), jsontext.Sorted)
	if err != nil {
		return nil, err
	}
	d := &desk{tasks: slices.Repeat(tasks, deskCopies)}
	for i := range d.tasks {
		d.tasks[i].ID = strconv.Itoa(i)
	}
	b := &bundle.Bundle{Contents: bundle.Contents{Manifest: bundle.Manifest{Layered: true}, Wasm: wasm, Task: deskdata.State(size)}}
	if b.Tasks, err = taskset.Encode(d.tasks); err != nil {
		return nil, err
	}
	if d.env, err = episode.Load(ctx, b, episode.Options{Limits: trace.Limits{Limits: sandbox.Limits{Memory: 512 << 20}}}); err != nil {
		return nil, err
	}
	began := time.Now()
	_, err = d.env.Start(ctx, episode.Setup{})
	d.load = time.Since(began).Seconds()
	return d, err
}

func (d *desk) startAll(ctx context.Context) (all []*episode.Episode, err error) {
	all = make([]*episode.Episode, len(d.tasks))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = d.env.Start(ctx, episode.Setup{TaskID: d.tasks[i].ID})
	}
	return all, err
}

// solveAll makes the solutions' calls in rounds, so that each call follows one of another episode.
func (d *desk) solveAll(ctx context.Context) (all []*episode.Episode, perCall float64, err error) {
	if all, err = d.startAll(ctx); err != nil {
		return nil, 0, err
	}
	began, calls := time.Now(), 0
	for n, more := 0, true; more; n++ {
		more = false
		for i, t := range d.tasks {
			if more = more || n < len(t.Solution); n >= len(t.Solution) || t.Solution[n].Say != nil {
				continue
			}
			step, err := all[i].Call(ctx, t.Solution[n].Tool, t.Solution[n].Arguments)
			if calls++; err != nil || step.Error != "" {
				return nil, 0, cmp.Or(err, errors.New(step.Error))
			}
		}
	}
	return all, time.Since(began).Seconds() / float64(calls), nil
}

func (d *desk) start(ctx context.Context) (float64, error) {
	began := time.Now()
	all, err := d.startAll(ctx)
	return time.Since(began).Seconds() / float64(len(all)), err
}

func (d *desk) call(ctx context.Context) (float64, error) {
	_, perCall, err := d.solveAll(ctx)
	return perCall, err
}

func heapInUse() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

func (d *desk) live(ctx context.Context) (float64, error) {
	before := heapInUse()
	all, _, err := d.solveAll(ctx)
	held := heapInUse() - before
	runtime.KeepAlive(all)
	return held / float64(len(d.tasks)), err
}

// ended plays a solution to its reward, and returns its trace and the time that ending it took.
func (d *desk) ended(ctx context.Context) (*trace.Trace, float64, error) {
	ep, err := d.env.Start(ctx, episode.Setup{})
	if err == nil {
		err = ep.Script(ctx, mechanisms.Oracle, 0)
	}
	if err != nil {
		return nil, 0, err
	}
	began := time.Now()
	t, err := ep.Trace(ctx)
	if err == nil && *t.Reward != 1 {
		err = fmt.Errorf("the solution earned %v: %s", *t.Reward, t.Fault)
	}
	return t, time.Since(began).Seconds(), err
}

func (d *desk) check(ctx context.Context) (float64, error) {
	_, took, err := d.ended(ctx)
	return took, err
}

func (d *desk) traceBeyondSteps(ctx context.Context) (float64, error) {
	t, _, err := d.ended(ctx)
	if err != nil {
		return 0, err
	}
	t.Steps = nil
	line, err := jsontext.Line(t)
	return float64(len(line)), err
}

// onDesk measures what should not grow with a task set's base state, and the two things that do.
func (r *run) onDesk(ctx context.Context) (rows []row, err error) {
	source, err := os.ReadFile(deskSource)
	if err != nil {
		return nil, err
	}
	wasm, err := compiler.CompileLayered(ctx, deskSource, source, compiler.Builtin)
	if err != nil {
		return nil, err
	}
	desks := make([]*desk, 3)
	for i, size := range []int{0, 3_000_000, 30_000_000} {
		if desks[i], err = newDesk(ctx, wasm, size); err != nil {
			return nil, err
		}
	}
	for _, m := range []struct {
		name   string
		unit   unit
		sample func(*desk, context.Context) (float64, error)
	}{
		{"a start", seconds, (*desk).start}, {"a call", seconds, (*desk).call}, {"a live episode", memory, (*desk).live},
		{"a trace, less its steps", memory, (*desk).traceBeyondSteps}, {"checking an episode", seconds, (*desk).check},
		{"loading the base, once", seconds, func(d *desk, _ context.Context) (float64, error) { return d.load, nil }},
	} {
		var samplers []sampler
		for _, d := range desks {
			samplers = append(samplers, func() (float64, error) { return m.sample(d, ctx) })
		}
		x, err := inTurn(deskRounds, samplers...)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{m.name, m.unit.median(x[0]), m.unit.median(x[1]), m.unit.median(x[2]), times.median(x[1].over(x[0])), times.median(x[2].over(x[1]))})
	}
	return rows, nil
}
