package lp

import (
	"math"

	"gonum.org/v1/gonum/mat"
	convex "gonum.org/v1/gonum/optimize/convex/lp"
)

// guess solves the program with gonum, and marks the variables and slacks that
// come out positive. It returns nil where gonum fails.
func (p *program) guess() []bool {
	// gonum reads each column up to three times to set up, then one an iteration,
	// and needs about one iteration a row.
	rows := len(p.use)
	return p.guessWithin(rows * (3*(len(p.gain)+rows) + 4*rows))
}

func (p *program) guessWithin(reads int) (positive []bool) {
	defer func() {
		if recover() != nil {
			positive = nil
		}
	}()
	m, n := len(p.use), len(p.gain)
	a, b, c, slacks := mat.NewDense(m, n+m, nil), make([]float64, m), make([]float64, n+m), make([]int, m)
	for j, gain := range p.gain {
		c[j] = -float64(gain)
	}
	// A slack for each row gives the full rank that gonum needs, and a feasible start.
	for i, use := range p.use {
		for j, u := range use {
			a.Set(i, j, float64(u))
		}
		a.Set(i, n+i, 1)
		slacks[i] = n + i
		// Uneven nudges break ties between rows, on which gonum is slow or cycles,
		// and leave every basic variable positive, which shows the basis.
		b[i] = float64(p.limit[i]) + math.Sqrt(float64(i+2))/1000
	}
	_, x, err := convex.Simplex(c, &rationed{a, reads}, b, 1e-9, slacks)
	if err != nil {
		return nil
	}
	for _, v := range x {
		positive = append(positive, v > 0)
	}
	return positive
}

// rationed is a matrix that panics after a number of reads. gonum's Simplex has
// no iteration limit and can cycle, and this is the only way to stop it.
type rationed struct {
	mat.Matrix
	reads int
}

func (r *rationed) At(i, j int) float64 {
	if r.reads--; r.reads < 0 {
		panic("lp: too many iterations")
	}
	return r.Matrix.At(i, j)
}
