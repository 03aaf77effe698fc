package knapsack

import (
	"strings"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// everyChoice is the most profit from the items from i on, trying each in every
// period that offers it.
func everyChoice(p *problem, i int, left int64, taken []int64) int64 {
	if i == len(p.Weight) {
		return 0
	}
	most := everyChoice(p, i+1, left, taken)
	for t := range p.periods() {
		if p.offered(i, t) && p.Weight[i] <= left && p.room(taken[t]) {
			taken[t]++
			most = max(most, p.Profit[i]+everyChoice(p, i+1, left-p.Weight[i], taken))
			taken[t]--
		}
	}
	return most
}

// These tasks have what drawn ones lack: ties, zeros, and uneven or empty periods.
func TestIrregularTasks(t *testing.T) {
	for _, rules := range Family.RuleSets() {
		for seed := range 500 {
			r := mechanisms.NewRand("irregular", seed)
			p := blank(rules)
			p.Budget, p.Fee = r.Between(0, 16), 1
			if p.capped {
				p.Cap = r.Between(1, 2)
			}
			for period := int64(0); period < 4 && len(p.Period) < 8; period += r.Between(0, 4) / 3 * r.Between(1, 2) {
				p.Period = append(p.Period, period)
				p.Weight = append(p.Weight, r.Between(0, 6))
				p.Profit = append(p.Profit, r.Between(0, 6))
			}
			p.Sticker = p.Profit
			task, err := Family.Solve(p, rules)
			if err != nil {
				t.Fatalf("%s, seed %d: %v", rules, seed, err)
			}
			if want := everyChoice(p, 0, p.Budget, make([]int64, 4)); task.Optimum() != float64(want) {
				t.Fatalf("%s, seed %d: optimum %v, want %d", rules, seed, task.Optimum(), want)
			}
		}
	}
}

func TestThousandItems(t *testing.T) {
	size := mechanisms.Size{"items": maxOffered, "periods": maxPeriods}
	p := draw(mechanisms.NewRand("thousand"), size, nil).(*problem)
	most := make([]int64, p.Budget+1)
	for i, weight := range p.Weight {
		for left := p.Budget; left >= weight; left-- {
			most[left] = max(most[left], most[left-weight]+p.Profit[i])
		}
	}
	s, err := p.Solve(new(mechanisms.Work))
	if err != nil || s.Optimum != most[p.Budget] {
		t.Errorf("optimum %d, %v; want %d", s.Optimum, err, most[p.Budget])
	}
}

// With profit equal to weight and no two sums alike, no load dominates another.
func TestRefusesExponentialFront(t *testing.T) {
	p := blank(nil)
	p.Budget, p.Fee = maxValue, 1
	for i := range 39 {
		p.Period = append(p.Period, 0)
		p.Weight = append(p.Weight, 1<<i)
	}
	p.Sticker, p.Profit = p.Weight, p.Weight
	if _, err := Family.Solve(p, nil); err == nil || !strings.Contains(err.Error(), "too many sets") {
		t.Errorf("got %v", err)
	}
}
