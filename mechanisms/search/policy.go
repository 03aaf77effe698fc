package search

import (
	"cmp"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/spread"
)

// Default takes the candidate with the best estimate.
func (p *public) Default(move mechanisms.Mover) {
	p.take(move, p.best(func(i int) int64 { return p.Estimate[i] }))
}

// Online inspects in falling order of reservation value (Weitzman, 1979).
func (p *public) Online(move mechanisms.Mover, probe bool) {
	if !probe {
		p.take(move, p.best(func(i int) int64 { return p.Bands.MeanAbove(p.Estimate[i], 0) - p.forced(i)*spread.Fine }))
		return
	}
	n := len(p.Estimate)
	order, reservation := make([]int, n), make([]int64, n)
	for i := range n {
		order[i], reservation[i] = i, p.reservation(i)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(reservation[b], reservation[a]) })

	// enough[k] is the value in hand at which inspecting order[k] does not pay. With
	// recall that is its reservation value, and without, the mean gain of going on.
	enough := make([]int64, n+1)
	for k, i := range slices.Backward(order) {
		enough[k] = reservation[i]
		if !p.recall {
			enough[k] = max(0, p.Bands.MeanAbove(p.Estimate[i], enough[k+1])-p.Cost[i]*spread.Fine)
		}
	}
	held, heldValue := nobody, int64(-1)
	for k := 0; held == nobody || heldValue*spread.Fine < enough[k]; k++ {
		if value := move("inspect", int64(order[k]))[0]; value > heldValue || !p.recall {
			held, heldValue = order[k], value
		}
	}
	move("choose", int64(held))
}

// reservation finds by bisection the z at which E max(X − z, 0) is the cost of inspecting.
func (p *public) reservation(i int) int64 {
	lo, hi := int64(0), p.Estimate[i]*slices.Max(p.Bands)*spread.Fine/100
	for lo < hi {
		if z := (lo + hi) / 2; p.Bands.MeanAbove(p.Estimate[i], z)-z > p.Cost[i]*spread.Fine {
			lo = z + 1
		} else {
			hi = z
		}
	}
	return lo
}
