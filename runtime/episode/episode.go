package episode

import (
	"context"
	"errors"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// An Episode is one play of one task. It holds only memory, so there is nothing to
// close. One goroutine may use it at a time.
type Episode struct {
	env     *Environment
	opening *opening
	// seed drew or chose the task, if one did.
	seed *uint64
	// state is the guest's after the last call that was kept. It is immutable, so forks share it.
	state sandbox.State
	// scorer has seen every accepted move. Each fork has its own.
	scorer scorer
	// user plays the task's brief. It is nil until [Episode.SetUser], and no snapshot holds it.
	user User
	// steps has no results while the episode is shed.
	steps record
	// calls counts the steps, turns those that the user answered, and faults those in which the guest failed.
	calls, turns, faults int
	// size is the bytes that the steps' text adds to a trace, and asked those of it that a shed episode keeps.
	size, asked int
	// chain is the hash of the steps so far.
	chain link
	// practice marks a fork that ends with no reward.
	practice bool
	// end is empty while the episode is open, and cause says why it was cut off.
	end   trace.End
	cause string
	// ending is nil until the episode has been scored.
	ending *ending
	// broken is a failure of the host after which the episode can have no reward.
	broken error
}

// Instruction returns what the agent is told first.
func (ep *Episode) Instruction() string { return ep.opening.instruction }

// Tools returns the tools that the agent is shown now. A listed task may show more once the user has answered.
func (ep *Episode) Tools() []Tool {
	box := ep.opening.executor.toolbox()
	if ep.opening.offer == nil {
		return box.list()
	}
	shown := map[int]bool{box.index[trace.SayTool]: true}
	for _, o := range ep.opening.offer {
		if i, ok := box.index[o.Tool]; ok && o.After <= ep.turns {
			shown[i] = true
		}
	}
	return slices.DeleteFunc(box.list(), func(t Tool) bool { return !shown[box.index[t.Name]] })
}

// View returns the episode's view.
func (ep *Episode) View() mechanisms.View { return ep.opening.view }

// Task returns the family's task, with its hidden values, or nil if the bundle has no family.
func (ep *Episode) Task() *mechanisms.Task {
	task, _ := ep.scorer.refereed()
	return task
}

// TaskID returns the id of a listed task, or "".
func (ep *Episode) TaskID() string { return ep.opening.taskID }

// Size returns about how many bytes the episode holds beyond its bundle and its base state.
// What it shares with a fork counts for both.
func (ep *Episode) Size() int {
	steps := ep.size + ep.calls*stepOverhead
	if ep.isShed() {
		steps = ep.asked + ep.calls*callOverhead
	}
	return ep.state.Own() + len(ep.opening.stored) + steps
}

// Done reports whether the episode has ended.
func (ep *Episode) Done() bool { return ep.end != "" }

// Calls returns the number of steps so far.
func (ep *Episode) Calls() int { return ep.calls }

// Fork returns an independent copy.
func (ep *Episode) Fork() *Episode {
	fork := *ep
	fork.scorer = ep.scorer.fork()
	return &fork
}

// Practice returns a fork whose unrevealed values are drawn afresh from the seed.
// It has the real dynamics, discloses nothing, and ends with a utility but no reward.
func (ep *Episode) Practice(seed uint64) (*Episode, error) {
	fork := ep.Fork()
	if err := fork.Recall(context.Background()); err != nil {
		return nil, err
	}
	fork.practice, fork.seed, fork.ending = true, nil, nil
	if err := ep.scorer.redraw(fork, seed); err != nil {
		return nil, err
	}
	return fork, nil
}

// State returns the guest's present state as JSON. A family's guest has none to give.
func (ep *Episode) State(ctx context.Context) ([]byte, error) {
	if ep.Task() != nil {
		return nil, errors.New("only a bundle with no family reports its state")
	}
	return ep.env.guest.State(ctx, ep.state, ep.env.reportBudget())
}
