package routing

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

func (p *problem) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	others := int64(len(p.Cost) - 1)
	if err := work.Spend(others * others << others / 2); err != nil {
		return mechanisms.Solution{}, err
	}
	s := mechanisms.Solution{Scale: p.Scale}
	rest := p.heldKarp(p.Cost)
	p.drive(func(at int, visited set) int {
		next := p.best(visited, func(stop int) int64 { return p.Cost[at][stop] + rest.after(visited, stop) })
		s.Plan = append(s.Plan, mechanisms.NewMove("go", int64(next)))
		s.Optimum += p.Cost[at][next]
		return next
	})
	s.Margin = s.Optimum / 12
	return s, nil
}

// drive asks for each stop of a whole route in turn.
func (p *public) drive(choose func(at int, visited set) int) {
	at, visited := 0, set(0)
	for range p.legs() {
		at = choose(at, visited)
		visited |= only(at)
	}
}

// best returns the cheapest stop that may come next, the first of them on a tie.
func (p *public) best(visited set, cost func(stop int) int64) int {
	return slices.MinFunc(p.choices(visited), func(a, b int) int { return cmp.Compare(cost(a), cost(b)) })
}

// remainders holds, for each stop and each set of other stops visited before it,
// the least cost of finishing the route from there.
type remainders [][]uint32

// slot numbers the sets that lack a stop, which halves the table.
func slot(s set, stop int) set {
	low := only(stop) - 1
	return s&low | s>>1&^low
}

func (r remainders) after(visited set, stop int) int64 {
	if stop == 0 {
		return 0
	}
	return int64(r[stop][slot(visited, stop)])
}

// heldKarp is the recursion of Held and Karp (1962), from the end of the route back.
func (p *public) heldKarp(cost [][]int64) remainders {
	n, all := len(cost), p.all()
	rest := make(remainders, n)
	var needs [maxStops]set
	for stop := 1; stop < n; stop++ {
		needs[stop] = p.needs(stop)
		rest[stop] = make([]uint32, all/2+1)
		if p.round {
			rest[stop][all/2] = uint32(cost[stop][0])
		}
	}
	type option struct {
		stop int
		rest int64
	}
	options := make([]option, 0, n)
	for visited := all - 1; visited > 0; visited-- {
		// The pairs have no cycle, so there is always an option.
		options = options[:0]
		for left := all &^ visited; left != 0; left &= left - 1 {
			if stop := left.first(); needs[stop]&^visited == 0 {
				options = append(options, option{stop, rest.after(visited, stop)})
			}
		}
		for ends := visited; ends != 0; ends &= ends - 1 {
			at := ends.first()
			least, legs := int64(math.MaxInt64), cost[at]
			for _, o := range options {
				least = min(least, legs[o.stop]+o.rest)
			}
			rest[at][slot(visited&^only(at), at)] = uint32(least)
		}
	}
	return rest
}

func (s set) first() int { return bits.TrailingZeros32(uint32(s)) + 1 }
