package report

import (
	"testing"

	"github.com/orrery/orrery/runtime/trace"
)

func TestMismatchesAreShownOnlyBelowAFullReward(t *testing.T) {
	for score, want := range map[float64]int{0: 1, 0.75: 1, 1: 0} {
		var played trace.Trace
		played.Score, played.Mismatches = &score, []trace.Mismatch{{Path: "/mode", Got: `"up"`, Want: `"down"`}}
		if got := mismatchesOf(&played); len(got) != want {
			t.Errorf("at %v the page is given %v", score, got)
		}
	}
}
