package lp

import (
	"fmt"
	"slices"
	"testing"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

// Product 0 earns 10/3 a unit of the resource and product 1 earns 1.
func TestWorkedExample(t *testing.T) {
	for _, c := range []struct {
		rules, extra string
		optimum      float64
		plan         string
	}{
		{`"leftovers": "expire"`, "", 10 + 7 + 10./3, "[make(0, 1000) make(1, 3500) advance() make(0, 333) advance()]"},
		{`"leftovers": "carry"`, "", 110. / 3, "[make(0, 1000) advance() make(0, 2666) advance()]"},
		{`"leftovers": "carry", "minimums": "yes"`, `"minimum": [0, 1], "penalty": 9,`, 32, "[make(0, 1000) make(1, 1000) advance() make(0, 2000) advance()]"},
		{`"leftovers": "carry", "minimums": "yes"`, `"minimum": [0, 1], "penalty": 1,`, 110./3 - 1, "[make(0, 1000) advance() make(0, 2666) advance()]"},
	} {
		task, err := Family.Decode(fmt.Appendf(nil, `{"family": "lp", "version": 1, "rules": {%s}, "hidden": {"margin": [10, 2]},
			"public": {%s "estimate": [5, 5], "usage": [[3], [2]], "supply": [[10], [1]], "demand": [[1, 9], [9, 9]], "fee": 1}}`, c.rules, c.extra))
		if err != nil {
			t.Fatal(err)
		}
		if miss := c.optimum - task.Optimum(); miss < 0 || miss >= 0.001 || fmt.Sprint(task.Plan()) != c.plan {
			t.Errorf("%s %s: got %v by %v, want %v by %s", c.rules, c.extra, task.Optimum(), task.Plan(), c.optimum, c.plan)
		}
	}
}

// Every product is alike and uses nothing, at the largest size and numbers.
func TestLargestUtility(t *testing.T) {
	fill := func(n int, v int64) []int64 { return slices.Repeat([]int64{v}, n) }
	p := &problem{public{
		Estimate: fill(maxProducts, maxMoney),
		Usage:    slices.Repeat([][]int64{fill(maxResources, 0)}, maxProducts),
		Supply:   slices.Repeat([][]int64{fill(maxResources, maxSupply)}, maxPeriods),
		Demand:   slices.Repeat([][]int64{fill(maxProducts, maxUnits)}, maxPeriods),
		Minimum:  fill(maxProducts, maxUnits),
		Penalty:  maxMoney,
		rules:    rules{carry: true, minimums: true},
	}, hidden{fill(maxProducts, maxMoney)}}
	task, err := Family.Solve(p, mechanisms.Rules{"leftovers": "carry", "minimums": "yes"})
	if err != nil {
		t.Fatal(err)
	}
	if want := float64(maxProducts * maxPeriods * maxUnits * maxMoney); task.Optimum() != want || want*grid > check.Exact {
		t.Errorf("got %v, want %v, in fewer than 2^53 steps", task.Optimum(), want)
	}
}
