package mechanisms

import "fmt"

// workLimit is a few seconds of solving.
const workLimit = 2_000_000_000

// Work counts a solver's effort, so that a task from a stranger is refused at
// the same point on every machine. A unit is about one step of an inner loop.
type Work struct{ spent int64 }

// Spend counts n units, and fails once the limit is passed. A solver spends
// before it allocates.
func (w *Work) Spend(n int64) error {
	if n < 0 || n > workLimit-w.spent {
		return fmt.Errorf("solving it would pass the work limit of %d steps; use a smaller size or smaller numbers", int64(workLimit))
	}
	w.spent += n
	return nil
}
