package main

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

const releaseName = "release 92f8b7e"

// besideRelease has one worker's source, built in this tree and in the release's, play the same guests.
func (r *run) besideRelease(ctx context.Context) (rows []row, err error) {
	var workers [2]*measurer
	for i, program := range []string{r.worker, filepath.Join(r.release, "bin/worker")} {
		if workers[i], err = startMeasurer(command(ctx, program)); err != nil {
			return nil, err
		}
		defer workers[i].stop()
		// It has built its guests once it answers.
		if _, err := workers[i].sampler("call")(); err != nil {
			return nil, err
		}
	}
	for _, m := range []struct{ name, question string }{
		{"a call of a model-written guest", "written-call"},
		{"a call of the benchmark's guest", "call"},
		{"start a fresh task, with drawing and solving", "fresh-start"},
	} {
		x, err := inTurn(9, workers[0].sampler(m.question), workers[1].sampler(m.question))
		if err != nil {
			return nil, err
		}
		rows = append(rows, seconds.lead(m.name, x[0], releaseName, x[1]))
	}
	return rows, nil
}

// firstBuild times what a newcomer runs first, with modules downloaded but nothing compiled.
func (r *run) firstBuild(ctx context.Context) ([]row, error) {
	cache := filepath.Join(r.dir, "go-build")
	in := func(tree, target string) sampler {
		return func() (float64, error) {
			if target == "demo" {
				if err := os.RemoveAll(cache); err != nil {
					return 0, err
				}
			}
			cmd := command(ctx, "make", "--directory", tree, target)
			// An empty GOFLAGS would let the user's own through.
			cmd.Env = append(cmd.Env, "GOCACHE="+cache, "GOFLAGS=-buildvcs=false", "MAKEFLAGS=")
			began := time.Now()
			err := cmd.Run()
			return time.Since(began).Seconds(), err
		}
	}
	x, err := inTurn(r.rounds, in(".", "demo"), in(".", "build"), in(r.release, "demo"), in(r.release, "build"))
	if err != nil {
		return nil, err
	}
	return []row{
		seconds.lead("first `make demo`", x[0], releaseName, x[2]),
		seconds.lead("`make build` after it", x[1], releaseName, x[3]),
	}, nil
}
