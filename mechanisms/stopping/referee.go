package stopping

import (
	"errors"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

type referee struct {
	p              *problem
	seen, accepted int
	earned         int64
	// open is whether the latest offer may still be accepted.
	open, stopped bool
}

func (p *problem) Referee() mechanisms.Referee { return &referee{p: p} }

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	switch m.Name {
	case "next":
		if r.seen == len(r.p.Estimate) {
			return nil, errors.New("no more offers will come")
		}
		r.seen++
		r.open = true
		return []int64{r.p.Value[r.seen-1]}, nil
	case "accept":
		if !r.open {
			return nil, errors.New("no offer is open")
		}
		r.accepted++
		r.earned += r.p.Value[r.seen-1]
		r.open = false
	default:
		r.stopped = true
	}
	return nil, nil
}

func (r *referee) Done() bool { return r.stopped || r.accepted == r.p.quota() }

func (r *referee) fees() int64 { return int64(r.seen) * r.p.Fee }

func (r *referee) Utility() int64 { return r.earned - r.fees() }

func (r *referee) Books() map[string]int64 {
	books := map[string]int64{"seen": int64(r.seen), "accepted": int64(r.accepted), "earned": r.earned}
	if r.p.costly {
		books["fees"] = r.fees()
	}
	return books
}

// Random stops only when no other move is left, or most plays would be idle ones.
func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	more := r.seen < len(r.p.Estimate)
	switch {
	case r.open && (!more || rand.Chance(50)):
		return mechanisms.NewMove("accept")
	case more:
		return mechanisms.NewMove("next")
	}
	return mechanisms.NewMove("stop")
}

func (r *referee) Clone() mechanisms.Referee { return new(*r) }

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	q := *r.p
	q.Value = slices.Clone(q.Value[:r.seen])
	for _, estimate := range q.Estimate[r.seen:] {
		q.Value = append(q.Value, q.Bands.Draw(rand, estimate))
	}
	return &q
}
