package episode

import (
	"context"
	"errors"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// A scorer follows one episode and gives its outcome: a referee, a checker, or none.
type scorer interface {
	// fork returns an independent copy.
	fork() scorer
	// move answers a guest's request for a move in a tool of some kind, and records an accepted
	// one in the step. If asking broke a trust rule, it returns that rule instead.
	move(request []byte, kind mechanisms.Kind, step *trace.Step) (reply []byte, breach string)
	// over reports whether play has reached its end, given whether the last call asked for that.
	over(asked bool) bool
	// moves and follow are the scorer's part in a snapshot.
	moves() []mechanisms.Move
	follow([]mechanisms.Move) error
	// redraw makes a fork for practice disclose nothing.
	redraw(fork *Episode, seed uint64) error
	// score fills in the outcome of an ended episode.
	score(context.Context, *Episode, *ending) error

	// script plays a policy other than the idle one.
	script(ctx context.Context, ep *Episode, policy mechanisms.Policy, seed uint64) error
	// refereed returns the family's task and its play, or nils.
	refereed() (*mechanisms.Task, *mechanisms.Play)
}

// An ending is an outcome, with what its trace needs to know of it.
type ending struct {
	trace.Outcome
	// fault is what Outcome.Fault spells.
	fault error
	// pastCall is set if the final state took more than the limits of a call.
	pastCall bool
}

// blame records the failure of a guest or checker, and returns any other error.
func (e *ending) blame(err error) error {
	if !IsFault(err) {
		return err
	}
	e.fault, e.Fault = err, err.Error()
	e.Faults++
	return nil
}

// noReferee is the part of a scorer that takes no moves. Its tools and its user end the episode.
type noReferee struct{}

func (noReferee) over(asked bool) bool                           { return asked }
func (noReferee) moves() []mechanisms.Move                       { return nil }
func (noReferee) follow([]mechanisms.Move) error                 { return nil }
func (noReferee) redraw(*Episode, uint64) error                  { return nil }
func (noReferee) refereed() (*mechanisms.Task, *mechanisms.Play) { return nil, nil }

func (noReferee) move([]byte, mechanisms.Kind, *trace.Step) ([]byte, string) {
	return nil, "a plain tool bundle has no referee to take a move"
}

// unscored hands the final state to the caller's own scorer.
type unscored struct {
	noReferee
	// base is nil if the trace holds whole states.
	base *base
}

func (u unscored) fork() scorer { return u }

func (unscored) script(context.Context, *Episode, mechanisms.Policy, uint64) error { return errPlain }

func (u unscored) score(ctx context.Context, ep *Episode, e *ending) (err error) {
	if u.base == nil {
		// Most states fit the limits of a call, and then their traces keep the older format.
		if e.State, err = ep.env.guest.State(ctx, ep.state, sandbox.Budget{}); !IsFault(err) {
			return err
		}
	}
	e.State, err = ep.State(ctx)
	if e.pastCall = err == nil; declined(err) {
		// A guest need not report its state, but one that does at the start must at the end.
		if _, first := ep.env.guest.State(ctx, ep.opening.state, ep.env.reportBudget()); declined(first) {
			return nil
		}
	}
	if err == nil && u.base != nil {
		e.Changes, err = u.base.changes(ctx, ep.env, e.State)
	}
	return e.blame(err)
}

func declined(err error) bool {
	f, ok := errors.AsType[*abi.Fault](err)
	return ok && f.Declined
}
