package shop

import "math/bits"

// A Set holds job j in bit j.
type Set uint32

// Has reports whether the set holds a job.
func (s Set) Has(j int) bool { return s>>j&1 != 0 }

// Without returns the set less a job.
func (s Set) Without(j int) Set { return s &^ (1 << j) }

// Len returns the number of jobs.
func (s Set) Len() int { return bits.OnesCount32(uint32(s)) }

// All yields the jobs in rising order.
func (s Set) All(yield func(int) bool) {
	for s != 0 && yield(bits.TrailingZeros32(uint32(s))) {
		s &= s - 1
	}
}

// A State is the machine between two jobs. It holds nothing hidden.
type State struct {
	*Public
	// Left holds the jobs that were neither run nor declined.
	Left        Set
	Clock, Cost int64
}

// Start returns the state before any move.
func (p *Public) Start() State { return State{Public: p, Left: 1<<len(p.Estimate) - 1} }

// Charge returns the cost of a job that finishes at the given time.
func (p *Public) Charge(j int, finish int64) int64 {
	switch {
	case !p.game.Dues:
		return p.Weight[j] * finish
	case finish <= p.Due[j]:
		return 0
	case p.game.CountLate:
		return p.Weight[j]
	}
	return p.Weight[j] * (finish - p.Due[j])
}

// Blocked reports whether a job must wait for another that is still left.
func (s State) Blocked(j int) bool {
	return s.After != nil && s.After[j] >= 0 && s.Left.Has(int(s.After[j]))
}

// Begin returns when a job would start if it were run next.
func (s State) Begin(j int) int64 {
	if s.Release == nil {
		return s.Clock
	}
	return max(s.Clock, s.Release[j])
}

// Run returns the state after a job has run.
func (s State) Run(j int, duration int64) State {
	s.Clock = s.Begin(j) + duration
	s.Cost += s.Charge(j, s.Clock)
	s.Left = s.Left.Without(j)
	return s
}
