package episode

import (
	"context"
	"fmt"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// referee scores a family's task by the moves that it accepts.
type referee struct {
	task *mechanisms.Task
	play *mechanisms.Play
}

// referee makes an opening one of a family's task.
func (o *opening) referee(t *mechanisms.Task) error {
	text, err := t.MarshalJSON()
	o.store(text)
	o.scorer = &referee{t, t.Play(o.view)}
	return err
}

func (r *referee) fork() scorer                                   { return &referee{r.task, r.play.Fork()} }
func (r *referee) moves() []mechanisms.Move                       { return r.play.Moves() }
func (r *referee) refereed() (*mechanisms.Task, *mechanisms.Play) { return r.task, r.play }

// over leaves the end to the family: a guest that could stop play could choose the score.
func (r *referee) over(bool) bool { return r.play.Done() }

func (r *referee) follow(moves []mechanisms.Move) error {
	for i, m := range moves {
		if _, err := r.play.Move(m); err != nil {
			return fmt.Errorf("move %d, %s, is illegal: %w", i+1, m, err)
		}
	}
	return nil
}

// move lets one call make at most one move, of its tool's kind.
func (r *referee) move(request []byte, kind mechanisms.Kind, step *trace.Step) (reply []byte, breach string) {
	name, args, wellFormed := abi.ParseMove(request)
	m := mechanisms.Move{Name: name, Args: args}
	switch {
	case !wellFormed:
		return nil, "a move is a JSON array of its name and whole numbers"
	case step.Move != nil:
		return nil, "one call may make only one move, and this one had made " + step.Move.String()
	}
	form, err := r.task.Brief().Form(m)
	if err != nil {
		return nil, err.Error()
	}
	if form.Kind != kind {
		return nil, fmt.Sprintf("%s is a %s move, and %s is a %s tool", m.Name, form.Kind, step.Tool, kind)
	}
	m.Name = form.Name // which all episodes share
	revealed, err := r.play.Move(m)
	if err != nil {
		return abi.Refused(err.Error()), ""
	}
	step.Move, step.Revealed = &m, revealed
	return abi.Accepted(revealed), ""
}

func (r *referee) redraw(fork *Episode, seed uint64) error {
	o := *fork.opening
	if o.view != mechanisms.Hidden {
		return nil
	}
	task, err := r.play.Redraw(seed)
	if err == nil {
		err = o.referee(task)
	}
	if err != nil {
		return err
	}
	fork.opening, fork.scorer = &o, o.scorer.fork()
	if err := fork.scorer.follow(r.moves()); err != nil {
		return fmt.Errorf("bug in %s: after a redraw, %w", task.Family().Name, err)
	}
	return nil
}

func (r *referee) score(_ context.Context, ep *Episode, e *ending) error {
	e.Utility = new(r.play.Utility())
	if !ep.practice {
		e.Optimum, e.Default = new(r.task.Optimum()), new(r.task.Default())
		e.Score, e.Reward = new(r.play.Score()), new(r.play.Reward())
	}
	return nil
}

// script has the policies that stand in for an agent read everything public first, as an agent would have to.
func (r *referee) script(ctx context.Context, ep *Episode, policy mechanisms.Policy, seed uint64) error {
	moves, err := r.task.Moves(policy, ep.View(), seed)
	if err != nil {
		return err
	}
	return ep.opening.executor.follow(ctx, ep, moves, policy == mechanisms.Online || policy == mechanisms.Thorough || policy == mechanisms.Blind)
}
