// Package tableau pivots a system of linear equations in exact arithmetic.
package tableau

import (
	"math/big"
	"slices"

	"github.com/orrery/orrery/mechanisms"
)

// A Tableau gives each basic variable in terms of the others, which are zero:
//
//	denominator × Basic[i] = Σ At(i, j) × Nonbasic[j] + Constant(i)
//
// Every entry stays a determinant of the first tableau (Edmonds's integer
// pivoting), so divisions are exact and no fraction is ever reduced.
type Tableau struct {
	// Basic and Nonbasic give the variable of each row and of each column.
	Basic, Nonbasic []int

	rows        [][]big.Int
	denominator big.Int
	work        *mechanisms.Work
}

// New returns the tableau of rows that each end with their constant. The
// variables are numbered by column first, then by row.
func New(rows [][]int64, work *mechanisms.Work) *Tableau {
	t := &Tableau{work: work}
	t.denominator.SetInt64(1)
	n := len(rows[0]) - 1
	for j := range n {
		t.Nonbasic = append(t.Nonbasic, j)
	}
	for i, row := range rows {
		t.Basic = append(t.Basic, n+i)
		t.rows = append(t.rows, make([]big.Int, n+1))
		for j, v := range row {
			t.rows[i][j].SetInt64(v)
		}
	}
	return t
}

// At returns an entry, which the caller must not change.
func (t *Tableau) At(row, column int) *big.Int { return &t.rows[row][column] }

// Constant returns a row's constant, which the caller must not change.
func (t *Tableau) Constant(row int) *big.Int { return t.At(row, len(t.Nonbasic)) }

// Row returns the row of a variable, or -1 if it is not basic.
func (t *Tableau) Row(variable int) int { return slices.Index(t.Basic, variable) }

// Column returns the column of a variable, or -1 if it is basic.
func (t *Tableau) Column(variable int) int { return slices.Index(t.Nonbasic, variable) }

// Value returns the value of a variable.
func (t *Tableau) Value(variable int) *big.Rat {
	if row := t.Row(variable); row >= 0 {
		return new(big.Rat).SetFrac(t.Constant(row), &t.denominator)
	}
	return new(big.Rat)
}

// Pivot exchanges the variables of a row and a column, whose entry is not zero.
// It fails only at the work limit, which ends any run of pivots.
func (t *Tableau) Pivot(row, column int) error {
	const entryWork = 10
	if err := t.work.Spend(int64(len(t.rows) * len(t.rows[row]) * (entryWork + t.denominator.BitLen()/16))); err != nil {
		return err
	}
	var pivot, factor, sum, product, remainder big.Int
	solved := t.rows[row]
	pivot.Set(&solved[column])
	solved[column].Neg(&t.denominator)
	if pivot.Sign() > 0 {
		for j := range solved {
			solved[j].Neg(&solved[j])
		}
	}
	pivot.Abs(&pivot)
	for i, other := range t.rows {
		if i == row {
			continue
		}
		factor.Set(&other[column])
		other[column].SetInt64(0)
		for j := range other {
			sum.Add(sum.Mul(&other[j], &pivot), product.Mul(&factor, &solved[j]))
			other[j].QuoRem(&sum, &t.denominator, &remainder)
		}
	}
	t.denominator.Set(&pivot)
	t.Basic[row], t.Nonbasic[column] = t.Nonbasic[column], t.Basic[row]
	return nil
}

// Enter makes basic as many of the wanted variables as it can, each in place of
// one that is not wanted. It is how a guess at the answer is taken up.
func (t *Tableau) Enter(wanted []bool) error {
	for column := range t.Nonbasic {
		if !wanted[t.Nonbasic[column]] {
			continue
		}
		for row, variable := range t.Basic {
			if !wanted[variable] && t.At(row, column).Sign() != 0 {
				if err := t.Pivot(row, column); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

// Floor rounds down a value that fits an int64.
func Floor(v *big.Rat) int64 { return new(big.Int).Div(v.Num(), v.Denom()).Int64() }
