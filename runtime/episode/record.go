package episode

import (
	"context"
	"errors"
	"fmt"
	"unique"

	"github.com/orrery/orrery/runtime/trace"
)

// A record is an episode's steps. It is an immutable list from the newest back, so that forks share their past.
type record interface {
	// add takes a node that no other list holds.
	add(*recorded) record
	// fill writes the newest steps into the end of a slice, as much of each as it keeps.
	fill([]trace.Step)
}

// recorded is the record that keeps each step whole. Nil is the empty one.
type recorded struct {
	step   trace.Step
	before *recorded
}

func (r *recorded) add(next *recorded) record {
	next.before = r
	return next
}

func (r *recorded) fill(steps []trace.Step) {
	for i := len(steps) - 1; r != nil; i, r = i-1, r.before {
		steps[i] = r.step
	}
}

// noted is the record that keeps only what replay cannot make again: the calls, and a user's answers.
type noted struct {
	arguments string
	rest      unique.Handle[callForm]
	before    *noted
}

// A callForm is all of a call but its arguments. Most calls of a tool share one.
type callForm struct {
	tool, spelling string
	oversize       bool
	user           trace.UserTurn
	// answer is the user's words as JSON. It is empty, and user is unset, unless a user answered.
	answer string
}

func (n *noted) add(next *recorded) record {
	s := &next.step
	form := callForm{tool: s.Tool, spelling: s.Spelling, oversize: s.Oversize}
	if s.User != nil {
		form.user, form.answer = *s.User, string(s.Result)
	}
	return &noted{string(s.Arguments), unique.Make(form), n}
}

func (n *noted) fill(steps []trace.Step) {
	for i := len(steps) - 1; n != nil; i, n = i-1, n.before {
		form := n.rest.Value()
		steps[i] = trace.Step{Tool: form.tool, Arguments: []byte(n.arguments), Spelling: form.spelling, Oversize: form.oversize}
		if form.answer != "" {
			steps[i].User, steps[i].Result = new(form.user), []byte(form.answer)
		}
	}
}

func (ep *Episode) append(r *recorded) {
	ep.steps = ep.steps.add(r)
	ep.calls++
	ep.asked += askedSize(&r.step)
}

// kept returns the steps as the record has them. A shed episode's have only their calls and a user's answers.
func (ep *Episode) kept() []trace.Step {
	steps := make([]trace.Step, ep.calls)
	ep.steps.fill(steps)
	return steps
}

func (ep *Episode) isShed() bool {
	_, shed := ep.steps.(*noted)
	return shed
}

// Shed makes the episode drop its results, now and after each later call, which leaves it about
// a third of its size. It is for a process that holds very many episodes. Whatever needs
// the results, such as a trace, then costs as much as the calls did: see [Episode.Recall].
func (ep *Episode) Shed() {
	// A practice fork's calls may have been made on other hidden values than it has now.
	if ep.isShed() || ep.practice || ep.Done() {
		return
	}
	var calls record = (*noted)(nil)
	for _, s := range ep.kept() {
		calls = calls.add(&recorded{step: s})
	}
	ep.steps, ep.opening = calls, ep.env.source.shed(ep.opening)
}

// Recall undoes [Episode.Shed], by making the episode's calls again. The methods that need the
// results do so by themselves. An error is a failure of the host, or a cancelled context,
// and the episode is then as it was.
func (ep *Episode) Recall(ctx context.Context) error {
	if !ep.isShed() {
		return nil
	}
	again, err := ep.playAgain(ctx)
	if err != nil {
		return fmt.Errorf("making the episode's results again: %w", err)
	}
	ep.steps, ep.opening = again.steps, again.opening
	return nil
}

func (ep *Episode) playAgain(ctx context.Context) (*Episode, error) {
	o, err := ep.env.source.reopen(ctx, ep.opening)
	if err != nil {
		return nil, err
	}
	again := ep.env.begin(o)
	for _, s := range ep.kept() {
		if _, err := again.Repeat(ctx, s); err != nil {
			return nil, err
		}
	}
	if again.chain != ep.chain {
		return nil, errors.New("its calls do not give what they first gave")
	}
	return again, nil
}

// Steps returns the steps so far. If a shed episode's results cannot be made again, they
// are left out, and the episode is spoiled and has no reward.
func (ep *Episode) Steps() []trace.Step {
	if err := ep.Recall(context.Background()); err != nil && ep.broken == nil {
		ep.broken = err
	}
	return ep.kept()
}
