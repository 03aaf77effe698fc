package familytest

import (
	"errors"
	"fmt"
	"math"

	"github.com/orrery/orrery/mechanisms"
)

// The signal bands: bounds on mean reward at the default size.
const (
	mostRandom  = 0.2
	mostIdle    = 0.02
	leastOnline = 0.4
	// leastProbeGain is online's lead over blind, where there are probes to choose.
	leastProbeGain = 0.15
	// mostRedrawn is the share of draws whose optimum is too near the default.
	mostRedrawn = 0.15
)

// A mean gathers observations.
type mean struct{ n, sum, squares float64 }

func (m *mean) add(v float64) { m.n, m.sum, m.squares = m.n+1, m.sum+v, m.squares+v*v }

func (m mean) value() float64 { return m.sum / m.n }

func (m mean) standardError() float64 {
	return math.Sqrt(max(m.squares/m.n-m.value()*m.value(), 0) / m.n)
}

// signal checks that reward tells good play from bad.
func signal(s subject) error {
	rewards := map[mechanisms.Policy]*mean{}
	for _, policy := range mechanisms.Policies() {
		rewards[policy] = new(mean)
	}
	var redrawn, whenInformed, probeGain, informedGain mean
	optional := false
	for seed := range s.effort(40, 1000) {
		x, err := s.draw(seed, nil)
		if err != nil {
			return err
		}
		task := x.task
		if task.HasSignal() {
			redrawn.add(0)
		} else {
			redrawn.add(1)
			if task, err = s.family.Task(uint64(seed), nil, s.rules); err != nil {
				return err
			}
		}
		reward := map[mechanisms.Policy]float64{}
		for _, policy := range mechanisms.Policies() {
			play, err := played(task, policy, mechanisms.Hidden, uint64(seed))
			if err != nil {
				return fmt.Errorf("seed %d: %w", seed, err)
			}
			reward[policy] = play.Reward()
			rewards[policy].add(play.Reward())
			if policy == mechanisms.Default {
				optional = optional || skipsAProbe(task.Brief(), play.Moves())
			}
		}
		play, err := played(task, mechanisms.Online, mechanisms.Informed, 0)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		whenInformed.add(play.Reward())
		informedGain.add(play.Reward() - reward[mechanisms.Online])
		probeGain.add(reward[mechanisms.Online] - reward[mechanisms.Blind])
	}

	line := ""
	for _, policy := range mechanisms.Policies() {
		line += fmt.Sprintf("%s %.3f, ", policy, rewards[policy].value())
	}
	s.logf("%sinformed online %.3f, redrawn %.3f", line, whenInformed.value(), redrawn.value())

	// The short run has few seeds, so it fails only a mean that is clearly outside.
	allowance := float64(s.effort(3, 0))
	var faults []error
	band := func(what string, m mean, least, most float64) {
		if slack := allowance * m.standardError(); m.value()+slack < least || m.value()-slack > most {
			faults = append(faults, fmt.Errorf("%s is %.3f over %g seeds, outside %g to %g", what, m.value(), m.n, least, most))
		}
	}
	band("the mean reward of random", *rewards[mechanisms.Random], 0, mostRandom)
	band("the mean reward of idle", *rewards[mechanisms.Idle], 0, mostIdle)
	band("the mean reward of online", *rewards[mechanisms.Online], leastOnline, 1)
	band("what online gains from being informed", informedGain, 0, 1)
	band("the share of tasks drawn again", redrawn, 0, mostRedrawn)
	if optional && s.isDefault() {
		band("online's lead over blind", probeGain, leastProbeGain, 1)
	}
	return errors.Join(faults...)
}

// skipsAProbe reports whether there is a kind of probe that the moves do without.
func skipsAProbe(b mechanisms.Brief, moves []mechanisms.Move) bool {
	for _, form := range b.Moves {
		if form.Kind == mechanisms.Probe && !uses(moves, form.Name) {
			return true
		}
	}
	return false
}
