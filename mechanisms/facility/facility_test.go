package facility

import (
	"math"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// A search through the referee reaches only a few sites, where the bound prunes little.
func TestBoundLosesNoSetOfSites(t *testing.T) {
	const sites = 10
	for _, rules := range Family.RuleSets() {
		for seed := range 25 {
			p := draw(mechanisms.NewRand("sets", seed), mechanisms.Size{"sites": sites, "clients": 15, "surveys": 1}, rules).(*problem)
			want := int64(math.MaxInt64)
			for open := range set(1 << sites) {
				if !p.limited || int64(open.count()) <= p.Limit {
					want = min(want, total(p, open))
				}
			}
			task, err := Family.Solve(p, rules)
			if err != nil {
				t.Fatal(err)
			}
			if task.Optimum() != float64(want) {
				t.Fatalf("%s, seed %d: optimum %v, want %d", rules, seed, task.Optimum(), want)
			}
		}
	}
}

func total(p *problem, open set) (sum int64) {
	costs := p.siteless()
	for site, row := range p.Cost {
		if open.has(site) {
			sum += p.Opening[site]
			for c, cost := range row {
				costs[c] = min(costs[c], cost)
			}
		}
	}
	for _, cost := range costs {
		sum += cost
	}
	return sum
}
