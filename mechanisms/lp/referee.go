package lp

import (
	"fmt"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
	"github.com/orrery/orrery/mechanisms/internal/survey"
)

type referee struct {
	*plant
	margins survey.Survey
}

func (p *problem) Referee() mechanisms.Referee {
	return &referee{p.public.open(), survey.Survey{True: p.hidden.Margin}}
}

func (r *referee) Move(m mechanisms.Move) ([]int64, error) {
	switch m.Name {
	case "cost":
		return r.margins.Probe("product", m.Args[0])
	case "advance":
		r.advance()
		return nil, nil
	}
	if err := check.Index("product", m.Args[0], len(r.Usage)); err != nil {
		return nil, err
	}
	product, quantity := int(m.Args[0]), m.Args[1]
	if quantity < 1 {
		return nil, fmt.Errorf("the quantity must be at least 1 thousandth, not %d", quantity)
	}
	if most := r.most(product, 1); quantity > most {
		return nil, fmt.Errorf("the stock and this period's demand allow at most %d more thousandths of product %d, not %d", most, product, quantity)
	}
	r.produce(product, quantity)
	return nil, nil
}

func (r *referee) Utility() int64 {
	utility := -r.margins.Probes()*r.Fee*grid - r.owed()*r.Penalty
	for product, total := range r.total {
		utility += r.margins.True[product] * total
	}
	return utility
}

func (r *referee) Books() map[string]int64 {
	books := map[string]int64{"period": int64(r.period), "made": sum(r.total), "stock": sum(r.stock), "fees": r.margins.Probes() * r.Fee}
	if r.rules.minimums {
		books["owed"] = r.owed()
	}
	return books
}

func (r *referee) Random(rand *mechanisms.Rand) mechanisms.Move {
	moves := []mechanisms.Move{mechanisms.NewMove("advance")}
	if left := r.margins.Unprobed(); left != nil {
		moves = append(moves, mechanisms.NewMove("cost", left[rand.Index(len(left))]))
	}
	for _, product := range rand.Perm(len(r.Usage)) {
		if most := r.most(product, 1); most > 0 {
			moves = append(moves, mechanisms.NewMove("make", int64(product), rand.Between(1, most)))
			break
		}
	}
	return moves[rand.Index(len(moves))]
}

func (r *referee) Clone() mechanisms.Referee { return &referee{r.clone(), r.margins} }

func (r *referee) Redraw(rand *mechanisms.Rand) mechanisms.Problem {
	return &problem{*r.public, hidden{r.margins.Redrawn(rand, r.Estimate, noise, maxMoney)}}
}
