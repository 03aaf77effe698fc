package inventory

import (
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/table"
)

var columns = []table.Column{
	{Names: []string{"period", "t", "day", "week", "month", "quarter", "year", "date"}, Optional: true, Label: true},
	{Names: []string{"demand"}},
	{Names: []string{"setup", "setupcost", "orderingcost", "fixedcost"}},
	{Names: []string{"holding", "holdingcost", "carryingcost"}},
	{Names: []string{"unit", "unitcost", "variablecost"}, Optional: true},
}

// importTable reads a table by period as Wagner and Whitin's problem: the store
// never fills, and a shortage costs more than any way of avoiding it.
func importTable(text string, r *mechanisms.Rand, rules mechanisms.Rules) (mechanisms.Problem, error) {
	t, err := table.Read(text, columns, maxPeriods)
	if err != nil {
		return nil, err
	}
	demand, err := table.Whole(t.Numbers["demand"], maxQuantity)
	if err != nil {
		return nil, err
	}
	n := len(demand)
	costs, scale, err := table.Fixed(slices.Concat(t.Numbers["setup"], t.Numbers["holding"], t.Numbers["unit"]), maxCost)
	if err != nil {
		return nil, err
	}
	costs = append(costs, make([]int64, 3*n-len(costs))...) // with no unit column, units are free
	rows, err := table.Chronology(t.Labels, n)
	if err != nil {
		return nil, err
	}

	p := blank(rules)
	p.Scale, p.Capacity = scale, 1
	var setups, holdings int64
	for _, row := range rows {
		d := demand[row]
		forecast := r.Between((100*d+99+noise)/(100+noise), d+d*noise/100)
		p.Demand, p.Forecast = append(p.Demand, d), append(p.Forecast, forecast)
		p.Setup, p.Holding, p.Unit = append(p.Setup, costs[row]), append(p.Holding, costs[n+row]), append(p.Unit, costs[2*n+row])
		// Public values come from the forecasts, so that they tell nothing more.
		p.Capacity += highest(forecast)
		setups += costs[row]
		holdings += costs[n+row]
	}
	p.Fee = max(setups/int64(n)/25, 1)
	p.Shortage = slices.Max(p.Setup) + slices.Max(p.Unit) + holdings + 1
	if p.backlog {
		p.Late = p.Shortage
	}
	if p.lead {
		p.Opening = max(highest(p.Forecast[0]), 1)
	}
	return p, nil
}

// highest is the most demand that a forecast allows.
func highest(forecast int64) int64 { return forecast + forecast*noise/100 }
