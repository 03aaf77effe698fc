package main

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// A bfclSet is one of the bundles that `orrery import bfcl` makes, with its solutions played.
type bfclSet struct {
	bundle *bundle.Bundle
	env    *episode.Environment
	plays  []bfclPlay
}

// A bfclPlay is a task and the calls of its solution. The peer reads it too.
type bfclPlay struct {
	Task  taskset.Task `json:"task"`
	Calls []trace.Step `json:"calls"`
}

type bfclSets []bfclSet

func (r *run) openSets(ctx context.Context) (bfclSets, error) {
	found, err := bundle.List(filepath.Join(r.bfcl, "envs"))
	sets := make(bfclSets, len(found))
	for i := 0; err == nil && i < len(sets); i++ {
		sets[i], err = openSet(ctx, found[i].Path)
	}
	return sets, err
}

func openSet(ctx context.Context, path string) (s bfclSet, err error) {
	if s.bundle, err = bundle.Open(path); err != nil {
		return s, err
	}
	if s.env, err = episode.Load(ctx, s.bundle, episode.Options{}); err != nil {
		return s, err
	}
	tasks, err := taskset.Parse(path, s.bundle.Tasks, jsontext.Faithful)
	if err != nil {
		return s, err
	}
	for _, task := range tasks {
		ep, err := s.env.Start(ctx, episode.Setup{TaskID: task.ID})
		if err == nil {
			err = ep.Script(ctx, mechanisms.Oracle, 0)
		}
		if err != nil {
			return s, err
		}
		play, steps := bfclPlay{Task: task}, ep.Steps()
		for i, step := range task.Solution {
			if step.Say == nil {
				play.Calls = append(play.Calls, trace.Step{Tool: step.Tool, Arguments: step.Arguments, Result: steps[i].Result})
			}
		}
		s.plays = append(s.plays, play)
	}
	return s, nil
}

// A pending call is one to make of an episode.
type pending struct {
	ep   *episode.Episode
	call []trace.Step
}

// begin starts every task, and lists the calls: episode by episode, or if mixed a call of each in turn.
func (s bfclSet) begin(ctx context.Context, env *episode.Environment, mixed bool) ([]pending, error) {
	var rounds [][]pending
	for _, play := range s.plays {
		ep, err := env.Start(ctx, episode.Setup{TaskID: play.Task.ID})
		if err != nil {
			return nil, err
		}
		for i := range play.Calls {
			round := 0
			if mixed {
				round = i
			}
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], pending{ep, play.Calls[i : i+1]})
		}
	}
	return slices.Concat(rounds...), nil
}

func makeAll(ctx context.Context, calls []pending) (err error) {
	for i := 0; err == nil && i < len(calls); i++ {
		err = repeat(ctx, calls[i].ep, calls[i].call)
	}
	return err
}

// callSeconds returns the mean processor time of a call.
func (sets bfclSets) callSeconds(ctx context.Context, mixed bool) (float64, error) {
	var spent, made float64
	for _, s := range sets {
		calls, err := s.begin(ctx, s.env, mixed)
		began := processorSeconds()
		if err == nil {
			err = makeAll(ctx, calls)
		}
		if err != nil {
			return 0, err
		}
		spent, made = spent+processorSeconds()-began, made+float64(len(calls))
	}
	return spent / made, nil
}

// liveBytes returns the mean heap of an episode with all its calls made. A twin remembers no task, so each start counts.
func (sets bfclSets) liveBytes(ctx context.Context) (float64, error) {
	var held, episodes float64
	for _, s := range sets {
		env, err := s.env.Twin(ctx, s.bundle, sandbox.Wazero)
		if err != nil {
			return 0, err
		}
		before := heapInUse()
		calls, err := s.begin(ctx, env, false)
		if err == nil {
			err = makeAll(ctx, calls)
		}
		if err != nil {
			return 0, err
		}
		held, episodes = held+heapInUse()-before, episodes+float64(len(s.plays))
		runtime.KeepAlive(calls)
	}
	return held / episodes, nil
}
