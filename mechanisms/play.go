package mechanisms

import (
	"errors"
	"fmt"
	"slices"
)

// A Play is a task's referee with the moves that it has accepted. Every move
// from outside reaches a referee through one.
type Play struct {
	task    *Task
	referee Referee
	last    *played
}

// played is a list from the newest move back, so that forks share their past.
type played struct {
	move   Move
	before *played
}

// Play starts a play of the task.
func (t *Task) Play(view View) *Play { return &Play{task: t, referee: t.in(view).Referee()} }

// Move makes a move and returns what it revealed. An error means that the move
// is illegal; it changed nothing, and the text gives nothing hidden away.
func (p *Play) Move(m Move) ([]int64, error) {
	if _, err := p.task.brief.Form(m); err != nil {
		return nil, err
	}
	if p.referee.Done() {
		return nil, errors.New("play is over")
	}
	reply, err := p.referee.Move(m)
	if err != nil {
		return nil, err
	}
	// The caller may reuse its arguments, and a reply may be part of the task itself.
	p.last = &played{m.clone(), p.last}
	return slices.Clone(reply), nil
}

// Moves returns the accepted moves in order.
func (p *Play) Moves() []Move {
	var moves []Move
	for at := p.last; at != nil; at = at.before {
		moves = append(moves, at.move.clone())
	}
	slices.Reverse(moves)
	return moves
}

// Done reports whether play is over.
func (p *Play) Done() bool { return p.referee.Done() }

// Books returns the referee's gauges.
func (p *Play) Books() map[string]int64 { return p.referee.Books() }

// Utility returns the outcome if play ended now, in the task's own units.
func (p *Play) Utility() float64 { return p.task.units(p.referee.Utility()) }

// Score returns where the utility lies between the default, 0, and the optimum, 1.
func (p *Play) Score() float64 { return p.task.score(p.referee.Utility()) }

// Reward returns the score clipped to the range from 0 to 1.
func (p *Play) Reward() float64 { return min(max(p.Score(), 0), 1) }

// Fork returns an independent copy.
func (p *Play) Fork() *Play { return &Play{p.task, p.referee.Clone(), p.last} }

// Redraw returns a task with the same public values that gives the same replies
// to the moves so far, and whose unrevealed values are drawn afresh.
func (p *Play) Redraw(seed uint64) (*Task, error) {
	f := p.task.family
	return f.Solve(p.referee.Redraw(NewRand(f.Name, f.Version, "redraw", seed)), p.task.rules)
}

// policyFault carries an illegal move out of a policy.
type policyFault struct{ error }

// run lets a policy play. Policies are written as straight code with no error
// handling, so an illegal move unwinds them.
func (p *Play) run(policy func(Mover)) (_ *Play, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case policyFault:
			err = r.error
		default:
			panic(r)
		}
	}()
	policy(func(name string, args ...int64) []int64 {
		m := Move{name, args}
		reply, err := p.Move(m)
		if err != nil {
			panic(policyFault{fmt.Errorf("%s is illegal: %w", m, err)})
		}
		return reply
	})
	return p, nil
}

func follow(plan []Move) func(Mover) {
	return func(move Mover) {
		for _, m := range plan {
			move(m.Name, m.Args...)
		}
	}
}
