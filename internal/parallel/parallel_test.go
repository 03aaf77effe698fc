package parallel

import (
	"context"
	"errors"
	"iter"
	"slices"
	"testing"
)

func TestOrderedKeepsTheOrderOfTheJobs(t *testing.T) {
	second := make(chan struct{})
	var kept []int
	err := Ordered(t.Context(), 2, Count(100), func(_ context.Context, n int) (int, error) {
		switch n {
		case 0:
			<-second
		case 2:
			close(second)
		}
		return n, nil
	}, func(n int) error { kept = append(kept, n); return nil })
	if err != nil || !slices.Equal(kept, slices.Collect(Count(100))) {
		t.Errorf("kept %v, error %v", kept, err)
	}
}

func TestFinishedWorkOutlivesAnError(t *testing.T) {
	failed := errors.New("failed")
	type runner func(context.Context, int, iter.Seq[int], func(context.Context, int) (int, error), func(int) error) error
	for name, run := range map[string]runner{"Ordered": Ordered[int, int], "Each": Each[int, int]} {
		var kept []int
		err := run(t.Context(), 2, Count(1000), func(ctx context.Context, n int) (int, error) {
			switch {
			case n == 3:
				return 0, failed
			case n == 0 || n > 3:
				<-ctx.Done()
				return 0, ctx.Err()
			}
			return n, nil
		}, func(n int) error { kept = append(kept, n); return nil })
		if !errors.Is(err, failed) || !slices.Equal(kept, []int{1, 2}) {
			t.Errorf("%s kept %v, with the error %v", name, kept, err)
		}
	}
}
