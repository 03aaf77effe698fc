package inventory

import (
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// horizon is how many periods Online plans ahead.
const horizon = 16

// Default orders the forecast of the period that the order will serve.
func (p *public) Default(move mechanisms.Mover) {
	for s := p.open(); s.now < len(p.Forecast); s.next(move("next")[0]) {
		if t := s.served(); t < len(p.Forecast) {
			s.place(move, p.Forecast[t]+max(-s.stock, 0))
		}
	}
}

// Online plans on what it believes. Before it orders, it surveys the periods
// that the order is to serve and plans again.
func (p *public) Online(move mechanisms.Mover, probe bool) {
	n := len(p.Forecast)
	belief, seen := slices.Clone(p.Forecast), make([]bool, n)
	for s := p.open(); s.now < n; s.next(move("next")[0]) {
		for {
			orders, _ := s.cheapest(belief[:min(s.now+horizon, n)])
			// The order must last until the following one arrives.
			until := s.now + len(orders)
			if k := slices.IndexFunc(orders[1:], func(q int64) bool { return q > 0 }); k >= 0 {
				until = min(s.served()+1+k, n)
			}
			unseen := slices.Index(seen[s.now:until], false)
			if !probe || orders[0] == 0 || unseen < 0 {
				s.place(move, orders[0])
				break
			}
			t := s.now + unseen
			belief[t], seen[t] = move("survey", int64(t))[0], true
		}
	}
}

// served returns the first period that an order placed now can serve.
func (s *store) served() int {
	if s.lead {
		return s.now + 1
	}
	return s.now
}

// place orders as much of a quantity as is allowed.
func (s *store) place(move mechanisms.Mover, quantity int64) {
	if quantity = min(quantity, s.ceiling()-s.stock); quantity > 0 {
		move("order", quantity)
		s.order(quantity)
	}
}
