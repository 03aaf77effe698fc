// Package shard divides a run among machines.
package shard

import (
	"errors"
	"strconv"
	"strings"
)

// most keeps the arithmetic of Range far from overflow.
const most = 1_000_000

// A Shard is one of Count parts of a run, counting from 1. The zero value is the whole run.
type Shard struct{ Index, Count int }

// Parse reads "I/N".
func Parse(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errI := strconv.Atoi(strings.TrimSpace(index))
	n, errN := strconv.Atoi(strings.TrimSpace(count))
	s := Shard{i, n}
	if errI != nil || errN != nil || s == (Shard{}) {
		return Shard{}, errForm
	}
	return s, s.Check()
}

var errForm = errors.New("a shard is I/N, with I from 1 to N and N at most 1000000")

// Check refuses a shard that is no part of a run.
func (s Shard) Check() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > most) {
		return errForm
	}
	return nil
}

// Range returns the shard's part of n jobs. Parts are contiguous, so their outputs
// in order are the whole run's. A part is empty if there are more parts than jobs.
func (s Shard) Range(n int) (from, to int) {
	if s.Count == 0 {
		return 0, n
	}
	return n * (s.Index - 1) / s.Count, n * s.Index / s.Count
}
