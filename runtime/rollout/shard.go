package rollout

import "fmt"

// mostShards keeps the arithmetic of Range far from overflow.
const mostShards = 1_000_000

// A Shard is one of Count parts of a run, counting from 1. The zero value is the whole run.
type Shard struct{ Index, Count int }

// Range returns the shard's part of n jobs. Parts are contiguous, so their outputs
// in order are the whole run's. A part is empty if there are more parts than jobs.
func (s Shard) Range(n int) (from, to int, err error) {
	if s == (Shard{}) {
		return 0, n, nil
	}
	if s.Index < 1 || s.Index > s.Count || s.Count > mostShards {
		return 0, 0, fmt.Errorf("a shard is I/N, with I from 1 to N and N at most %d", mostShards)
	}
	return n * (s.Index - 1) / s.Count, n * s.Index / s.Count, nil
}
