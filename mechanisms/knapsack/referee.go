package knapsack

import (
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

type status uint8

const (
	unseen status = iota
	appraised
	taken
)

type referee struct {
	*problem
	status            []status
	now, left, earned int64
	taken, takenNow   int64
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{problem: p, status: make([]status, len(p.Weight)), left: p.Budget}
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if m.Name == "next" {
		r.now++
		r.takenNow = 0
		return nil, nil
	}
	if err := check.Index("item", m.Args[0], len(r.status)); err != nil {
		return nil, err
	}
	i := int(m.Args[0])
	if why := r.refusal(m.Name, i); why != "" {
		return nil, fmt.Errorf("item %d %s", i, why)
	}
	if m.Name == "appraise" {
		r.status[i] = appraised
		r.left -= r.Fee
	} else {
		r.status[i] = taken
		r.left -= r.Weight[i]
		r.earned += r.Profit[i]
		r.taken++
		r.takenNow++
	}
	return []int64{r.Profit[i]}, nil
}

// refusal says why an item cannot be appraised or taken, if it cannot.
func (r *referee) refusal(move string, i int) string {
	switch appraise := move == "appraise"; {
	case r.status[i] == taken:
		return "has been taken"
	case !r.offered(i, r.now):
		return "is not on offer in this period"
	case appraise && r.status[i] == appraised:
		return "has been appraised"
	case appraise && r.Fee > r.left:
		return "cannot be appraised: the fee is more than the budget left"
	case !appraise && r.Weight[i] > r.left:
		return "weighs more than the budget left"
	case !appraise && !r.room(r.takenNow):
		return "cannot be taken: this period's cap has been reached"
	}
	return ""
}

func (r *referee) Done() bool { return r.now == r.periods() }

func (r *referee) Utility() int64 { return r.earned }

func (r *referee) Books() map[string]int64 {
	return map[string]int64{"period": r.now, "budget": r.left, "taken": r.taken, "profit": r.earned}
}

func (r *referee) Random(rnd *mechanisms.Rand) mechanisms.Move {
	moves := []mechanisms.Move{mechanisms.NewMove("next")}
	for _, name := range []string{"appraise", "take"} {
		var legal []int64
		for i := range r.status {
			if r.refusal(name, i) == "" {
				legal = append(legal, int64(i))
			}
		}
		if len(legal) > 0 {
			moves = append(moves, mechanisms.NewMove(name, legal[rnd.Index(len(legal))]))
		}
	}
	return moves[rnd.Index(len(moves))]
}

func (r *referee) Clone() mechanisms.Referee {
	c := *r
	c.status = slices.Clone(r.status)
	return &c
}

func (r *referee) Redraw(rnd *mechanisms.Rand) mechanisms.Problem {
	profit := make([]int64, len(r.status))
	for i, sticker := range r.Sticker {
		profit[i] = min(rnd.Around(sticker, noise), maxValue)
		if r.status[i] != unseen {
			profit[i] = r.Profit[i]
		}
	}
	return &problem{r.public, hidden{profit}}
}
