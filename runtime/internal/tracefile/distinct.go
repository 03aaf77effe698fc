package tracefile

import (
	"fmt"
	"iter"

	"github.com/orrery/orrery/runtime/trace"
)

// Seen gives the number of the first episode with each ID.
type Seen map[string]int

// Repeat notes the episode of a number, and returns an error if its ID is an earlier one's.
func (s Seen) Repeat(number int, t *trace.Trace) error {
	if first, ok := s[t.ID]; ok {
		return fmt.Errorf("episode %d is a duplicate of episode %d: both have the id %.80q", number, first, t.ID)
	}
	if t.ID != "" {
		s[t.ID] = number
	}
	return nil
}

// Distinct is [trace.Open] for a reader that takes means, which a duplicate would
// bend. It stops at the first with an error.
func Distinct(path string) iter.Seq2[*trace.Trace, error] {
	return func(yield func(*trace.Trace, error) bool) {
		seen, n := Seen{}, 0
		for t, err := range trace.Open(path) {
			if n++; err == nil {
				if err = seen.Repeat(n, t); err != nil {
					t, err = nil, fmt.Errorf("%s: %w; keep one of each, as `jq -cs 'unique_by(.id)[]'` does", path, err)
				}
			}
			if !yield(t, err) || err != nil {
				return
			}
		}
	}
}
