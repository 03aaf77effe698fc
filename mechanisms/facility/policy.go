package facility

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// Default serves every client from the one site that looks cheapest.
func (p *public) Default(move mechanisms.Mover) {
	totals := slices.Clone(p.Opening)
	for site, estimates := range p.Estimate {
		for _, estimate := range estimates {
			totals[site] += estimate
		}
	}
	site := int64(slices.Index(totals, slices.Min(totals)))
	move("open", site)
	for c := range p.clients() {
		move("assign", int64(c), site)
	}
}

// Online surveys the sites that look most useful, then opens sites one at a time,
// solving again after each.
func (p *public) Online(move mechanisms.Mover, probe bool) {
	belief := slices.Clone(p.Estimate)
	var known, open set
	for probe && known.count() < min(int(p.Surveys), len(belief)) {
		site := p.likeliest(belief, known)
		belief[site], known = move("survey", int64(site)), known.with(site)
	}
	for {
		best, _ := p.bestSites(belief, open)
		if best == open {
			break
		}
		// An unknown site goes first, since what it shows may change the rest.
		site := bits.TrailingZeros32(uint32(cmp.Or(best&^open&^known, best&^open)))
		belief[site], open = move("open", int64(site)), open.with(site)
	}
	p.serve(move, belief, open)
}

// likeliest returns the unknown site that is part of the cheapest plan.
func (p *public) likeliest(belief [][]int64, known set) int {
	likeliest, least := -1, int64(0)
	for site := range belief {
		if known.has(site) {
			continue
		}
		if _, total := p.bestSites(belief, set(0).with(site)); likeliest < 0 || total < least {
			likeliest, least = site, total
		}
	}
	return likeliest
}
