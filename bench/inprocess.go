package main

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/runtime/episode"
)

// inProcess measures calls, starts, forks and memory on one core.
func (r *run) inProcess(ctx context.Context) (rows []row, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	half, err := r.halfway(ctx, 0)
	if err != nil {
		return nil, err
	}
	peers, err := startMeasurer(command(ctx, r.python, "bench/peers/measure.py", r.playsPath()))
	if err != nil {
		return nil, err
	}
	defer peers.stop()
	type peer struct{ name, question string }
	held := []peer{{"CPython", "cpython memory"}, {"Monty, in its worker", "monty memory"}, {"Monty, parked as a dump", "monty dump"}}
	for _, m := range []struct {
		name string
		unit
		rounds int
		ours   sampler
		peers  []peer
	}{
		{
			"a call of the benchmark's guest", seconds, 15, func() (float64, error) { return r.callSeconds(ctx) },
			[]peer{{"CPython, no sandbox, `json`", "cpython call"}, {"CPython, no sandbox, `orjson`", "orjson call"}, {"Monty", "monty call"}},
		},
		{
			"start a solved task", seconds, 9, each(2000, func(i int) (*episode.Episode, error) { return r.start(ctx, i) }),
			[]peer{{"Monty", "monty start"}, {"a Python subprocess", "subprocess start"}},
		},
		{
			"start a recent task again", seconds, 9, each(100_000, func(int) (*episode.Episode, error) { return r.start(ctx, 0) }),
			[]peer{{"Monty, from a dump", "monty restart"}},
		},
		{
			"fork", seconds, 9, each(100_000, func(int) (*episode.Episode, error) { return half.Fork(), nil }),
			[]peer{{"pickle", "pickle fork"}, {"Monty", "monty fork"}},
		},
		{"a live episode that is shed", memory, 3, func() (float64, error) { return r.liveBytes(ctx, 2000, (*episode.Episode).Shed) }, held},
		{"a live episode with its results", memory, 3, func() (float64, error) { return r.liveBytes(ctx, 2000, func(*episode.Episode) {}) }, held[:1]},
	} {
		samplers := []sampler{m.ours}
		for _, p := range m.peers {
			samplers = append(samplers, peers.sampler(p.question))
		}
		x, err := inTurn(m.rounds, samplers...)
		if err != nil {
			return nil, err
		}
		for i, p := range m.peers {
			rows = append(rows, m.lead(m.name, x[0], p.name, x[i+1]))
		}
	}
	return rows, nil
}

func (r *run) callSeconds(ctx context.Context) (float64, error) {
	var calls int
	var spent time.Duration
	for range 10 {
		n, d, err := r.playAll(ctx)
		if err != nil {
			return 0, err
		}
		calls, spent = calls+n, spent+d
	}
	return spent.Seconds() / float64(calls), nil
}

// each samples the mean time that it takes to make an episode.
func each(n int, begin func(i int) (*episode.Episode, error)) sampler {
	return func() (float64, error) {
		began := time.Now()
		for i := range n {
			if _, err := begin(i); err != nil {
				return 0, err
			}
		}
		return time.Since(began).Seconds() / float64(n), nil
	}
}

// twoCores compares whole episodes on two cores and on one. Work that shares
// nothing and allocates nothing shows what the machine's second core is worth.
func (r *run) twoCores(ctx context.Context) ([]row, error) {
	play := func() (int, error) {
		calls, _, err := r.playAll(ctx)
		return calls, err
	}
	check := func() (int, error) {
		for _, p := range r.plays {
			if !json.Valid(p.Trace.Steps[0].Result) {
				return 0, errors.New("a result is not JSON")
			}
		}
		return len(r.plays), nil
	}
	rates, err := inTurn(9, onCores(2, play), onCores(1, play), onCores(2, check), onCores(1, check))
	if err != nil {
		return nil, err
	}
	return []row{
		perSecond.lead("calls on two cores", rates[0], "the same on one", rates[1]),
		perSecond.lead("control: `json.Valid` on two cores", rates[2], "the same on one", rates[3]),
	}, nil
}

// onCores samples how much work is done in a second.
func onCores(cores int, work func() (done int, err error)) sampler {
	return func() (float64, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var total atomic.Int64
		var group errgroup.Group
		began := time.Now()
		for range cores {
			group.Go(func() error {
				for time.Since(began) < time.Second/2 {
					done, err := work()
					if err != nil {
						return err
					}
					total.Add(int64(done))
				}
				return nil
			})
		}
		err := group.Wait()
		return float64(total.Load()) / time.Since(began).Seconds(), err
	}
}
