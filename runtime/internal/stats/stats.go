// Package stats sums up the rewards in trace files, for evaluation and reports.
package stats

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/tracefile"
	"github.com/orrery/orrery/runtime/trace"
)

// resamples puts the error of an interval's ends well below the last digit shown.
const resamples = 2000

// A Sample is what statistics need of one episode.
type Sample struct {
	// Family is the bundle's name for a listed task.
	Family, Player, Bundle string
	View                   mechanisms.View
	// Task identifies the task, whichever bundle played it.
	Task          string
	Seed          uint64
	Reward, Score float64
	Steps, Faults int
	Tokens        int64
	// CheckerFault is set if the reward is 0 because checking failed.
	CheckerFault bool
	// Listed is set if the task is one of a task set.
	Listed bool
	// Rewarded is unset if Reward and Score mean nothing.
	Rewarded bool
	// Refused counts the steps that were [Refused].
	Refused int
	// Why says the most that is known of End: the cause of a cut-off, a model's stop reason, or End itself.
	End trace.End
	Why string
}

// Of returns a trace's sample, and whether it has a reward. Without one, the sample only says what was played.
func Of(t *trace.Trace, reward trace.Reward) (Sample, bool) {
	sum := sha256.Sum256(append(jsontext.Canonical(t.Task), t.Base...))
	s := Sample{
		Family: Family(t), CheckerFault: t.Fault != "", Player: Player(t), Bundle: t.Bundle, View: t.View, Task: string(sum[:16]),
		Steps: len(t.Steps), Faults: t.Faults, Tokens: t.Tokens.Input + t.Tokens.Output,
		Listed: t.TaskID != "", End: t.End, Why: cmp.Or(t.Cause, t.Stop, string(t.End)),
	}
	for _, step := range t.Steps {
		if Refused(step) {
			s.Refused++
		}
	}
	if t.Seed != nil {
		s.Seed = *t.Seed
	}
	if t.Reward == nil || t.Score == nil {
		return s, false
	}
	s.Reward, s.Score, s.Rewarded = *reward.Of(t.Outcome), *t.Score, true
	return s, true
}

// Solved reports whether the episode earned reward 1. It reads the score, which no choice of reward rounds.
func (s Sample) Solved() bool { return s.Score >= 1 }

// Family names what an episode's figures are counted under.
func Family(t *trace.Trace) string {
	if t.TaskID == "" {
		return t.Family
	}
	return cmp.Or(t.Name, fmt.Sprintf("%.12s", t.Bundle))
}

// Player names who played an episode.
func Player(t *trace.Trace) string {
	if t.Model != "" {
		return t.Policy + " " + t.Model
	}
	return cmp.Or(t.Policy, "unnamed")
}

// Read returns the samples in a trace file that have a reward.
func Read(path string, reward trace.Reward) ([]Sample, error) {
	samples, _, err := ReadAll(path, reward)
	return samples, err
}

// ReadAll is [Read], and gives the other samples too.
func ReadAll(path string, reward trace.Reward) (samples, unrewarded []Sample, err error) {
	if err := reward.Check(); err != nil {
		return nil, nil, err
	}
	for t, err := range tracefile.Distinct(path) {
		if err != nil {
			return nil, nil, err
		}
		if s, ok := Of(t, reward); ok {
			samples = append(samples, s)
		} else {
			unrewarded = append(unrewarded, s)
		}
	}
	if len(samples) > 0 {
		return samples, unrewarded, nil
	}
	if t := TroublesOf(unrewarded); t.CutOff > 0 {
		return nil, nil, fmt.Errorf("%s: no episode in it has a reward; cut off: %s", path, Tally(t.Causes))
	}
	return nil, nil, fmt.Errorf("%s: no episode in it has a reward", path)
}

// Split sorts samples by a key, and returns the keys in order of first appearance.
func Split[K comparable](samples []Sample, key func(Sample) K) ([]K, map[K][]Sample) {
	var keys []K
	parts := map[K][]Sample{}
	for _, s := range samples {
		k := key(s)
		if parts[k] == nil {
			keys = append(keys, k)
		}
		parts[k] = append(parts[k], s)
	}
	return keys, parts
}

// Mean returns the mean of one figure of the samples.
func Mean(samples []Sample, figure func(Sample) float64) float64 {
	sum := 0.0
	for _, s := range samples {
		sum += figure(s)
	}
	return sum / float64(len(samples))
}

// Reward is the figure that most means are of.
func Reward(s Sample) float64 { return s.Reward }

// Bootstrap returns the mean of values and its 95% percentile interval. The
// result does not depend on their order.
func Bootstrap(values []float64) (mean, low, high float64) {
	values = slices.Sorted(slices.Values(values))
	n := float64(len(values))
	for _, v := range values {
		mean += v
	}
	r := mechanisms.NewRand("bootstrap")
	means := make([]float64, resamples)
	for i := range means {
		for range values {
			means[i] += values[r.Index(len(values))]
		}
	}
	slices.Sort(means)
	return mean / n, means[resamples/40] / n, means[resamples-1-resamples/40] / n
}

// An Interval is a mean with its 95% bootstrap interval. One task gives no interval.
type Interval struct {
	Mean float64  `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
}

func intervalOf(values []float64) Interval {
	mean, low, high := Bootstrap(values)
	if len(values) < 2 {
		return Interval{Mean: mean}
	}
	return Interval{mean, &low, &high}
}

func (i Interval) String() string {
	if i.Low == nil {
		return fmt.Sprintf("%.3f", i.Mean)
	}
	return fmt.Sprintf("%.3f [%.3f, %.3f]", i.Mean, *i.Low, *i.High)
}

// A Summary describes one player's episodes.
type Summary struct {
	Episodes int `json:"episodes"`
	Tasks    int `json:"tasks"`
	// Reward is the mean over tasks. Tasks are what is resampled, since episodes of
	// one task are not independent.
	Reward Interval `json:"reward"`
	Score  float64  `json:"score"`
	// Equal is the share of groups whose rewards are all equal, which give GRPO no
	// gradient. It is nil if no task was played twice.
	Equal  *float64 `json:"equal_groups"`
	Steps  float64  `json:"steps"`
	Tokens float64  `json:"tokens"`
	Faults int      `json:"faults"`
	// CheckerFaults counts the episodes that scored 0 because checking failed.
	CheckerFaults int `json:"checker_faults,omitempty"`
}

// Summarise describes samples, of which there must be at least one.
func Summarise(samples []Sample) Summary {
	tasks, byTask := Split(samples, func(s Sample) string { return s.Task })
	means := make([]float64, len(tasks))
	for i, task := range tasks {
		means[i] = Mean(byTask[task], Reward)
	}
	sum := Summary{
		Episodes: len(samples), Tasks: len(tasks), Reward: intervalOf(means),
		Score:  Mean(samples, func(s Sample) float64 { return s.Score }),
		Steps:  Mean(samples, func(s Sample) float64 { return float64(s.Steps) }),
		Tokens: Mean(samples, func(s Sample) float64 { return float64(s.Tokens) }),
	}
	for _, s := range samples {
		if sum.Faults += s.Faults; s.CheckerFault {
			sum.CheckerFaults++
		}
	}
	_, groups := Split(samples, func(s Sample) string { return s.Bundle + s.Task + string(s.View) })
	repeated, equal := 0, 0
	for _, group := range groups {
		if len(group) > 1 {
			repeated++
			if !slices.ContainsFunc(group, func(s Sample) bool { return s.Reward != group[0].Reward }) {
				equal++
			}
		}
	}
	if repeated > 0 {
		sum.Equal = new(float64(equal) / float64(repeated))
	}
	return sum
}

// A Comparison sets two sets of episodes side by side on the tasks that both played.
type Comparison struct {
	Pairs int `json:"pairs"`
	// Unpaired counts the tasks that only one of them played.
	Unpaired int     `json:"unpaired"`
	A        float64 `json:"a"`
	B        float64 `json:"b"`
	// Difference is A less B.
	Difference Interval `json:"difference"`
	// Better and Worse count the pairs in which A is above and below B.
	Better int `json:"better"`
	Worse  int `json:"worse"`
}

// Compare pairs samples by a key. With no pairs, only the counts are set.
func Compare(a, b []Sample, key func(Sample) string) Comparison {
	keys, inA := Split(a, key)
	_, inB := Split(b, key)
	var c Comparison
	var differences []float64
	for _, k := range keys {
		if inB[k] == nil {
			continue
		}
		x, y := Mean(inA[k], Reward), Mean(inB[k], Reward)
		c.A, c.B, differences = c.A+x, c.B+y, append(differences, x-y)
		if x > y {
			c.Better++
		} else if x < y {
			c.Worse++
		}
	}
	c.Pairs = len(differences)
	c.Unpaired = len(inA) + len(inB) - 2*c.Pairs
	if c.Pairs > 0 {
		c.A, c.B, c.Difference = c.A/float64(c.Pairs), c.B/float64(c.Pairs), intervalOf(differences)
	}
	return c
}
