package main

import (
	"math"
)

// Random arguments almost never cancel, which is where FMA differs from x*y + z.
func init() {
	probes = append(probes, func() {
		x, y := drawFloat64(), drawFloat64()
		z := math.Ldexp(-float64(x*y), pick(0, 0, 1, -1, below(120)-60))
		try("math.FMA", func() []any { return all(math.FMA(x, y, z)) }, x, y, z)
	})
}
