package report

import (
	"math"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	// mostTakeovers bounds the places at which the plan takes over, since each costs the rest of a play.
	mostTakeovers = 64
	// leastLoss is above the rounding of scores.
	leastLoss = 1e-9
	// stopped is the kind of a loss from ending early.
	stopped = "stop"
)

// A loss is a part of the gap between a score and 1. An episode's losses add up to that gap.
type loss struct {
	// Kind is the move's, or "stop".
	Kind   string  `json:"kind"`
	Amount float64 `json:"amount"`
	// Step made the Move. In a long episode the loss is that of all the steps From one up to it.
	From int    `json:"from,omitempty"`
	Step int    `json:"step,omitempty"`
	Move string `json:"move,omitempty"`
	// Instead is the place in the optimal plan, from 1, of the move that was then due, or 0.
	Instead int `json:"instead,omitempty"`
}

// lossesOf says where an episode lost its score, or returns nil if its moves do not give that score.
//
// No solver starts from the middle of a play, so after each move the optimal plan takes over, and
// plays what is left of it. Let v(k) be the best score that this reaches after move k or after any
// later one, with v(0) = 1. Move k is charged v(k−1) − v(k). Each v is the score of a legal play, so
// a move before the first charge lost nothing; a charge may fall before the move that truly earned it.
func lossesOf(task *mechanisms.Task, t *trace.Trace) []loss {
	moves, err := t.Moves()
	if task == nil || err != nil || t.Score == nil || *t.Score >= 1 {
		return nil
	}
	steps, play, plan := stepsOfMoves(t, len(moves)), task.Play(t.View), newTakeover(task)
	stride := (len(moves) + mostTakeovers - 1) / mostTakeovers
	losses, reached := []loss(nil), []float64{1}
	for i, m := range moves {
		if _, err := play.Move(m); err != nil {
			return nil
		}
		if i%stride == 0 {
			losses, reached = append(losses, loss{Kind: string(kindOf(task, m)), From: steps[i], Instead: plan.due()}), append(reached, 0)
		}
		plan.saw(m, play)
		if last := len(losses) - 1; (i+1)%stride == 0 || i == len(moves)-1 {
			losses[last].Step, losses[last].Move, reached[last+1] = steps[i], m.String(), plan.finish(play)
		}
	}
	if math.Abs(play.Score()-*t.Score) > leastLoss {
		return nil
	}
	losses, reached = append(losses, loss{Kind: stopped, Instead: plan.due()}), append(reached, play.Score())
	for i := len(losses) - 1; i >= 0; i-- {
		reached[i] = max(reached[i], reached[i+1])
		losses[i].Amount = reached[i] - reached[i+1]
	}
	return slices.DeleteFunc(losses, func(l loss) bool { return l.Amount < leastLoss })
}

// stepsOfMoves returns the step, from 1, that made each move. In the written view one step makes them all.
func stepsOfMoves(t *trace.Trace, moves int) (steps []int) {
	for i, s := range t.Steps {
		if s.Move != nil {
			steps = append(steps, i+1)
		} else if t.View == mechanisms.Written && s.Error == "" {
			return slices.Repeat([]int{i + 1}, moves)
		}
	}
	return steps
}
