package check

import (
	"fmt"
	"testing"
)

func TestMessages(t *testing.T) {
	for _, c := range []struct {
		err  error
		want string
	}{
		{First(nil, Value("fee", 1, 1, 1), List("due", []int64{0, 9}, 2, 0, 9), Index("job", 0, 1)), "<nil>"},
		{First(nil, Value("fee", 0, 1, 5), Value("cap", 0, 1, 5)), "fee must be from 1 to 5, not 0"},
		{List("due", nil, 2, 0, 9), "due must have 2 values, not 0"},
		{Matrix("leg", [][]int64{{1}}, 2, 1, 0, 9), "leg must have 2 rows, not 1"},
		{Matrix("leg", [][]int64{{1}, {10}}, 2, 1, 0, 9), "leg[1][0] must be from 0 to 9, not 10"},
		{Ruled("cap", false, true, nil), "the task has cap, which these rules do not use"},
		{Ruled("cap", false, false, Value("cap", 0, 1, 5)), "<nil>"},
		{Ruled("cap", true, false, Value("cap", 0, 1, 5)), "cap must be from 1 to 5, not 0"},
		{Index("job", 3, 3), "there is no job 3; they run from 0 to 2"},
	} {
		if got := fmt.Sprint(c.err); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
