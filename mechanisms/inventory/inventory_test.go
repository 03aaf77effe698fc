package inventory

import (
	"math"
	"strconv"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// everyOrder is the least cost from a state on, trying every legal quantity.
func everyOrder(s store, demand []int64, known map[[2]int64]int64) int64 {
	if s.now == len(demand) {
		return 0
	}
	key := [2]int64{int64(s.now), s.stock}
	if least, ok := known[key]; ok {
		return least
	}
	least := int64(math.MaxInt64)
	for quantity := range s.ceiling() - s.stock + 1 {
		after := s
		if quantity > 0 {
			after.order(quantity)
		}
		after.next(demand[s.now])
		least = min(least, after.cost-s.cost+everyOrder(after, demand, known))
	}
	known[key] = least
	return least
}

// Drawn tasks have steady prices and a roomy store. These have neither, so that
// buying ahead, filling up and going short can each be best.
func TestFewStockLevelsSuffice(t *testing.T) {
	for _, rules := range Family.RuleSets() {
		for seed := range 1500 {
			r := mechanisms.NewRand("levels", seed)
			p := blank(rules)
			p.Capacity, p.Shortage = r.Between(1, 14), r.Between(0, 12)
			if p.lead {
				p.Opening = r.Between(1, p.Capacity)
			}
			if p.backlog {
				p.Late = r.Between(1, 4)
			}
			for range r.Between(minPeriods, 8) {
				p.Demand = append(p.Demand, r.Between(0, min(p.Capacity, 8)))
				p.Setup = append(p.Setup, r.Between(0, 15))
				p.Unit = append(p.Unit, r.Between(0, 8))
				p.Holding = append(p.Holding, r.Between(0, 2))
			}
			p.Forecast = p.Demand
			task, err := Family.Solve(p, rules)
			if err != nil {
				t.Fatalf("%s, seed %d: %v", rules, seed, err)
			}
			if want := everyOrder(p.open(), p.Demand, map[[2]int64]int64{}); task.Optimum() != float64(want) {
				t.Fatalf("%s, seed %d: optimum %v, want %d", rules, seed, task.Optimum(), want)
			}
		}
	}
}

func TestStorefrontYear(t *testing.T) {
	for _, rules := range Family.RuleSets() {
		p := draw(mechanisms.NewRand("year"), mechanisms.Size{"periods": maxPeriods}, rules).(*problem)
		task, err := Family.Solve(p, rules)
		if err != nil {
			t.Fatal(err)
		}
		if p.backlog {
			continue // a year's possible backlog is too much for the plain recursion
		}
		if want := everyOrder(p.open(), p.Demand, map[[2]int64]int64{}); task.Optimum() != float64(want) {
			t.Errorf("%s: optimum %v, want %d", rules, task.Optimum(), want)
		}
	}
}

// BenchmarkDay copies a referee and ends a period, on the first day and the last.
func BenchmarkDay(b *testing.B) {
	p := draw(mechanisms.NewRand("year"), mechanisms.Size{"periods": maxPeriods}, nil)
	next := mechanisms.NewMove("next")
	for _, day := range []int{1, maxPeriods} {
		r := p.Referee()
		for range day - 1 {
			r.(*referee).next(0)
		}
		b.Run(strconv.Itoa(day), func(b *testing.B) {
			for b.Loop() {
				if _, err := r.Clone().Move(next); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
