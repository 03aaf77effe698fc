package qp

import (
	"math/big"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/tableau"
)

// A program maximises gain·x − ½ x·bend·x over x ≥ 0 with use·x ≤ limit. No
// limit is negative and bend is positive definite, so there is exactly one optimum.
type program struct {
	gain  []int64
	bend  [][]int64
	use   [][]int64
	limit []int64
}

// conditions returns the KKT conditions as rows of w = M·z + q, each ending with
// its q. Here z is x followed by the constraints' prices. The optimum has z ≥ 0,
// w ≥ 0, and z[k] or w[k] zero for every k.
func (p *program) conditions() [][]int64 {
	n, size := len(p.gain), len(p.gain)+len(p.limit)
	rows := make([][]int64, size)
	for k := range rows {
		rows[k] = make([]int64, size+1)
	}
	for j, gain := range p.gain {
		copy(rows[j], p.bend[j])
		rows[j][size] = -gain
	}
	for i, use := range p.use {
		for j, u := range use {
			rows[j][n+i], rows[n+i][j] = u, -u
		}
		rows[n+i][size] = p.limit[i]
	}
	return rows
}

// solve returns the optimal point and its value. The guess marks the z that are
// thought to be positive there. It is built exactly as a basis, and if no value
// is then negative, that is the KKT certificate. Otherwise the least-index
// criss-cross method (Klafszky and Terlaky) goes on, which ends from any start.
func (p *program) solve(guess []bool, work *mechanisms.Work) (x []*big.Rat, value *big.Rat, err error) {
	t, err := p.start(guess, work)
	if err != nil {
		return nil, nil, err
	}
	for k := t.negative(); k >= 0; k = t.negative() {
		if err := t.mend(k); err != nil {
			return nil, nil, err
		}
	}
	// At the optimum x·bend·x = gain·x − limit·prices.
	value = new(big.Rat)
	for k, factor := range slices.Concat(p.gain, p.limit) {
		z := t.Value(k)
		x = append(x, z)
		value.Add(value, new(big.Rat).Mul(z, big.NewRat(factor, 2)))
	}
	return x[:len(p.gain)], value, nil
}

// kkt is a tableau in which just one of z[k] and w[k] is basic, for every k.
type kkt struct{ *tableau.Tableau }

func (p *program) start(guess []bool, work *mechanisms.Work) (kkt, error) {
	wanted := slices.Clone(guess)
	for _, positive := range guess {
		wanted = append(wanted, !positive)
	}
	t := kkt{tableau.New(p.conditions(), work)}
	if err := t.Enter(wanted); err != nil {
		return kkt{}, err
	}
	if slices.ContainsFunc(t.Basic, func(v int) bool { return !wanted[v] }) { // The guess is singular.
		t = kkt{tableau.New(p.conditions(), work)}
	}
	return t, nil
}

func (t kkt) row(k int) int    { return max(t.Row(k), t.Row(len(t.Basic)+k)) }
func (t kkt) column(k int) int { return max(t.Column(k), t.Column(len(t.Basic)+k)) }

// negative returns the least k whose basic variable is negative, or -1.
func (t kkt) negative() int {
	for k := range t.Basic {
		if t.Constant(t.row(k)).Sign() < 0 {
			return k
		}
	}
	return -1
}

// mend exchanges z[k] and w[k]. If that alone is singular, it also exchanges the
// least pair that can raise the negative value; a feasible program has one.
func (t kkt) mend(k int) error {
	row, column := t.row(k), t.column(k)
	if t.At(row, column).Sign() != 0 {
		return t.Pivot(row, column)
	}
	other := 0
	for t.At(row, t.column(other)).Sign() <= 0 {
		other++
	}
	otherRow := t.row(other)
	if err := t.Pivot(row, t.column(other)); err != nil {
		return err
	}
	return t.Pivot(otherRow, column)
}
