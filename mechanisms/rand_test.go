package mechanisms_test

import (
	"fmt"
	"testing"

	"github.com/orrery/orrery/mechanisms"
)

// Every stored seed depends on this stream.
func TestRandIsPinned(t *testing.T) {
	r := mechanisms.NewRand("pinned", 1)
	got := fmt.Sprint(r.Seed(), r.Between(-1000, 1000), r.Around(500, 10), r.Perm(5))
	if want := "2728303354260648 -862 519 [0 3 2 1 4]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if mechanisms.NewRand(1, 23).Seed() == mechanisms.NewRand(12, 3).Seed() {
		t.Error("labels run together")
	}
}

func TestRandIsEven(t *testing.T) {
	const draws = 60_000
	r := mechanisms.NewRand("even")
	for name, c := range map[string]struct {
		outcomes int
		draw     func() any
	}{
		"Between": {5, func() any { return r.Between(-2, 2) }},
		"Around":  {5, func() any { return r.Around(-20, 10) }},
		"Chance":  {2, func() any { return r.Chance(50) }},
		"Perm":    {6, func() any { return [3]int(r.Perm(3)) }},
	} {
		counts := map[any]int{}
		for range draws {
			counts[c.draw()]++
		}
		for outcome, n := range counts {
			if share := n * c.outcomes * 100 / draws; share < 96 || share > 103 {
				t.Errorf("%s gives %v at %d%% of an even share", name, outcome, share)
			}
		}
	}
}
