package scheduling

import (
	"math"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/shop"
)

// The effort of looking a state up, and of bounding it; the second also caps
// how many states are stored.
const lookupWork, boundWork = 50, 1000

// best searches the orders depth first. With release dates the cheapest way to
// run a set of jobs may finish too late, so each set keeps all its undominated
// (clock, cost) pairs. Without them the search ends at its root.
func best(s shop.State, duration []int64, work *mechanisms.Work) ([]int, int64, error) {
	x := search{duration: duration, work: work, cost: math.MaxInt64, seen: map[shop.Set][]shop.State{}}
	err := x.visit(s, nil)
	return x.order, x.cost, err
}

type search struct {
	duration []int64
	work     *mechanisms.Work
	seen     map[shop.Set][]shop.State
	// order and cost are the best so far.
	order []int
	cost  int64
}

func (x *search) visit(s shop.State, path []int) error {
	front := x.seen[s.Left]
	if err := x.work.Spend(lookupWork + int64(len(front))); err != nil {
		return err
	}
	if slices.ContainsFunc(front, func(t shop.State) bool { return t.Clock <= s.Clock && t.Cost <= s.Cost }) {
		return nil
	}
	if err := x.work.Spend(boundWork); err != nil {
		return err
	}
	x.seen[s.Left] = append(front, s)

	// Ignoring release dates gives a lower bound, which is met if no job waits.
	order := ratioOrder(s, x.duration)
	bound, clock, end := s.Cost, s.Clock, s
	for _, j := range order {
		clock += x.duration[j]
		bound += s.Weight[j] * clock
		end = end.Run(j, x.duration[j])
	}
	if end.Cost < x.cost {
		x.order, x.cost = slices.Concat(path, order), end.Cost
	}
	if bound >= x.cost {
		return nil
	}

	// It never pays to wait for a job so long that another could have run first.
	order = slices.DeleteFunc(order, s.Blocked)
	soonest := int64(math.MaxInt64)
	for _, j := range order {
		soonest = min(soonest, s.Begin(j)+x.duration[j])
	}
	for _, j := range order {
		if s.Begin(j) >= soonest {
			continue
		}
		if err := x.visit(s.Run(j, x.duration[j]), append(path, j)); err != nil {
			return err
		}
	}
	return nil
}

// ratioOrder is Smith's rule, extended to chains: run next the head of a chain,
// of any length, that has the most weight for its duration. It is optimal when
// there are no release dates.
func ratioOrder(s shop.State, duration []int64) []int {
	order := make([]int, 0, s.Left.Len())
	for s.Left != 0 {
		next, bestWeight, bestTime := -1, int64(0), int64(1)
		for last := range s.Left.All {
			first, weight, time := last, s.Weight[last], duration[last]
			for s.Blocked(first) {
				first = int(s.After[first])
				weight += s.Weight[first]
				time += duration[first]
			}
			if weight*bestTime > bestWeight*time {
				next, bestWeight, bestTime = first, weight, time
			}
		}
		order = append(order, next)
		s.Left = s.Left.Without(next)
	}
	return order
}
