package lp

import (
	"fmt"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// tiny draws from so few numbers that ties, zero columns and degenerate vertices are common.
func tiny(r *mechanisms.Rand) *program {
	n := int(r.Between(1, 4))
	numbers := func(lo, hi int64) (row []int64) {
		for range n {
			row = append(row, r.Between(lo, hi))
		}
		return row
	}
	p := &program{gain: numbers(0, 2)}
	p.constrain(numbers(1, 3), r.Between(0, 6))
	for range r.Index(4) {
		p.constrain(numbers(-1, 2), r.Between(0, 3))
	}
	return p
}

// vertex solves for the basis in a bit set by Gauss-Jordan elimination. It
// returns the objective and then x, or nil if the basis is singular or infeasible.
func vertex(p *program, basis uint) []*big.Rat {
	m, n := len(p.use), len(p.gain)
	rows := make([][]*big.Rat, m)
	for i := range rows {
		numbers := slices.Concat(p.use[i], make([]int64, m), p.limit[i:i+1])
		numbers[n+i] = 1
		for _, v := range numbers {
			rows[i] = append(rows[i], big.NewRat(v, 1))
		}
	}
	var basic []int
	for ; basis != 0; basis &= basis - 1 {
		j, top := bits.TrailingZeros(basis), len(basic)
		at := slices.IndexFunc(rows[top:], func(row []*big.Rat) bool { return row[j].Sign() != 0 })
		if at < 0 {
			return nil
		}
		rows[top], rows[top+at] = rows[top+at], rows[top]
		for i, row := range rows {
			if factor := new(big.Rat).Quo(row[j], rows[top][j]); i != top {
				for k := range row {
					row[k].Sub(row[k], new(big.Rat).Mul(factor, rows[top][k]))
				}
			}
		}
		basic = append(basic, j)
	}
	point := make([]*big.Rat, 1+n)
	for j := range point {
		point[j] = new(big.Rat)
	}
	for i, j := range basic {
		v := new(big.Rat).Quo(rows[i][n+m], rows[i][j])
		if v.Sign() < 0 {
			return nil
		}
		if j < n {
			point[1+j] = v
			point[0].Add(point[0], new(big.Rat).Mul(v, big.NewRat(p.gain[j], 1)))
		}
	}
	return point
}

func solved(t *testing.T, p *program, guess []bool) string {
	t.Helper()
	x, value, err := p.solve(guess, new(mechanisms.Work))
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(append([]*big.Rat{value}, x...))
}

func TestAnyGuessGivesTheGreatestVertex(t *testing.T) {
	r := mechanisms.NewRand("vertices")
	for range 300 {
		p := tiny(r)
		variables := len(p.gain) + len(p.use)
		guesses := [][]bool{nil, p.guess()}
		var best []*big.Rat
		for set := range uint(1) << variables {
			guess := make([]bool, variables)
			for v := range guess {
				guess[v] = set>>v&1 != 0
			}
			guesses = append(guesses, guess)
			if bits.OnesCount(set) != len(p.use) {
				continue
			}
			if point := vertex(p, set); slices.CompareFunc(point, best, (*big.Rat).Cmp) > 0 {
				best = point
			}
		}
		for _, guess := range guesses {
			if got, want := solved(t, p, guess), fmt.Sprint(best); got != want {
				t.Fatalf("%+v from %v: got %s, want %s", p, guess, got, want)
			}
		}
	}
}

func TestWhereGonumFails(t *testing.T) {
	// Beale's example, on which the largest-coefficient rule cycles, scaled to integers.
	beale := &program{
		gain:  []int64{75, -15000, 2, -600},
		use:   [][]int64{{25, -6000, -4, 900}, {50, -9000, -2, 300}, {0, 0, 1, 0}},
		limit: []int64{0, 0, 1},
	}
	if got, want := solved(t, beale, nil), "[5/1 1/25 0/1 1/1 0/1]"; got != want {
		t.Errorf("Beale's example: got %s, want %s", got, want)
	}
	if beale.guessWithin(1000) == nil || beale.guessWithin(30) != nil {
		t.Error("gonum should stop when, and only when, its reads run out")
	}

	// No float64 tells these gains apart.
	near := &program{gain: []int64{1 << 60, 1<<60 + 1}, use: [][]int64{{1, 1}}, limit: []int64{1}}
	if got, want := solved(t, near, near.guess()), "[1152921504606846977/1 0/1 1/1]"; got != want {
		t.Errorf("a near tie: got %s, want %s", got, want)
	}
}

func TestGonumFindsTheOptimumOfDrawnTasks(t *testing.T) {
	for _, rules := range Family.RuleSets() {
		for seed := range 15 {
			drawn := draw(mechanisms.NewRand(seed), mechanisms.Size{"products": 5, "resources": 3, "periods": 3}, rules).(*problem)
			p := drawn.public.program(drawn.hidden.Margin)
			guess := p.guess()
			if guess == nil {
				t.Fatalf("%s seed %d: gonum failed", rules, seed)
			}
			s := p.origin(new(mechanisms.Work))
			if err := s.Enter(append(guess, true)); err != nil {
				t.Fatal(err)
			}
			improvable := false
			for column := range s.Nonbasic {
				improvable = improvable || s.At(s.objective, column).Sign() > 0
			}
			if improvable || !s.feasible() {
				t.Errorf("%s seed %d: gonum's basis is no certificate", rules, seed)
			}
			if warm, cold := solved(t, p, guess), solved(t, p, nil); warm != cold {
				t.Errorf("%s seed %d: with gonum %s, without %s", rules, seed, warm, cold)
			}
		}
	}
}
