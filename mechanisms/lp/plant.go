package lp

import (
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// A plant is the state of production, in steps of the grid. It holds nothing hidden.
type plant struct {
	*public
	period int
	// stock is by resource. wanted, the demand left in this period, and total
	// are by product.
	stock, wanted, total []int64
}

func (v *public) open() *plant {
	p := &plant{public: v, period: -1, stock: make([]int64, len(v.Supply[0])), wanted: make([]int64, len(v.Usage)), total: make([]int64, len(v.Usage))}
	p.advance()
	return p
}

func (p *plant) clone() *plant {
	return &plant{p.public, p.period, slices.Clone(p.stock), slices.Clone(p.wanted), slices.Clone(p.total)}
}

// Done reports whether the last period has been closed.
func (p *plant) Done() bool { return p.period == len(p.Supply) }

func (p *plant) advance() {
	if p.period++; p.Done() {
		return
	}
	if !p.rules.carry {
		clear(p.stock)
	}
	for resource, supply := range p.Supply[p.period] {
		p.stock[resource] += supply * grid
	}
	for product, demand := range p.Demand[p.period] {
		p.wanted[product] = demand * grid
	}
}

// most returns how much of a product can be made from one of n equal shares of the stock.
func (p *plant) most(product, n int) int64 {
	most := p.wanted[product]
	for resource, usage := range p.Usage[product] {
		if usage > 0 {
			most = min(most, p.stock[resource]/int64(n)/usage)
		}
	}
	return most
}

func (p *plant) produce(product int, quantity int64) {
	for resource, usage := range p.Usage[product] {
		p.stock[resource] -= usage * quantity
	}
	p.wanted[product] -= quantity
	p.total[product] += quantity
}

// owed returns by how much the products together fall short of their minimums.
func (p *plant) owed() (short int64) {
	for product, minimum := range p.Minimum {
		short += max(minimum*grid-p.total[product], 0)
	}
	return short
}

// shareEqually plays the default policy to the end.
func (p *plant) shareEqually(move mechanisms.Mover) {
	for ; !p.Done(); p.advance() {
		opening := p.clone()
		for product := range p.Usage {
			if quantity := opening.most(product, len(p.Usage)); quantity > 0 {
				move("make", int64(product), quantity)
				p.produce(product, quantity)
			}
		}
		move("advance")
	}
}
