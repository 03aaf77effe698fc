package facility

import (
	"math"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// unserved is the cost of a client that nothing serves. It is above any real
// total, and its sum over all clients still fits.
const unserved = math.MaxInt64 / (2 * maxClients)

func (p *problem) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	if err := work.Spend(int64(p.clients()) << (len(p.Opening) + 2)); err != nil {
		return mechanisms.Solution{}, err
	}
	s := mechanisms.Solution{Scale: p.Scale}
	record := func(name string, args ...int64) []int64 {
		s.Plan = append(s.Plan, mechanisms.NewMove(name, args...))
		return nil
	}
	var open set
	open, s.Optimum = p.bestSites(p.Cost, 0)
	for site := range p.Opening {
		if open.has(site) {
			record("open", int64(site))
		}
	}
	p.serve(record, p.Cost, open)
	s.Margin = s.Optimum / 25
	return s, nil
}

// serve gives each client to its cheapest open site, or outsources it if that is cheaper.
func (p *public) serve(move mechanisms.Mover, cost [][]int64, open set) {
	for c, least := range p.siteless() {
		best := -1
		for site, row := range cost {
			if open.has(site) && row[c] < least {
				best, least = site, row[c]
			}
		}
		if best < 0 {
			move("outsource", int64(c))
		} else {
			move("assign", int64(c), int64(best))
		}
	}
}

// siteless returns what each client costs with no site open.
func (p *public) siteless() []int64 {
	if p.outsourcing {
		return slices.Clone(p.Outside)
	}
	return slices.Repeat([]int64{unserved}, p.clients())
}

// bestSites returns the cheapest set of sites that includes those given, and its
// total cost.
//
// It is a branch and bound that decides the sites in turn. A branch's bound lets
// each client use any undecided site without paying to open it.
func (p *public) bestSites(cost [][]int64, given set) (best set, least int64) {
	n := len(cost)
	// nearest[s] holds each client's least cost over site s and those after it,
	// and served[s+1] its least cost once site s is opened in the current branch.
	nearest, served := make([][]int64, n+1), make([][]int64, n+1)
	nearest[n], served[0] = p.siteless(), p.siteless()
	var paid int64
	for s := n - 1; s >= 0; s-- {
		nearest[s], served[s+1] = p.siteless(), p.siteless()
		lower(nearest[s], nearest[s+1], cost[s])
		if given.has(s) {
			lower(served[0], served[0], cost[s])
			paid += p.Opening[s]
		}
	}
	least = math.MaxInt64
	scratch := p.siteless()
	var branch func(site int, open set, paid int64, costs []int64)
	branch = func(site int, open set, paid int64, costs []int64) {
		if !p.room(open.count()) {
			site = n
		}
		switch bound := paid + lower(scratch, costs, nearest[site]); {
		case bound >= least:
		case site == n:
			best, least = open, bound
		default:
			branch(site+1, open, paid, costs)
			if !given.has(site) {
				lower(served[site+1], costs, cost[site])
				branch(site+1, open.with(site), paid+p.Opening[site], served[site+1])
			}
		}
	}
	branch(0, given, paid, served[0])
	return best, least
}

// lower sets each of into to the lesser of a's and b's, and returns their sum.
func lower(into, a, b []int64) (sum int64) {
	for c := range into {
		into[c] = min(a[c], b[c])
		sum += into[c]
	}
	return sum
}
