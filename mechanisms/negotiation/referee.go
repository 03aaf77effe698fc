package negotiation

import (
	"fmt"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

type referee struct {
	p *problem
	knowledge
	paid, fees int64
}

func (p *problem) Referee() mechanisms.Referee { return &referee{p: p, knowledge: p.start()} }

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	if m.Name == "wait" {
		r.round++
		return nil, nil
	}
	if err := check.Index("seller", m.Args[0], len(r.sellers)); err != nil {
		return nil, err
	}
	s := int(m.Args[0])
	switch {
	case r.sellers[s].sold:
		return nil, fmt.Errorf("seller %d has sold its lot already", s)
	case m.Name == "enquire":
		return r.enquire(s)
	}
	return r.offer(s, m.Args[1])
}

func (r *referee) enquire(s int) ([]int64, error) {
	if r.sellers[s].asked {
		return nil, fmt.Errorf("an enquiry about seller %d has been made already", s)
	}
	reply := []int64{r.p.Floor[s]}
	if r.p.leave {
		reply = append(reply, r.p.Patience[s])
	}
	r.fees += r.p.Fee
	r.enquired(s, reply)
	return reply, nil
}

func (r *referee) offer(s int, price int64) ([]int64, error) {
	p := r.p
	if err := check.Value("the price", price, 1, p.List[s]); err != nil {
		return nil, err
	}
	var reply []int64
	switch limit := p.limit(s, r.round, p.Floor[s]); {
	case !p.present(s, r.round):
		reply = []int64{gone}
	case price >= limit:
		reply = []int64{agreed}
		r.paid += price
	default:
		reply = []int64{refused, min(p.List[s], (limit+p.Tick-1)/p.Tick*p.Tick)}
	}
	r.offered(&p.public, s, price, reply)
	return reply, nil
}

func (r *referee) Done() bool { return r.over(&r.p.public) }

func (r *referee) Utility() int64 { return r.paid + r.fees + (r.p.Lots-r.bought)*r.p.Penalty }

func (r *referee) Books() map[string]int64 {
	return map[string]int64{"round": r.round, "bought": r.bought, "paid": r.paid, "fees": r.fees}
}

func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	var unsold, unasked []int64
	for s, d := range r.sellers {
		if !d.sold {
			unsold = append(unsold, int64(s))
		}
		if !d.sold && !d.asked {
			unasked = append(unasked, int64(s))
		}
	}
	switch rand.Index(2 + min(len(unasked), 1)) {
	case 0:
		return mechanisms.NewMove("wait")
	case 1:
		s := unsold[rand.Index(len(unsold))]
		return mechanisms.NewMove("offer", s, rand.Between(r.p.FloorLow[s], r.p.List[s]))
	}
	return mechanisms.NewMove("enquire", unasked[rand.Index(len(unasked))])
}

func (r *referee) Clone() mechanisms.Referee {
	clone := *r
	clone.sellers = slices.Clone(r.sellers)
	return &clone
}

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	q := &problem{public: r.p.public}
	for _, d := range r.sellers {
		q.Floor = append(q.Floor, rand.Between(d.floor.lo, d.floor.hi))
		if q.leave {
			q.Patience = append(q.Patience, rand.Between(d.patience.lo, d.patience.hi))
		}
	}
	return q
}
