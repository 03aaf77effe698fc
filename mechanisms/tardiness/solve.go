package tardiness

import (
	"math"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/shop"
)

// best is the recursion on subsets. The machine never waits, so a set of jobs
// ends at the same time in any order:
//
//	cost(S) = min over j in S of cost(S − j) + charge(j, end(S))
//
// If jobs may be declined, any set may be the last, at the fees of the others.
func best(s shop.State, duration []int64, work *mechanisms.Work) ([]int, int64, error) {
	// Sets number the open jobs afresh, so the table shrinks as play goes on.
	jobs := slices.Collect(s.Left.All)
	all := shop.Set(1)<<len(jobs) - 1
	if err := work.Spend(int64(all) * int64(len(jobs))); err != nil {
		return nil, 0, err
	}
	sum := func(set shop.Set, values []int64) (total int64) {
		for i := range set.All {
			total += values[jobs[i]]
		}
		return total
	}
	cost, last := make([]int64, all+1), make([]uint8, all+1)
	for set := shop.Set(1); set <= all; set++ {
		end := s.Clock + sum(set, duration)
		cost[set] = math.MaxInt64
		for i := range set.All {
			if c := cost[set.Without(i)] + s.Charge(jobs[i], end); c < cost[set] {
				cost[set], last[set] = c, uint8(i)
			}
		}
	}

	run, least := all, cost[all]
	if s.Fee != nil {
		for set := range all {
			if c := cost[set] + sum(all&^set, s.Fee); c < least {
				run, least = set, c
			}
		}
	}
	var order []int
	for ; run != 0; run = run.Without(int(last[run])) {
		order = append(order, jobs[last[run]])
	}
	slices.Reverse(order)
	return order, s.Cost + least, nil
}
