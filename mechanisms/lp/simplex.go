package lp

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/tableau"
)

// A program maximises gain·x over x ≥ 0 with use·x ≤ limit. No limit is
// negative, so x = 0 is feasible, and the rows bound every variable.
type program struct {
	gain  []int64
	use   [][]int64
	limit []int64
}

func (p *program) constrain(use []int64, limit int64) {
	p.use, p.limit = append(p.use, use), append(p.limit, limit)
}

// solve returns the optimal point and its value. The guess marks the variables,
// then the slacks, that are thought to be positive there. It is built exactly
// as a basis; a right one needs no further pivot, since a feasible basis with no
// improving column is a duality certificate. From any other, the simplex method
// goes on with Bland's rule, which cannot cycle.
//
// Of several optimal points it returns the lexicographically greatest, so the
// guess changes only how long it takes.
func (p *program) solve(guess []bool, work *mechanisms.Work) (x []*big.Rat, value *big.Rat, err error) {
	s := p.origin(work)
	if guess != nil {
		// The objective is a variable too, and stays basic.
		if err := s.Enter(append(slices.Clone(guess), true)); err != nil {
			return nil, nil, err
		}
		if !s.feasible() {
			s = p.origin(work)
		}
	}
	for column := s.entering(); column >= 0; column = s.entering() {
		if err := s.Pivot(s.leaving(column), column); err != nil {
			return nil, nil, err
		}
	}
	for v := range p.gain {
		x = append(x, s.Value(v))
	}
	return x, s.Value(s.Basic[s.objective]), nil
}

// A simplex has a row for each constraint, then the objective's.
type simplex struct {
	*tableau.Tableau
	objective int
}

func (p *program) origin(work *mechanisms.Work) simplex {
	var rows [][]int64
	for i, use := range p.use {
		row := make([]int64, 0, len(use)+1)
		for _, u := range use {
			row = append(row, -u)
		}
		rows = append(rows, append(row, p.limit[i]))
	}
	return simplex{tableau.New(append(rows, append(slices.Clone(p.gain), 0)), work), len(rows)}
}

func (s simplex) feasible() bool {
	for row := range s.objective {
		if s.Constant(row).Sign() < 0 {
			return false
		}
	}
	return true
}

// entering returns the improving column of the least variable, or -1.
func (s simplex) entering() int {
	best := -1
	for column, v := range s.Nonbasic {
		if (best < 0 || v < s.Nonbasic[best]) && s.improves(column) {
			best = column
		}
	}
	return best
}

// improves reports whether a column raises the objective or, leaving that
// alone, raises the first x that it changes.
func (s simplex) improves(column int) bool {
	sign := s.At(s.objective, column).Sign()
	for v := 0; sign == 0; v++ {
		if v == s.Nonbasic[column] {
			return true
		}
		if row := s.Row(v); row >= 0 {
			sign = s.At(row, column).Sign()
		}
	}
	return sign > 0
}

// leaving returns the row that a column brings to zero first; of several, that
// of the least variable.
func (s simplex) leaving(column int) int {
	var a, b big.Int
	best := -1
	for row := range s.objective {
		if s.At(row, column).Sign() >= 0 {
			continue
		}
		if best < 0 || cmp.Or(
			a.Mul(s.Constant(row), s.At(best, column)).CmpAbs(b.Mul(s.Constant(best), s.At(row, column))),
			cmp.Compare(s.Basic[row], s.Basic[best]),
		) < 0 {
			best = row
		}
	}
	return best
}
