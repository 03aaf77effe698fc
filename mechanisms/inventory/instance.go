package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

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
	rows, err := inOrder(t.Labels, n)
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

var (
	numbered = regexp.MustCompile(`^(\D*)(\d{1,9})(?:[.,]0+)?$`)
	isoDate  = regexp.MustCompile(`^\d{4}-\d\d(-\d\d)?\b`)
)

// inOrder returns the rows in the order of their periods. Labels that are
// numbered or are ISO dates give that order; any others leave the file's.
func inOrder(labels []table.Cell, n int) ([]int, error) {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	if labels == nil {
		return rows, nil
	}
	numbers, dated := make([]int, 0, n), true
	first := numbered.FindStringSubmatch(labels[0].Text)
	for _, label := range labels {
		if label.Text == "" {
			return nil, label.Errorf("the period is empty; if the row holds totals, remove it")
		}
		if m := numbered.FindStringSubmatch(label.Text); m != nil && first != nil && m[1] == first[1] {
			number, _ := strconv.Atoi(m[2]) // at most nine digits
			numbers = append(numbers, number)
		} else if first != nil && first[1] == "" {
			return nil, label.Errorf("period %s is not a whole number, as the first is", label)
		}
		dated = dated && isoDate.MatchString(label.Text)
	}
	switch {
	case len(numbers) == n:
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	case dated:
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(labels[a].Text, labels[b].Text) })
	default:
		return rows, nil
	}
	for k := 1; k < n; k++ {
		before, row := rows[k-1], rows[k]
		if labels[before].Text == labels[row].Text || !dated && numbers[row] != numbers[before]+1 {
			return nil, labels[row].Errorf("period %s comes next after %s of line %d; give each period one row", labels[row], labels[before], labels[before].Line)
		}
	}
	return rows, nil
}
