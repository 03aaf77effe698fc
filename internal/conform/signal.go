package conform

import (
	"errors"
	"fmt"
	"math"
	"slices"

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

// The further bands, under the default rules, of a family with its own thorough policy.
const (
	// leastLead is online's lead over both blind and thorough, where probes are priced and optional.
	leastLead = 0.08
	// mostZeros is the share of tasks on which online earns nothing.
	mostZeros = 0.05
	// leastSpread is the optimum's 90th percentile over its 10th.
	leastSpread = 5
)

// A mean gathers observations.
type mean struct{ n, sum, squares float64 }

func (m *mean) add(v float64) { m.n, m.sum, m.squares = m.n+1, m.sum+v, m.squares+v*v }

func (m *mean) count(happened bool) {
	if happened {
		m.add(1)
	} else {
		m.add(0)
	}
}

func (m mean) value() float64 { return m.sum / m.n }

func (m mean) standardError() float64 {
	return math.Sqrt(max(m.squares/m.n-m.value()*m.value(), 0) / m.n)
}

// A Signal is what the scripted policies earn under one rule-set, at the default size.
type Signal struct {
	Seeds int `json:"seeds"`
	// Rewards holds each policy's mean reward, and Informed that of online in the informed view.
	Rewards  map[mechanisms.Policy]float64 `json:"rewards"`
	Informed float64                       `json:"informed"`
	// Redrawn is the share of draws with too little signal, and Zeros that of tasks on which online earns nothing.
	Redrawn float64 `json:"redrawn"`
	Zeros   float64 `json:"zeros"`
	// Spread is the optimum's 90th percentile over its 10th.
	Spread float64 `json:"spread"`
}

func (s Signal) String() (line string) {
	for _, policy := range mechanisms.Policies() {
		line += fmt.Sprintf("%s %.3f, ", policy, s.Rewards[policy])
	}
	return fmt.Sprintf("%sinformed online %.3f, redrawn %.3f, online at 0 %.3f, spread of the optimum %.1f", line, s.Informed, s.Redrawn, s.Zeros, s.Spread)
}

// signal checks that reward tells good play from bad. The short run has few seeds, so it
// fails only a mean that is clearly outside.
func signal(s subject) error {
	t, err := s.tally(s.effort(40, 1000))
	if err != nil {
		return err
	}
	s.logf("%s", t.signal())
	return errors.Join(s.bands(t, float64(s.effort(3, 0)))...)
}

// A tally gathers plays.
type tally struct {
	rewards                                                       map[mechanisms.Policy]*mean
	redrawn, whenInformed, probeGain, informedGain, thrift, zeros mean
	optima                                                        []float64
	// optional is set if the default does without some probe, and priced if thorough pays for more than it.
	optional, priced bool
}

func (s subject) tally(seeds int) (*tally, error) {
	t := &tally{rewards: map[mechanisms.Policy]*mean{}}
	for _, policy := range mechanisms.Policies() {
		t.rewards[policy] = new(mean)
	}
	for seed := range seeds {
		x, err := s.draw(seed, nil)
		if err != nil {
			return nil, err
		}
		task := x.task
		if t.redrawn.count(!task.HasSignal()); !task.HasSignal() {
			if task, err = s.family.Task(uint64(seed), nil, s.rules); err != nil {
				return nil, err
			}
		}
		if err := t.add(task, uint64(seed)); err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return t, nil
}

func (t *tally) add(task *mechanisms.Task, seed uint64) error {
	reward, paid := map[mechanisms.Policy]float64{}, map[mechanisms.Policy]int{}
	for _, policy := range mechanisms.Policies() {
		play, err := played(task, policy, mechanisms.Hidden, seed)
		if err != nil {
			return err
		}
		reward[policy] = play.Reward()
		t.rewards[policy].add(play.Reward())
		if !t.priced {
			paid[policy] = paidProbes(task, play.Moves())
		}
		if policy == mechanisms.Default {
			t.optional = t.optional || skipsAProbe(task.Brief(), play.Moves())
		}
	}
	t.priced = t.priced || paid[mechanisms.Thorough] > paid[mechanisms.Default]
	play, err := played(task, mechanisms.Online, mechanisms.Informed, 0)
	if err != nil {
		return err
	}
	t.whenInformed.add(play.Reward())
	t.informedGain.add(play.Reward() - reward[mechanisms.Online])
	t.probeGain.add(reward[mechanisms.Online] - reward[mechanisms.Blind])
	t.thrift.add(reward[mechanisms.Online] - reward[mechanisms.Thorough])
	t.zeros.count(reward[mechanisms.Online] == 0)
	t.optima = append(t.optima, math.Abs(task.Optimum()))
	return nil
}

func (t *tally) signal() Signal {
	s := Signal{Seeds: len(t.optima), Rewards: map[mechanisms.Policy]float64{}, Informed: t.whenInformed.value(), Redrawn: t.redrawn.value(), Zeros: t.zeros.value()}
	for policy, m := range t.rewards {
		s.Rewards[policy] = m.value()
	}
	// JSON has no infinity.
	if got := spread(t.optima, 0); !math.IsNaN(got) {
		s.Spread = min(got, 1e6)
	}
	return s
}

// What a family file's author can do about each band.
const (
	mendRandom  = "make bad choices cost more against good ones, or lower tuning.mistakes"
	mendIdle    = "make quitting at once clearly worse than any sensible play: a larger closing charge, or more to earn"
	mendLuck    = "raise tuning.mistakes or lower tuning.fees; make planning matter more against luck, with more varied public values; see that a probe can show every hidden value that matters"
	mendRedrawn = "the default's mistakes are too few or too lucky: raise tuning.mistakes, and offer more decisions whose public values differ"
	mendBlind   = "let hidden values change the best plan more often: raise a hidden table's `within` or spread its `factors`, or draw its `estimate` from a narrower range; or lower tuning.fees or tuning.mistakes"
	mendThrift  = "raise tuning.fees, or the fees that the probes pay"
	mendSpread  = "multiply all money by a drawn scale, such as pick(1, 2, 3, 5, 8, 13, 20)"
)

// bands lists the means that are outside their bands by more than an allowance of standard errors.
func (s subject) bands(t *tally, allowance float64) (faults []error) {
	fault := func(remedy, format string, args ...any) {
		if s.family.File != "" && remedy != "" {
			format += "\n    hint: " + remedy
		}
		faults = append(faults, fmt.Errorf(format, args...))
	}
	band := func(what string, m mean, least, most float64, remedy string) {
		if slack := allowance * m.standardError(); m.value()+slack < least || m.value()-slack > most {
			fault(remedy, "%s is %.3f over %g seeds, outside %g to %g", what, m.value(), m.n, least, most)
		}
	}
	band("the mean reward of random", *t.rewards[mechanisms.Random], 0, mostRandom, mendRandom)
	band("the mean reward of idle", *t.rewards[mechanisms.Idle], 0, mostIdle, mendIdle)
	band("the mean reward of online", *t.rewards[mechanisms.Online], leastOnline, 1, mendLuck)
	band("what online gains from being informed", t.informedGain, 0, 1, "")
	band("the share of tasks drawn again", t.redrawn, 0, mostRedrawn, mendRedrawn)
	// A file's fees and default follow its rules, so it is held to every band under them all.
	further := hasThorough(s.family, s.rules) && (s.isDefault() || s.family.File != "")
	if t.optional && s.isDefault() {
		band("online's lead over blind", t.probeGain, leastProbeGain, 1, mendBlind)
	} else if further && t.priced {
		band("online's lead over blind", t.probeGain, leastLead, 1, mendBlind)
	}
	if !further {
		return faults
	}
	if t.priced {
		band("online's lead over thorough", t.thrift, leastLead, 1, mendThrift)
	}
	band("the share of tasks on which online earns nothing", t.zeros, 0, mostZeros, mendLuck)
	if got := spread(t.optima, allowance); !(got >= leastSpread) {
		fault(mendSpread, "the optimum's 90th percentile is %.1f times its 10th, under %d", got, leastSpread)
	}
	return faults
}

// spread returns the 90th percentile over the 10th, each taken so many standard errors further out.
func spread(values []float64, allowance float64) float64 {
	slices.Sort(values)
	n := float64(len(values))
	tail := int(max(n/10-allowance*math.Sqrt(n*0.1*0.9), 0))
	return values[len(values)-1-tail] / values[tail]
}

// paidProbes counts the probes among legal moves that change the utility, or all of
// them if the brief has a fee, since that may come out of a budget instead.
func paidProbes(task *mechanisms.Task, moves []mechanisms.Move) (n int) {
	hasFee := slices.ContainsFunc(task.Brief().Public, func(f mechanisms.Field) bool { return f.Fee || f.Name == "fee" && f.Per == "" })
	play := task.Play(mechanisms.Hidden)
	for _, m := range moves {
		before := play.Utility()
		_, _ = play.Move(m)
		if form, _ := task.Brief().Form(m); form.Kind == mechanisms.Probe && (hasFee || play.Utility() != before) {
			n++
		}
	}
	return n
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
