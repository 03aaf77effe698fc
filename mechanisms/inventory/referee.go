package inventory

import (
	"errors"
	"fmt"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

// A store is the running state of a play. Policies keep one too.
type store struct {
	*public
	now                        int
	stock, ordered, lost, cost int64
}

func (p *public) open() store { return store{public: p, stock: p.Opening} }

func (s *store) order(quantity int64) {
	s.ordered = quantity
	s.cost += s.orderCost(s.now, quantity)
	if !s.lead {
		s.stock += quantity
	}
}

func (s *store) next(demand int64) {
	left, cost := s.serve(s.now, s.stock, demand)
	s.lost += left - (s.stock - demand)
	s.stock = left
	if s.lead {
		s.stock = min(left+s.ordered, s.Capacity)
	}
	s.cost += cost
	s.ordered = 0
	s.now++
}

// The referee holds no slice of its own, so a move or a copy costs the same on any day.
type referee struct {
	store
	demand   []int64
	surveyed [maxPeriods]bool
}

func (p *problem) Referee() mechanisms.Referee { return &referee{store: p.open(), demand: p.Demand} }

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	switch m.Name {
	case "survey":
		t := m.Args[0]
		switch err := check.Index("period", t, len(r.demand)); {
		case err != nil:
			return nil, err
		case t < int64(r.now):
			return nil, fmt.Errorf("period %d has ended", t)
		case r.surveyed[t]:
			return nil, fmt.Errorf("period %d has been surveyed", t)
		}
		r.surveyed[t] = true
		r.cost += r.Fee
		return []int64{r.demand[t]}, nil
	case "order":
		switch quantity, room := m.Args[0], r.ceiling()-r.stock; {
		case r.ordered > 0:
			return nil, errors.New("this period already has an order")
		case quantity < 1:
			return nil, errors.New("an order is for at least 1 unit")
		case quantity > room:
			return nil, fmt.Errorf("an order now may be for at most %d units", room)
		}
		r.order(m.Args[0])
		return nil, nil
	}
	demand := r.demand[r.now]
	r.next(demand)
	return []int64{demand}, nil
}

func (r *referee) Done() bool { return r.now == len(r.demand) }

func (r *referee) Utility() int64 {
	s := r.store
	for _, demand := range r.demand[r.now:] {
		s.next(demand)
	}
	return s.cost
}

func (r *referee) Books() map[string]int64 {
	books := map[string]int64{"period": int64(r.now), "stock": r.stock, "cost": r.cost}
	if r.lead {
		books["incoming"] = r.ordered
	}
	if !r.backlog {
		books["lost"] = r.lost
	}
	return books
}

func (r *referee) Random(rnd *mechanisms.Rand) mechanisms.Move {
	moves := []mechanisms.Move{mechanisms.NewMove("next")}
	if t := r.now + rnd.Index(len(r.demand)-r.now); !r.surveyed[t] {
		moves = append(moves, mechanisms.NewMove("survey", int64(t)))
	}
	if room := r.ceiling() - r.stock; r.ordered == 0 && room > 0 {
		moves = append(moves, mechanisms.NewMove("order", rnd.Between(1, room)))
	}
	return moves[rnd.Index(len(moves))]
}

func (r *referee) Clone() mechanisms.Referee {
	c := *r
	return &c
}

func (r *referee) Redraw(rnd *mechanisms.Rand) mechanisms.Problem {
	demand := make([]int64, len(r.demand))
	for t, forecast := range r.Forecast {
		demand[t] = min(rnd.Around(forecast, noise), r.Capacity)
		if t < r.now || r.surveyed[t] {
			demand[t] = r.demand[t]
		}
	}
	return &problem{*r.public, hidden{demand}}
}
