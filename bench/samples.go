package main

import "slices"

// A sampler takes one figure.
type sampler func() (float64, error)

// samples has a figure for each round.
type samples []float64

// inTurn runs each sampler once in every round, so that a change in the machine's speed falls on all of them.
func inTurn(rounds int, samplers ...sampler) ([]samples, error) {
	all := make([]samples, len(samplers))
	for range rounds {
		for i, sample := range samplers {
			x, err := sample()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], x)
		}
	}
	return all, nil
}

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// over divides each figure by the other's of the same round.
func (s samples) over(other samples) samples {
	ratios := make(samples, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios
}
