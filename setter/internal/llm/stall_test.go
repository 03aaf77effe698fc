package llm

import (
	"cmp"
	"errors"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
)

// stall is the game of the prompt's worked example. It is in no release's catalogue,
// so the example is the answer to no prompt.
var stall = &mechanisms.Family{
	Name: "stall", Version: 1, Sense: mechanisms.Maximise,
	Sizes: []mechanisms.SizeSetting{{Name: "days", Default: 8, Min: 2, Max: 50}},
	Brief: stallBrief,
	Blank: func(mechanisms.Rules) mechanisms.Problem { return new(stallProblem) },
	Draw: func(r *mechanisms.Rand, size mechanisms.Size, _ mechanisms.Rules) mechanisms.Problem {
		p := &stallProblem{stallPublic: stallPublic{Scale: 100, Fee: r.Around(300, 20), Stock: r.Around(30, 20), Limit: r.Around(12, 20)}}
		for i := range size["days"] {
			p.Forecast = append(p.Forecast, r.Around(2000, 20))
			p.hidden.Price = append(p.hidden.Price, r.Around(p.Forecast[i], 50))
		}
		return p
	},
}

var stallAdded = catalogue.Add(stall)

func stallBrief(mechanisms.Rules) mechanisms.Brief {
	type fields = []mechanisms.Field
	price := fields{{Name: "price", Doc: "the day's true price"}}
	return mechanisms.Brief{
		Game: "Sell a stock over several days, so as to maximise the takings less the fees. Play starts on day 0. " +
			"A day's true price may differ from its forecast by up to 50% either way.\n" +
			"Play ends when next is made on the last day. Stock left then, or on quitting, is worth nothing.",
		Public: fields{
			{Name: "scale", Doc: "money counts in units of 1/scale; divide by it to show it", Structural: true},
			{Name: "fee", Doc: "the cost of one quote"},
			{Name: "stock", Doc: "the units at the start"},
			{Name: "limit", Doc: "the most units in one sale"},
			{Name: "forecast", Doc: "for each day, its expected price"},
		},
		Moves: []mechanisms.MoveForm{{
			Name: "quote", Kind: mechanisms.Probe, Args: fields{{Name: "day", Doc: "the day's index", Structural: true}}, Reply: price,
			Doc: "pays fee to learn a price. It is illegal if the day has ended or its price is known.",
		}, {
			Name: "sell", Kind: mechanisms.Decision, Args: fields{{Name: "units", Doc: "the units to sell"}}, Reply: price,
			Doc: "sells at today's true price. It is illegal twice in a day, or if units is below 1 or above the limit or the stock.",
		}, {Name: "next", Kind: mechanisms.Clock, Doc: "ends the day."}},
		Books: fields{
			{Name: "day", Doc: "the number of next moves made"},
			{Name: "stock", Doc: "the units left"},
			{Name: "cash", Doc: "the takings less the fees"},
		},
	}
}

type stallPublic struct {
	Scale    int64   `json:"scale"`
	Fee      int64   `json:"fee"`
	Stock    int64   `json:"stock"`
	Limit    int64   `json:"limit"`
	Forecast []int64 `json:"forecast"`
}

// sellAt sells on the days that are dearest at the given prices, and returns the takings.
func (p *stallPublic) sellAt(prices []int64, move mechanisms.Mover) (takings int64) {
	days, units, left := make([]int, len(prices)), make([]int64, len(prices)), p.Stock
	for i := range days {
		days[i] = i
	}
	slices.SortStableFunc(days, func(a, b int) int { return cmp.Compare(prices[b], prices[a]) })
	for _, day := range days {
		units[day] = min(left, p.Limit)
		left, takings = left-units[day], takings+units[day]*prices[day]
	}
	for _, n := range units {
		if n > 0 {
			move("sell", n)
		}
		move("next")
	}
	return takings
}

func (p *stallPublic) Default(move mechanisms.Mover) { p.sellAt(p.Forecast, move) }

func (p *stallPublic) Online(move mechanisms.Mover, probe bool) {
	prices := slices.Clone(p.Forecast)
	for day := 0; probe && day < len(prices); day++ {
		prices[day] = move("quote", int64(day))[0]
	}
	p.sellAt(prices, move)
}

type stallProblem struct {
	stallPublic
	hidden struct {
		Price []int64 `json:"price"`
	}
}

func (p *stallProblem) Values() (mechanisms.Public, any) { return &p.stallPublic, &p.hidden }

func (p *stallProblem) Check() (mechanisms.Size, error) {
	return mechanisms.Size{"days": len(p.Forecast)}, nil
}

func (p stallProblem) Informed() mechanisms.Problem {
	p.Forecast = p.hidden.Price
	return &p
}

func (p *stallProblem) Solve(*mechanisms.Work) (s mechanisms.Solution, _ error) {
	optimum := p.sellAt(p.hidden.Price, func(name string, args ...int64) []int64 {
		s.Plan = append(s.Plan, mechanisms.NewMove(name, args...))
		return nil
	})
	s.Optimum = optimum
	return s, nil
}

func (p *stallProblem) Referee() mechanisms.Referee { return &stallReferee{p: p, stock: p.Stock} }

type stallReferee struct {
	p                *stallProblem
	day, stock, cash int64
	known            [50]bool
	sold             bool
}

func (r *stallReferee) Move(m mechanisms.Move) ([]int64, error) {
	if m.Name == "next" {
		r.day, r.sold = r.day+1, false
		return nil, nil
	}
	prices, day := r.p.hidden.Price, r.day
	switch n := m.Args[0]; {
	case m.Name == "quote" && n >= r.day && n < int64(len(prices)) && !r.known[n]:
		day, r.cash = n, r.cash-r.p.Fee
	case m.Name == "sell" && !r.sold && n >= 1 && n <= min(r.stock, r.p.Limit):
		r.stock, r.cash, r.sold = r.stock-n, r.cash+n*prices[day], true
	default:
		return nil, errors.New("it is against the rules")
	}
	r.known[day] = true
	return prices[day : day+1], nil
}

func (r *stallReferee) Done() bool     { return r.day == int64(len(r.p.Forecast)) }
func (r *stallReferee) Utility() int64 { return r.cash }

func (r *stallReferee) Books() map[string]int64 {
	return map[string]int64{"day": r.day, "stock": r.stock, "cash": r.cash}
}

func (r *stallReferee) Random(rand *mechanisms.Rand) mechanisms.Move {
	m := mechanisms.NewMove([]string{"quote", "sell"}[rand.Index(2)], rand.Between(0, r.p.Limit))
	if _, err := r.Clone().Move(m); err != nil {
		return mechanisms.NewMove("next")
	}
	return m
}

func (r stallReferee) Clone() mechanisms.Referee { return &r }

func (r *stallReferee) Redraw(*mechanisms.Rand) mechanisms.Problem {
	panic("admission does not redraw")
}
