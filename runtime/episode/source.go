package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// A source is where a bundle's tasks come from: drawn from a family, listed in a task set,
// or given as a plain state. It joins each task to its executor and its scorer.
type source interface {
	// choose returns the opening of what a setup asks for, whose view is valid.
	choose(context.Context, Setup) (*opening, error)
	// recall returns the opening that a trace of this bundle records.
	recall(context.Context, *trace.Trace) (*opening, error)
	// shed returns as little of an opening as calls need, and reopen makes the whole from that.
	shed(*opening) *opening
	reopen(context.Context, *opening) (*opening, error)
	executor(mechanisms.View) executor
	solved(seed *uint64) (*mechanisms.Task, error)
	listed() []ListedTask
}

// keepsOpenings is the part of a source whose openings are too costly to make again.
type keepsOpenings struct{}

func (keepsOpenings) shed(o *opening) *opening                               { return o }
func (keepsOpenings) reopen(_ context.Context, o *opening) (*opening, error) { return o, nil }

// Setup chooses what an episode plays. The zero value is the bundle's pinned task, or the
// first that it lists, in the hidden view.
type Setup struct {
	// Seed draws a fresh task of the bundle's family, rules and size. In a task set it
	// chooses the task at that place, counting round and round from 0.
	Seed *uint64
	// Task is played instead, if it is set. It must have the bundle's family and rules.
	Task *mechanisms.Task
	// View is how a family's task is presented. Empty is the hidden view.
	View mechanisms.View
	// State is the JSON that a plain tool bundle starts from, if not its own.
	State json.RawMessage
	// TaskID names a listed task, and comes before Seed. Split keeps the choice to one split.
	TaskID, Split string
}

// A badSetup asks for what the bundle does not have.
type badSetup struct{ error }

func (b badSetup) Unwrap() error { return b.error }

func refuseSetup(format string, args ...any) error { return badSetup{fmt.Errorf(format, args...)} }

// IsBadSetup reports whether an episode did not start because of its [Setup].
func IsBadSetup(err error) bool {
	_, ok := errors.AsType[badSetup](err)
	return ok
}

// An opening is what all episodes of one task and view begin with. It never changes.
type opening struct {
	view        mechanisms.View
	instruction string
	executor    executor
	// scorer has seen no move. Each episode has a fork of it.
	scorer scorer
	// state is the guest's after its start, and under is the base that it lies on, if any.
	state, under sandbox.State
	// chain is the digest's first link.
	chain link
	// user is the listed task's brief or script, if it has one.
	user *taskset.User
	// offer, unless it is nil, says which of the guest's tools are shown.
	offer []taskset.Offer

	// What a trace says of the task.
	stored       json.RawMessage
	canonical    func() []byte
	taskID, base string
}

func (o *opening) store(text []byte) {
	o.stored, o.canonical = text, sync.OnceValue(func() []byte { return jsontext.Canonical(text) })
}

// started takes what came of the guest's start.
func (o *opening) started(instruction string, a abi.Answer) {
	o.instruction, o.state, o.chain = instruction, a.State, firstLink(o.view, a.Fuel)
}

// Start begins an episode.
func (e *Environment) Start(ctx context.Context, setup Setup) (_ *Episode, err error) {
	if setup.View, err = mechanisms.ParseView(string(setup.View)); err != nil {
		return nil, badSetup{err}
	}
	o, err := e.source.choose(ctx, setup)
	if err != nil {
		return nil, err
	}
	ep := e.begin(o)
	if setup.Seed != nil && setup.Task == nil && setup.TaskID == "" {
		ep.seed = new(*setup.Seed)
	}
	return ep, nil
}

func (e *Environment) begin(o *opening) *Episode {
	return &Episode{env: e, opening: o, scorer: o.scorer.fork(), state: o.state, steps: (*recorded)(nil), chain: o.chain}
}
