package stopping

import (
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/spread"
)

// Default accepts the first offers.
func (p *public) Default(move mechanisms.Mover) {
	for range min(p.quota(), len(p.Estimate)) {
		move("next")
		move("accept")
	}
	if len(p.Estimate) < p.quota() {
		move("stop")
	}
}

// Online accepts an offer that is worth more than keeping its place in the quota.
func (p *public) Online(move mechanisms.Mover, _ bool) {
	worth := p.prospects()
	left := p.quota()
	for i := 0; worth[i][left] > 0; i++ {
		if value := move("next")[0]; value*spread.Fine+worth[i+1][left-1] >= worth[i+1][left] {
			move("accept")
			left--
		}
	}
	if left > 0 {
		move("stop")
	}
}

// prospects finds, by backward induction, the mean gain of the best play from
// just before offer i with k places left:
//
//	W[i][k] = max(0, E max(X_i + W[i+1][k-1], W[i+1][k]) − fee)
func (p *public) prospects() [][]int64 {
	n := len(p.Estimate)
	worth := make([][]int64, n+1)
	worth[n] = make([]int64, p.quota()+1)
	for i := n - 1; i >= 0; i-- {
		worth[i] = make([]int64, p.quota()+1)
		for k := 1; k <= p.quota(); k++ {
			taken, kept := worth[i+1][k-1], worth[i+1][k]
			worth[i][k] = max(0, taken+p.Bands.MeanAbove(p.Estimate[i], kept-taken)-p.Fee*spread.Fine)
		}
	}
	return worth
}
