package qp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// guess runs an active-set method in floating point, and marks the z that it
// leaves free. Each round solves the conditions for the free z, then frees or
// fixes the one that breaks them most. If it meets a singular set or runs out
// of rounds, it returns the last set that it could solve.
func (p *program) guess() []bool {
	rows := p.conditions()
	size := len(rows)
	q := mat.NewVecDense(size, nil)
	for k, row := range rows {
		q.SetVec(k, float64(row[size]))
	}
	solved, free := make([]bool, size), make([]bool, size)
	for k := range p.gain {
		free[k] = true
	}
	for range 4 * size {
		// w − M·z = q, in the unknowns z[k] where it is free and w[k] where not.
		basis := mat.NewDense(size, size, nil)
		for k := range size {
			if !free[k] {
				basis.Set(k, k, 1)
				continue
			}
			for i, row := range rows {
				basis.Set(i, k, -float64(row[k]))
			}
		}
		var values mat.VecDense
		if values.SolveVec(basis, q) != nil {
			break
		}
		solved = slices.Clone(free)
		worst := floats.MinIdx(values.RawVector().Data)
		if values.AtVec(worst) > -1e-6 {
			break
		}
		free[worst] = !free[worst]
	}
	return solved
}
