// Package spread is the public, long-tailed distribution of a true value about
// its estimate.
package spread

import (
	"errors"
	"slices"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/internal/check"
)

// Bands are the edges of equally likely bands, in percent of an estimate.
type Bands []int64

// Field describes bands in a Brief.
var Field = mechanisms.Field{
	Name: "bands",
	Doc: "the edges of equally likely bands, in percent and in rising order. A true value is its estimate times a percentage, " +
		"rounded down; for each value one band is drawn, then a percentage evenly between its two edges. " +
		"The number of edges varies, and [100, 100] means that the estimates are exact",
}

// Lognormal has the deciles of a lognormal with σ = 1. The outer edges give the
// first and last bands about the means of its tails.
func Lognormal() Bands { return Bands{10, 28, 43, 59, 78, 100, 129, 169, 232, 360, 920} }

// Exact makes every value its estimate.
func Exact() Bands { return Bands{100, 100} }

// Check validates bands that may come from anyone.
func (b Bands) Check() error {
	if !slices.IsSorted(b) {
		return errors.New("bands must never fall from one edge to the next")
	}
	return check.First(check.Value("the number of edges in bands", len(b), 2, 21), check.List("bands", b, len(b), 0, 10_000))
}

// Draw returns a true value.
func (b Bands) Draw(r *mechanisms.Rand, estimate int64) int64 {
	i := r.Index(len(b) - 1)
	return estimate * r.Between(b[i], b[i+1]) / 100
}

// Fine is the number of counts to a unit in what [Bands.MeanAbove] takes and gives.
const Fine = 800

// MeanAbove returns the mean of the greater of a true value and least, taking
// four evenly spaced points in each band.
func (b Bands) MeanAbove(estimate, least int64) int64 {
	var sum int64
	for i := range len(b) - 1 {
		for eighth := int64(1); eighth < 8; eighth += 2 {
			sum += max(estimate*(b[i]*(8-eighth)+b[i+1]*eighth), least)
		}
	}
	return sum / int64(4*(len(b)-1))
}
