package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/runtime/episode"
)

// inProcess measures calls, starts, forks and memory on one core.
func (r *run) inProcess(ctx context.Context) ([]row, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	half, err := r.halfway(ctx, 0)
	if err != nil {
		return nil, err
	}
	ours, err := medians(15,
		func() (float64, error) { return r.callSeconds(ctx) },
		each(2000, func(i int) (*episode.Episode, error) { return r.start(ctx, i) }),
		each(100_000, func(int) (*episode.Episode, error) { return r.start(ctx, 0) }),
		each(100_000, func(int) (*episode.Episode, error) { return half.Fork(), nil }),
	)
	if err != nil {
		return nil, err
	}
	call, start, cachedStart, fork := ours[0], ours[1], ours[2], ours[3]
	live, err := r.liveBytes(ctx, 2000)
	if err != nil {
		return nil, err
	}

	output, err := command(ctx, r.python, "bench/peers/measure.py", r.playsPath()).Output()
	if err != nil {
		return nil, fmt.Errorf("the peers: %w", err)
	}
	var peer map[string]float64
	if err := json.Unmarshal(output, &peer); err != nil {
		return nil, err
	}
	return []row{
		seconds.compare("tool call", call, "CPython, no sandbox, `json`", peer["cpython call"], 2),
		seconds.compare("tool call", call, "CPython, no sandbox, `orjson`", peer["orjson call"], 2),
		seconds.compare("tool call", call, "Monty", peer["monty call"], 6),
		seconds.compare("start", start, "Monty", peer["monty start"], 3),
		seconds.compare("start", start, "a Python subprocess", peer["subprocess start"], 0),
		seconds.compare("start a recent task again", cachedStart, "Monty, from a dump", peer["monty restart"], 3),
		seconds.compare("fork", fork, "pickle", peer["pickle fork"], 0),
		seconds.compare("fork", fork, "Monty", peer["monty fork"], 20),
		memory.compare("a live episode", live, "CPython", peer["cpython memory"], 0),
		memory.compare("a live episode", live, "Monty, in its worker", peer["monty memory"], 4),
		memory.compare("a live episode", live, "Monty, parked as a dump", peer["monty dump"], 4),
	}, nil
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
func each(n int, begin func(i int) (*episode.Episode, error)) func() (float64, error) {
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
	rates, err := medians(9, onCores(2, play), onCores(1, play), onCores(2, check), onCores(1, check))
	if err != nil {
		return nil, err
	}
	return []row{
		perSecond.compare("calls on two cores", rates[0], "the same on one", rates[1], 1.8),
		perSecond.compare("control: `json.Valid` on two cores", rates[2], "the same on one", rates[3], 0),
	}, nil
}

// onCores samples how much work is done in a second.
func onCores(cores int, work func() (done int, err error)) func() (float64, error) {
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
