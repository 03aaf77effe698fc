package spread

import (
	"math"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

func TestLognormalHasItsDecilesAndMean(t *testing.T) {
	b := Lognormal()
	for i := 1; i < 10; i++ {
		if want := 100 * math.Exp(math.Sqrt2*math.Erfinv(float64(i)/5-1)); math.Abs(float64(b[i])-want) > 0.5 {
			t.Errorf("decile %d is %d, want %.1f", i, b[i], want)
		}
	}
	if got, want := float64(b.MeanAbove(100, 0))/Fine, 100*math.Exp(0.5); math.Abs(got-want) > 5 {
		t.Errorf("the mean is %.1f, want about %.1f", got, want)
	}
}

func TestMeanAboveAgreesWithDraws(t *testing.T) {
	const draws = 100_000
	r := mechanisms.NewRand("spread")
	for _, least := range []int64{0, 1000, 5000} {
		var sum int64
		for range draws {
			sum += max(Lognormal().Draw(r, 1000), least)
		}
		if got, want := Lognormal().MeanAbove(1000, least*Fine)/Fine, sum/draws; max(got-want, want-got) > want/100 {
			t.Errorf("above %d the mean is %d, and draws give %d", least, got, want)
		}
	}
}
