package episode

import (
	"context"
	"errors"
	"fmt"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// An Episode is one play of one task. It holds only memory, so there is nothing to
// close. One goroutine may use it at a time.
type Episode struct {
	env     *Environment
	opening *opening
	seed    *uint64
	state   sandbox.State
	// play is nil for a plain tool bundle.
	play     *mechanisms.Play
	last     *recorded
	calls    int
	size     int
	faults   int
	chain    link
	practice bool
	end      trace.End
	// broken is a failure of the host that left the guest behind its referee.
	broken error
}

// recorded is a list from the newest step back, so that forks share their past.
type recorded struct {
	step   trace.Step
	before *recorded
}

// Instruction returns what the agent is told first.
func (ep *Episode) Instruction() string { return ep.opening.instruction }

// Tools returns the tools that the agent may call.
func (ep *Episode) Tools() []Tool { return ep.env.Tools(ep.opening.view) }

// View returns the episode's view.
func (ep *Episode) View() mechanisms.View { return ep.opening.view }

// Task returns the task, with its hidden values, or nil for a plain tool bundle.
func (ep *Episode) Task() *mechanisms.Task { return ep.opening.task }

// Done reports whether the episode has ended.
func (ep *Episode) Done() bool { return ep.end != "" }

// Calls returns the number of steps so far.
func (ep *Episode) Calls() int { return ep.calls }

// Steps returns the steps so far.
func (ep *Episode) Steps() []trace.Step {
	steps := make([]trace.Step, ep.calls)
	for i, at := ep.calls-1, ep.last; at != nil; i, at = i-1, at.before {
		steps[i] = at.step
	}
	return steps
}

// Fork returns an independent copy.
func (ep *Episode) Fork() *Episode {
	fork := *ep
	if ep.play != nil {
		fork.play = ep.play.Fork()
	}
	return &fork
}

// Practice returns a fork whose unrevealed values are drawn afresh from the seed.
// It has the real dynamics, discloses nothing, and ends with a utility but no reward.
func (ep *Episode) Practice(seed uint64) (*Episode, error) {
	fork := ep.Fork()
	fork.practice, fork.seed = true, nil
	if ep.play == nil || ep.opening.view != mechanisms.Hidden {
		return fork, nil
	}
	o := *ep.opening
	task, err := ep.play.Redraw(seed)
	if err != nil {
		return nil, err
	}
	if err := o.storeTask(task); err != nil {
		return nil, err
	}
	fork.opening, fork.play = &o, o.task.Play(o.view)
	if err := follow(fork.play, ep.play.Moves()); err != nil {
		return nil, fmt.Errorf("bug in %s: after a redraw, %w", ep.env.family.Name, err)
	}
	return fork, nil
}

func follow(play *mechanisms.Play, moves []mechanisms.Move) error {
	for i, m := range moves {
		if _, err := play.Move(m); err != nil {
			return fmt.Errorf("move %d, %s, is illegal: %w", i+1, m, err)
		}
	}
	return nil
}

// Finish ends the episode, as quitting if it has not ended, and returns the
// outcome. It may be called again. After a failure of the host it returns that
// error and no reward.
func (ep *Episode) Finish(ctx context.Context) (trace.Outcome, error) {
	if ep.broken != nil {
		return trace.Outcome{}, ep.broken
	}
	if ep.end == "" {
		ep.end = trace.Quit
	}
	o := trace.Outcome{End: ep.end, Faults: ep.faults, Digest: ep.digest()}
	if ep.play == nil {
		// A guest need not report its state, and one that fails to has none to give.
		state, err := ep.State(ctx)
		if err != nil && !IsFault(err) {
			return trace.Outcome{}, err
		}
		o.State = state
		return o, nil
	}
	o.Utility = new(ep.play.Utility())
	if !ep.practice {
		o.Optimum, o.Default = new(ep.opening.task.Optimum()), new(ep.opening.task.Default())
		o.Score, o.Reward = new(ep.play.Score()), new(ep.play.Reward())
	}
	return o, nil
}

// State returns a plain tool bundle's present state as JSON, for your own scorer.
func (ep *Episode) State(ctx context.Context) ([]byte, error) {
	if ep.play != nil {
		return nil, errors.New("only a plain tool bundle reports its state")
	}
	return ep.env.guest.State(ctx, ep.state)
}

// Trace finishes the episode and returns its record, with no policy or ID filled in.
func (ep *Episode) Trace(ctx context.Context) (*trace.Trace, error) {
	outcome, err := ep.Finish(ctx)
	if err != nil {
		return nil, err
	}
	t := ep.record()
	t.Outcome = outcome
	return t, nil
}

// record returns the trace so far, with no figures.
func (ep *Episode) record() *trace.Trace {
	return &trace.Trace{
		Format: trace.Format, ABI: sandbox.ABI, FuelTable: sandbox.FuelTable,
		Bundle: ep.env.id, Family: ep.env.manifest.Family, FamilyVersion: ep.env.manifest.FamilyVersion,
		View: ep.opening.view, Seed: ep.seed, Practice: ep.practice, Limits: ep.env.limits,
		Task: ep.opening.stored, Steps: ep.Steps(),
		Outcome: trace.Outcome{End: ep.end, Faults: ep.faults},
	}
}
