package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
)

var growthHeadings = row{"What grows", "From, to", "Time", "Its growth", "The growth's spread", "Peak memory", "The larger's spread"}

// A cost is what one process took.
type cost struct{ seconds, bytes float64 }

// grow measures at a tenth of a size and at the whole, in turn.
func grow(what string, size, rounds int, measure func(n int) (cost, error)) ([]row, error) {
	var peaks [2]samples
	at := func(i, n int) sampler {
		return func() (float64, error) {
			c, err := measure(n)
			peaks[i] = append(peaks[i], c.bytes)
			return c.seconds, err
		}
	}
	x, err := inTurn(rounds, at(0, size/10), at(1, size))
	if err != nil {
		return nil, err
	}
	growth := x[1].over(x[0])
	return []row{{
		what, fmt.Sprintf("%d, %d", size/10, size),
		seconds.median(x[0]) + ", " + seconds.median(x[1]), times.median(growth), times.spread(growth),
		memory.median(peaks[0]) + ", " + memory.median(peaks[1]), memory.spread(peaks[1]),
	}}, nil
}

// served does n jobs against a fresh server, a few at a time, each with a socket for its batches.
func (r *run) served(ctx context.Context, bundles string, n int, job func(to *server, calls *socket, i int) error, flags ...string) (cost, error) {
	const clients = 4
	to, err := startServer(ctx, append(serveCommand(r.orrery, bundles), flags...))
	if err != nil {
		return cost{}, err
	}
	defer to.kill()
	var group errgroup.Group
	began := time.Now()
	for first := range clients {
		group.Go(func() error {
			calls, err := dial(ctx, to.URL+"/v1/calls")
			if err != nil {
				return err
			}
			defer calls.close()
			for i := first; err == nil && i < n; i += clients {
				err = job(to, calls, i)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return cost{}, err
	}
	peak, err := peakBytes(to.cmd)
	return cost{time.Since(began).Seconds(), peak}, err
}

func (r *run) manyEpisodes(ctx context.Context) ([]row, error) {
	return grow("live episodes", 100_000, r.rounds, func(n int) (cost, error) { return r.leaveOpen(ctx, n) })
}

// aMillion raises the server's limits, which count more for an episode than it takes.
func (r *run) aMillion(ctx context.Context) ([]row, error) {
	return grow("live episodes", 1_000_000, r.rounds, func(n int) (cost, error) {
		return r.leaveOpen(ctx, n, "--max-episodes", "1000000", "--max-memory", "32GiB", "--idle", "1h")
	})
}

// leaveOpen leaves each episode halfway through its play.
func (r *run) leaveOpen(ctx context.Context, n int, flags ...string) (cost, error) {
	return r.served(ctx, r.bundlePath(), n/batchSize, func(to *server, calls *socket, i int) error {
		steps := r.steps(i)
		return to.playGroup(ctx, calls, i%tasks, batchSize, steps[:len(steps)/2])
	}, flags...)
}

// manyBundles starts three episodes of each bundle, in a random order, and reads its first list.
func (r *run) manyBundles(ctx context.Context) ([]row, error) {
	if r.suite == "" {
		return nil, errors.New("it needs -suite")
	}
	files, err := bundle.List(r.suite)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	shuffle := func(list []bundle.File) {
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	shuffle(files)
	return grow("bundles served at random", len(files), r.rounds, func(n int) (cost, error) {
		// Each server begins with no code on disk.
		cache := filepath.Join(r.dir, "cache")
		defer os.RemoveAll(cache)
		if err := os.Setenv("ORRERY_CACHE", cache); err != nil {
			return cost{}, err
		}
		order := slices.Repeat(files[:n], 3)
		shuffle(order)
		return r.served(ctx, r.suite, len(order), func(to *server, calls *socket, i int) error {
			reply, err := request(ctx, http.MethodPost, to.URL+"/v1/episodes", fmt.Appendf(nil, `{"bundle":%q}`, order[i].ID))
			if err != nil {
				return err
			}
			step := trace.Step{Tool: gjson.GetBytes(reply, "tools.0.name").Str, Arguments: []byte("{}")}
			return calls.batch([]string{gjson.GetBytes(reply, "episode").Str}, &step)
		})
	})
}

// longEpisodes plays a batch of episodes up to the default limit on calls.
func (r *run) longEpisodes(ctx context.Context) ([]row, error) {
	return grow("calls in each of 40 episodes", 10_000, r.rounds, func(n int) (cost, error) {
		return r.served(ctx, r.bundlePath(), 1, func(to *server, calls *socket, _ int) error {
			return to.playGroup(ctx, calls, 0, batchSize, slices.Repeat(browsing, n/len(browsing)))
		})
	})
}

func (r *run) longTraces(ctx context.Context) ([]row, error) {
	return grow("episodes in a replayed trace file", 10_000, r.rounds, func(n int) (c cost, err error) {
		path := filepath.Join(r.dir, "traces.jsonl")
		defer os.Remove(path)
		if err := command(ctx, r.orrery, "rollout", r.bundlePath(), "--policy", "online", "--tasks", strconv.Itoa(n), "--out", path).Run(); err != nil {
			return c, err
		}
		replay := command(ctx, r.orrery, "replay", path, "--bundles", r.bundlePath())
		began := time.Now()
		if err := replay.Start(); err != nil {
			return c, err
		}
		// The figure goes with the process, so the last reading has to serve.
		for peak, err := peakBytes(replay); err == nil; peak, err = peakBytes(replay) {
			c.bytes = peak
			time.Sleep(10 * time.Millisecond)
		}
		err = replay.Wait()
		c.seconds = time.Since(began).Seconds()
		return c, err
	})
}
