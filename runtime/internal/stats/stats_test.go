package stats

import (
	"fmt"
	"math"
	"testing"
)

// The mean of 400 fair coins has a 95% interval of 0.5 ± 1.96 × 0.5 / √400.
func TestBootstrapMatchesTheNormalInterval(t *testing.T) {
	coins := make([]float64, 400)
	for i := range coins {
		coins[i] = float64(i % 2)
	}
	if mean, low, high := Bootstrap(coins); mean != 0.5 || math.Abs(low-0.451) > 0.006 || math.Abs(high-0.549) > 0.006 {
		t.Errorf("got %v [%v, %v]", mean, low, high)
	}
}

func groups(rewards ...[]float64) []Sample {
	var samples []Sample
	for task, group := range rewards {
		for _, r := range group {
			samples = append(samples, Sample{Task: fmt.Sprint(task), Reward: r})
		}
	}
	return samples
}

func TestATaskCountsOnceHoweverOftenItWasPlayed(t *testing.T) {
	s := Summarise(groups([]float64{1, 1, 1, 1, 1}, []float64{0, 0.5}, []float64{0.25}))
	if s.Episodes != 8 || s.Tasks != 3 || s.Reward.Mean != 0.5 || *s.Equal != 0.5 || *s.Reward.Low != 0.25 {
		t.Errorf("got %+v, reward %v", s, s.Reward)
	}
	if s := Summarise(groups([]float64{0.5})); s.Equal != nil || s.Reward.String() != "0.500" {
		t.Errorf("one episode gave %+v", s)
	}
}

func TestPairingCancelsTheSpreadBetweenTasks(t *testing.T) {
	a := groups([]float64{0.25}, []float64{1, 0.5}, []float64{1}, []float64{0})
	b := groups([]float64{0}, []float64{0.5}, []float64{0.75})
	c := Compare(a, b, func(s Sample) string { return s.Task })
	if c.Pairs != 3 || c.Unpaired != 1 || c.Better != 3 || c.Worse != 0 || c.Difference.String() != "0.250 [0.250, 0.250]" {
		t.Errorf("got %+v, difference %v", c, c.Difference)
	}
}
