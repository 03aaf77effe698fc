package knapsack

import (
	"errors"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// A load is a set of items, with its totals.
type load struct {
	weight, profit int64
	items          *link
}

// A link is a list of items. Loads share their tails.
type link struct {
	item int
	rest *link
}

const (
	// maxLoads and the work charged for a link bound the solver's memory.
	maxLoads           = 1 << 20
	loadWork, linkWork = 4, 128
)

func (p *problem) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	best, err := p.pack(work, p.Profit, p.Budget, 0)
	if err != nil {
		return mechanisms.Solution{}, err
	}
	var plan []mechanisms.Move
	next := best.items
	for now := range p.periods() {
		for n := int64(0); next != nil && p.Period[next.item] <= now && p.room(n); n++ {
			plan = append(plan, mechanisms.NewMove("take", int64(next.item)))
			next = next.rest
		}
		plan = append(plan, mechanisms.NewMove("next"))
	}
	return mechanisms.Solution{Plan: plan, Optimum: best.profit, Margin: best.profit / 20, Scale: p.Scale}, nil
}

// pack returns the most profitable load that can be taken from period now on,
// with its items in rising order. An item of no profit is never packed.
//
// It is the dynamic programme of Nemhauser and Ullmann (1969), which keeps only
// the loads that no lighter one matches, and so is not slowed by decimal weights.
// It runs from the last period back, with one front of such loads for each
// number of places used. Where offers stay, the places that later periods leave
// free are open to earlier items.
func (p *public) pack(work *mechanisms.Work, profit []int64, budget, now int64) (load, error) {
	fronts := [][]load{{{}}}
	var spare []load
	var places int64
	i := len(profit) - 1
	for t := p.periods() - 1; t >= now; t-- {
		if !p.stay {
			fronts, places = [][]load{union(fronts)}, 0
		}
		places += p.Cap
		for ; i >= 0 && max(p.Period[i], now) == t; i-- {
			if profit[i] == 0 || !p.offered(i, t) {
				continue
			}
			step := 0
			if p.capped {
				step = 1
				if int64(len(fronts)) <= places {
					fronts = append(fronts, nil)
				}
			}
			held := 0
			for used := len(fronts) - 1; used >= step; used-- {
				without, with := fronts[used], fronts[used-step]
				if held += len(without) + len(with); held > maxLoads {
					return load{}, errors.New("too many sets of items are worth comparing; use fewer items or rounder weights")
				}
				// Every load of with might need a link; few do, so those are charged after.
				if err := work.Spend(loadWork * int64(len(without)+len(with))); err != nil {
					return load{}, err
				}
				merged, links := merge(spare[:0], without, with, load{p.Weight[i], profit[i], &link{item: i}}, budget)
				if err := work.Spend(linkWork * links); err != nil {
					return load{}, err
				}
				fronts[used], spare = merged, without
			}
		}
	}
	front := union(fronts)
	return front[len(front)-1], nil
}

// merge appends to front the undominated loads among those of a, and those of b
// with extra added, that fit the budget. Fronts rise in both weight and profit.
// It also returns the number of links that it made.
func merge(front, a, b []load, extra load, budget int64) (_ []load, links int64) {
	fit, _ := slices.BinarySearchFunc(b, budget-extra.weight, func(l load, room int64) int {
		if l.weight <= room {
			return -1
		}
		return 1
	})
	b = b[:fit]
	for best := int64(-1); len(a)+len(b) > 0; {
		var l load
		if len(b) > 0 {
			l = load{b[0].weight + extra.weight, b[0].profit + extra.profit, b[0].items}
		}
		if len(b) == 0 || len(a) > 0 && (a[0].weight < l.weight || a[0].weight == l.weight && a[0].profit >= l.profit) {
			l, a = a[0], a[1:]
		} else if b = b[1:]; l.profit > best && extra.items != nil {
			l.items = &link{extra.items.item, l.items}
			links++
		}
		if l.profit > best {
			front, best = append(front, l), l.profit
		}
	}
	return front, links
}

func union(fronts [][]load) []load {
	all := fronts[0]
	for _, front := range fronts[1:] {
		all, _ = merge(nil, all, front, load{}, maxValue)
	}
	return all
}
