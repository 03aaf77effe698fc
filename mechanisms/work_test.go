package mechanisms_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/knapsack"
)

// A slow problem is a knapsack whose solver is heavy, and waits to be let go.
type slow struct {
	mechanisms.Problem
	begun   *atomic.Int32
	release chan struct{}
}

func (s slow) Solve(work *mechanisms.Work) (mechanisms.Solution, error) {
	if err := work.Spend(400_000_000); err != nil {
		return mechanisms.Solution{}, err
	}
	s.begun.Add(1)
	<-s.release
	return s.Problem.Solve(work)
}

// solving asks for the seeds' tasks at once, and returns how many solves ran together.
func solving(t *testing.T, seeds ...uint64) (together int32) {
	var begun, asked atomic.Int32
	release, family := make(chan struct{}), *knapsack.Family
	family.Draw = func(r *mechanisms.Rand, size mechanisms.Size, rules mechanisms.Rules) mechanisms.Problem {
		return slow{knapsack.Family.Draw(r, size, rules), &begun, release}
	}
	var all sync.WaitGroup
	for _, seed := range seeds {
		all.Go(func() {
			asked.Add(1)
			if _, err := family.Task(seed, nil, nil); err != nil {
				t.Error(err)
			}
		})
	}
	for begun.Load() == 0 || int(asked.Load()) < len(seeds) {
		time.Sleep(time.Millisecond)
	}
	// A light solve waits for none of them. By its end the others have had their chance to begin.
	testenv.Must(knapsack.Family.Task(1, nil, nil))(t)
	time.Sleep(50 * time.Millisecond)
	together = begun.Load()
	close(release)
	all.Wait()
	return together
}

func TestHeavySolvesQueueAndEqualOnesAreShared(t *testing.T) {
	if n := solving(t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12); n > 4 {
		t.Errorf("%d heavy solves ran together", n)
	}
	if n := solving(t, slices.Repeat([]uint64{7}, 16)...); n != 1 {
		t.Errorf("one seed was solved %d times at once", n)
	}
}
