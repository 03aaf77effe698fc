package inventory

import (
	"cmp"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// A state is the cheapest known way to reach a stock level in some period.
type state struct {
	stock, cost int64
	last        *purchase
}

// A purchase is a list of orders from the newest back. States share their past.
type purchase struct {
	period   int
	quantity int64
	before   *purchase
}

func (p *problem) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	// A period has at most 2n states, which are sorted.
	n := int64(len(p.Demand))
	if err := work.Spend(32 * n * n); err != nil {
		return mechanisms.Solution{}, err
	}
	orders, cost := p.open().cheapest(p.Demand)
	var plan []mechanisms.Move
	for _, quantity := range orders {
		if quantity > 0 {
			plan = append(plan, mechanisms.NewMove("order", quantity))
		}
		plan = append(plan, mechanisms.NewMove("next"))
	}
	return mechanisms.Solution{Plan: plan, Optimum: cost, Margin: cost / 20, Scale: p.Scale}, nil
}

// cheapest returns the best order of each period from now on, and their cost
// with that of holding and shortage. Demand is listed from period 0, and may
// stop short of the last period.
//
// It is a Bellman recursion on stock. Cost is piecewise linear in an order, so
// some optimal plan has every order fill the store or last for a whole number of
// periods (Wagner and Whitin, 1958; Love, 1973). Only those levels are tried, so
// the effort does not depend on the size of the numbers.
func (s store) cheapest(demand []int64) (orders []int64, cost int64) {
	states := []state{{stock: s.stock}}
	for t := s.now; t < len(demand); t++ {
		if !s.lead {
			states = s.restock(states, t, demand[t:])
		}
		for i := range states {
			left, cost := s.serve(t, states[i].stock, demand[t])
			states[i].stock = left
			states[i].cost += cost
		}
		if s.lead {
			states = s.restock(states, t, demand[t+1:])
		}
	}
	best := slices.MinFunc(states, func(a, b state) int { return cmp.Compare(a.cost, b.cost) })
	orders = make([]int64, len(demand)-s.now)
	for o := best.last; o != nil; o = o.before {
		orders[o.period-s.now] = o.quantity
	}
	return orders, best.cost
}

// restock adds the states that an order of period t can reach, given the demand
// that follows its arrival. States are sorted by stock, and stay so.
func (p *public) restock(states []state, t int, ahead []int64) []state {
	var levels []int64
	var sum int64
	for _, demand := range ahead {
		if sum += demand; sum >= p.Capacity {
			break
		}
		levels = append(levels, sum)
	}
	// from is the state below the level from which it is cheapest to order.
	var from state
	below, n := 0, len(states)
	for _, level := range append(levels, p.Capacity) {
		for ; below < n && states[below].stock < level; below++ {
			if s := states[below]; below == 0 || s.cost-from.cost < p.Unit[t]*(s.stock-from.stock) {
				from = s
			}
		}
		if below > 0 {
			quantity := level - from.stock
			states = append(states, state{level, from.cost + p.orderCost(t, quantity), &purchase{t, quantity, from.last}})
		}
	}
	slices.SortStableFunc(states, func(a, b state) int { return cmp.Or(cmp.Compare(a.stock, b.stock), cmp.Compare(a.cost, b.cost)) })
	return slices.CompactFunc(states, func(a, b state) bool { return a.stock == b.stock })
}
