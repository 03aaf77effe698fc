package negotiation

import (
	"cmp"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// A buyer makes moves, and keeps what their replies show.
type buyer struct {
	p    *public
	move mechanisms.Mover
	knowledge
}

func (b *buyer) offer(seller int, price int64) {
	b.offered(b.p, seller, price, b.move("offer", int64(seller), price))
}

func (b *buyer) wait() {
	b.move("wait")
	b.round++
}

// rising returns the sellers in rising order of a value.
func rising(values []int64) []int {
	order := make([]int, len(values))
	for s := range order {
		order[s] = s
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// Default pays the lowest list prices.
func (p *public) Default(move mechanisms.Mover) {
	b := buyer{p, move, p.start()}
	for _, s := range rising(p.List) {
		if !b.over(p) {
			b.offer(s, p.List[s])
		}
	}
	for !b.over(p) {
		b.wait()
	}
}

// Online makes the enquiries that should repay their fee, then plans again in each round.
func (p *public) Online(move mechanisms.Mover, probe bool) {
	b := buyer{p, move, p.start()}
	if probe {
		b.enquire()
	}
	for !b.over(p) {
		b.bargain()
	}
}

// enquire asks about sellers until none is likely to undercut those found.
func (b *buyer) enquire() {
	var found []int64
	for _, s := range rising(b.p.FloorLow) {
		floor := b.sellers[s].floor
		toBeat := floor.hi
		if int64(len(found)) >= b.p.Lots {
			toBeat = min(toBeat, found[b.p.Lots-1])
		}
		// An even draw from the span undercuts by lead²/(2·width) on average.
		if lead := toBeat - floor.lo; lead > 0 && lead*lead > 2*b.p.Fee*(floor.hi-floor.lo) {
			b.enquired(s, b.move("enquire", int64(s)))
			found = append(found, b.sellers[s].floor.lo)
			slices.Sort(found)
		}
	}
}

// expected prices a deal at the middle of what is known, and adds part of the
// penalty for the chance that the seller will have left.
func (b *buyer) expected(s int, round int64) (int64, bool) {
	d := b.sellers[s]
	stays := d.patience
	risk := b.p.Penalty * max(round+1-stays.lo, 0) / (4 * (stays.hi - stays.lo + 1))
	return b.p.limit(s, round, d.floor.mid()) + risk, !d.sold && round < stays.hi
}

// bargain plays one round. It risks a refusal only with a round to spare, and
// spends a round of waiting on a low offer, for the sake of the counter-offer.
func (b *buyer) bargain() {
	p, need := b.p, b.p.Lots-b.bought
	_, plan := p.schedule(b.round, need, b.expected)
	if s := plan[0]; s != nobody {
		floor := b.sellers[s].floor
		if p.Rounds-b.round > need && floor.hi-floor.lo > p.Tick {
			floor.hi = floor.mid()
		}
		b.offer(s, p.limit(s, b.round, floor.hi))
		return
	}
	for _, s := range plan {
		if s != nobody && b.sellers[s].floor.hi-b.sellers[s].floor.lo > p.Tick {
			b.offer(s, b.sellers[s].floor.mid())
			return
		}
	}
	b.wait()
}
