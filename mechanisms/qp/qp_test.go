package qp

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// tiny draws from so few numbers that bounds often bind together, or with no price.
func tiny(r *mechanisms.Rand) (*public, *program) {
	n := int(r.Between(2, 3))
	v := &public{Budget: r.Between(1, 4) * grid, rules: rules{caps: r.Chance(70)}}
	var rate []int64
	for i := range int64(n) {
		rate = append(rate, r.Between(0, 4)*4)
		v.Curvature = append(v.Curvature, 2)
		v.Pairs, v.Overlap = append(v.Pairs, []int64{i, (i + 1) % int64(n)}), append(v.Overlap, r.Between(0, 1))
		if v.rules.caps {
			v.Cap = append(v.Cap, r.Between(0, 2)*grid)
		}
	}
	return v, v.program(rate)
}

// optimal checks a point without the prices that the solver uses. A feasible x
// is optimal if no feasible point lies further along the gradient at x, and the
// furthest is found by filling the steepest channels first.
func optimal(v *public, p *program, x []*big.Rat, value *big.Rat) error {
	times := func(a *big.Rat, b int64) *big.Rat { return new(big.Rat).Mul(a, big.NewRat(b, 1)) }
	var spent, along, furthest, twice big.Rat
	slope, steepest := make([]*big.Rat, len(x)), make([]int, len(x))
	for i := range x {
		if x[i].Sign() < 0 || x[i].Cmp(big.NewRat(v.limit(i), 1)) > 0 || spent.Add(&spent, x[i]).Cmp(big.NewRat(v.Budget, 1)) > 0 {
			return fmt.Errorf("%v is infeasible", x)
		}
		slope[i], steepest[i] = big.NewRat(p.gain[i], 1), i
		for j := range x {
			slope[i].Sub(slope[i], times(x[j], p.bend[i][j]))
		}
		along.Add(&along, new(big.Rat).Mul(slope[i], x[i]))
		twice.Add(&twice, times(x[i], p.gain[i]))
	}
	slices.SortFunc(steepest, func(a, b int) int { return slope[b].Cmp(slope[a]) })
	left := v.Budget
	for _, i := range steepest {
		if amount := min(left, v.limit(i)); slope[i].Sign() > 0 {
			furthest.Add(&furthest, times(slope[i], amount))
			left -= amount
		}
	}
	if furthest.Cmp(&along) != 0 {
		return fmt.Errorf("%v can be improved", x)
	}
	if twice.Add(&twice, &along).Cmp(times(value, 2)) != 0 {
		return fmt.Errorf("%v is not worth %v", x, value)
	}
	return nil
}

func TestEveryActiveSetLeadsToTheOptimum(t *testing.T) {
	r := mechanisms.NewRand("active sets")
	for range 200 {
		v, p := tiny(r)
		guess := make([]bool, len(p.gain)+len(p.limit))
		for set := range 1 << len(guess) {
			for k := range guess {
				guess[k] = set>>k&1 != 0
			}
			x, value, err := p.solve(guess, new(mechanisms.Work))
			if err == nil {
				err = optimal(v, p, x, value)
			}
			if err != nil {
				t.Fatalf("%+v from %v: %v", p, guess, err)
			}
		}
	}
}

func TestGonumFindsTheOptimumOfDrawnTasks(t *testing.T) {
	const tasks = 100
	for _, rules := range Family.RuleSets() {
		certified := 0
		for seed := range tasks {
			drawn := draw(mechanisms.NewRand(seed), mechanisms.Size{"channels": 6}, rules).(*problem)
			p := drawn.public.program(drawn.hidden.Rate)
			start, err := p.start(p.guess(), new(mechanisms.Work))
			if err != nil {
				t.Fatal(err)
			}
			if start.negative() < 0 {
				certified++
			}
		}
		if t.Logf("%s: %d of %d", rules, certified, tasks); certified < tasks*9/10 {
			t.Errorf("%s: too few of gonum's active sets were certificates", rules)
		}
	}
}

func TestRoundingDownScoresOne(t *testing.T) {
	for seed, rules := range slices.Repeat(Family.RuleSets(), 10) {
		p := draw(mechanisms.NewRand(seed), mechanisms.Size{"channels": 6}, rules).(*problem)
		task, err := Family.Solve(p, rules)
		if err != nil {
			t.Fatal(err)
		}
		program := p.public.program(p.hidden.Rate)
		x, _, err := program.solve(program.guess(), new(mechanisms.Work))
		if err != nil {
			t.Fatal(err)
		}
		play := task.Play(mechanisms.Hidden)
		for i := range x {
			if amount, _ := x[i].Float64(); amount >= 1 {
				if _, err := play.Move(mechanisms.NewMove("fund", int64(i), int64(amount))); err != nil {
					t.Fatal(err)
				}
			}
		}
		if play.Score() != 1 {
			t.Errorf("%s seed %d: rounding down scores %v", rules, seed, play.Score())
		}
		if _, err := play.Move(mechanisms.NewMove("trial", 0)); err != nil || play.Score() >= 1 {
			t.Errorf("%s seed %d: the tolerance hides a trial's fee (%v)", rules, seed, err)
		}
	}
}

// The returns are 9x − x² + 6y − y² − xy, which peak at (4, 1).
func TestWorkedExample(t *testing.T) {
	const pair = `"pairs": [[0, 1]], "overlap": [1000], `
	for _, c := range []struct{ rules, values, want string }{
		{``, pair + `"budget": 9000`, "21 [fund(0, 4000) fund(1, 1000) finish()]"},
		{``, pair + `"budget": 2000`, "14 [fund(0, 2000) finish()]"},
		{`"caps": "yes"`, pair + `"budget": 9000, "cap": [2000, 9000]`, "18 [fund(0, 2000) fund(1, 2000) finish()]"},
		{`"spend": "all"`, pair + `"budget": 9000, "penalty": 15000`, "9 [fund(0, 6000) fund(1, 3000) finish()]"},
		{`"caps": "yes", "spend": "all"`, pair + `"budget": 9000, "cap": [1000, 0], "penalty": 15000`, "-112 [fund(0, 1000) finish()]"},
		{``, `"pairs": [[0, 1]], "overlap": [2000], "budget": 9000`, "less than twice its curvature"},
		{``, `"pairs": [[1, 1]], "overlap": [1], "budget": 9000`, "names channel 1 twice"},
	} {
		task, err := Family.Decode(fmt.Appendf(nil, `{"family": "qp", "version": 1, "rules": {%s}, "hidden": {"rate": [9000, 6000]},
			"public": {%s, "estimate": [7000, 7000], "curvature": [1000, 1000], "fee": 500}}`, c.rules, c.values))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(task.Optimum(), task.Plan())
		}
		if got != c.want && (err == nil || !strings.Contains(got, c.want)) {
			t.Errorf("%s %s: got %s, want %s", c.rules, c.values, got, c.want)
		}
	}
}
