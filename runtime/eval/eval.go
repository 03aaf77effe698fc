// Package eval plays a player beside the scripted policies under several
// conditions, and compares runs.
package eval

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/orrery/orrery/internal/pinned"
	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/stats"
	"github.com/orrery/orrery/runtime/rollout"
)

// AllFamilies is the family of a row that covers several.
const AllFamilies = "all"

type (
	// An Interval is a Mean with the Low and High ends of its 95% bootstrap interval.
	Interval = stats.Interval
	// A Summary describes one player's episodes.
	Summary = stats.Summary
	// A Comparison sets two runs side by side on the tasks that both played.
	Comparison = stats.Comparison
	// Troubles counts unfinished episodes, refused calls and episodes that were cut off.
	Troubles = stats.Troubles
)

// A Condition is one set of bundles, played in one view.
type Condition struct {
	// Name labels its rows and names its trace files.
	Name    string
	Bundles string
	View    mechanisms.View
	// Against names an earlier condition whose bundles match these one for one. The
	// two play the same seeds, and the drop from that one is reported.
	Against string
}

// Splits returns a condition for each split that the folder of a suite holds.
func Splits(suite string) ([]Condition, error) {
	var conditions []Condition
	for _, split := range []string{"train", "held-out", "unseen"} {
		dir := filepath.Join(suite, split)
		if _, err := os.Stat(dir); err == nil {
			conditions = append(conditions, Condition{Name: split, Bundles: dir})
		}
	}
	if conditions == nil {
		return nil, fmt.Errorf("%s: it has no train, held-out or unseen folder; generate the suite \"paper\" or \"wide\" to get them", suite)
	}
	return conditions, nil
}

// A Row is the result of one condition on one family.
type Row struct {
	Condition string `json:"condition"`
	Family    string `json:"family"`
	// TaskSet is set if Family is the name of a task set's bundle.
	TaskSet bool `json:"task_set,omitempty"`
	// Source is the pinned oci:// reference that the condition's bundles came by, if they came by one.
	Source string `json:"source,omitempty"`
	Summary
	Troubles
	// Unscored, in a row of AllFamilies, names those that have no row because every episode was cut off.
	Unscored []string `json:"unscored,omitempty"`
	// Drop is the reward lost from the condition that this one is against.
	Drop *Interval `json:"drop,omitempty"`
	// PassAt[k-1] is the chance that one of k episodes of a task earns reward 1, and PassAll[k-1] that all k do.
	PassAt  []float64 `json:"pass_at_k"`
	PassAll []float64 `json:"pass_all_k"`
	// Scripted gives the mean reward, on the same tasks, of each scripted policy that can play them all.
	Scripted map[mechanisms.Policy]float64 `json:"scripted"`
}

// Run plays each condition, with the player and then with the scripted policies.
// The options serve every condition, but Out is a folder for their trace files, so
// an interrupted run goes on from where it stopped.
func Run(ctx context.Context, conditions []Condition, o rollout.Options) ([]Row, error) {
	var rows []Row
	played := map[string][]stats.Sample{}
	for _, c := range conditions {
		if c.Against != "" && played[c.Against] == nil {
			return nil, fmt.Errorf("condition %s is against %s, which does not come before it", c.Name, c.Against)
		}
		run := o
		run.Bundles, run.View = c.Bundles, c.View
		policies, err := sharedPolicies(c.Bundles)
		if err != nil {
			return nil, err
		}
		run.Paired = c.Against != "" || slices.ContainsFunc(conditions, func(d Condition) bool { return d.Against == c.Name })
		samples, err := play(ctx, run, runfolder.Played(o.Out, c.Name))
		if err != nil {
			return nil, err
		}
		if err := runfolder.Note(o.Out, c.Bundles); err != nil {
			return nil, err
		}
		played[c.Name] = samples
		scripted := map[mechanisms.Policy][]stats.Sample{}
		for _, policy := range policies {
			run.Player, run.Repeat, run.User, run.Warn = rollout.Scripted(policy), 1, nil, nil
			if scripted[policy], err = play(ctx, run, runfolder.Baseline(o.Out, c.Name, string(policy))); err != nil {
				return nil, err
			}
		}
		var unscored []string
		for _, family := range familiesOf(samples) {
			if len(rewarded(family, samples)) == 0 {
				unscored = append(unscored, family)
				continue
			}
			row := rowOf(c, family, played, scripted)
			if family == AllFamilies {
				row.Unscored = unscored
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// sharedPolicies lists the scripted policies that can play every bundle of a run. A task set has the fewest.
func sharedPolicies(bundles string) ([]mechanisms.Policy, error) {
	found, err := bundle.List(bundles)
	if slices.ContainsFunc(found, func(f bundle.File) bool { return f.Listed }) {
		return episode.ListedPolicies(), err
	}
	return mechanisms.Policies(), err
}

// play returns the samples of a run, with a reward or without.
func play(ctx context.Context, o rollout.Options, out string) ([]stats.Sample, error) {
	o.Out = out
	if _, err := rollout.Run(ctx, o); err != nil {
		return nil, err
	}
	samples, unrewarded, err := stats.ReadAll(out, o.Reward)
	return append(samples, unrewarded...), err
}

func rowOf(c Condition, family string, played map[string][]stats.Sample, scripted map[mechanisms.Policy][]stats.Sample) Row {
	own := rewarded(family, played[c.Name])
	row := Row{Condition: c.Name, Family: family, Source: pinned.Source(c.Bundles), Summary: stats.Summarise(own), Scripted: map[mechanisms.Policy]float64{}}
	row.PassAt, row.PassAll = stats.Passes(own)
	row.TaskSet, row.Troubles = family != AllFamilies && own[0].Listed, stats.TroublesOf(only(family, played[c.Name]))
	// A task whose episodes were all cut off is in no mean of the row.
	_, counted := stats.Split(own, func(s stats.Sample) string { return s.Task })
	for policy, samples := range scripted {
		if same := slices.DeleteFunc(rewarded(family, samples), func(s stats.Sample) bool { return counted[s.Task] == nil }); len(same) > 0 {
			row.Scripted[policy] = stats.Mean(same, stats.Reward)
		}
	}
	if c.Against != "" {
		// A change of rules changes the task, so pair by what drew it.
		bySeed := func(s stats.Sample) string {
			if s.Seed == 0 {
				return s.Task
			}
			return fmt.Sprint(s.Family, s.Seed)
		}
		if drop := stats.Compare(rewarded(family, played[c.Against]), own, bySeed); drop.Pairs > 0 {
			row.Drop = &drop.Difference
		}
	}
	return row
}

// familiesOf lists the samples' families by name, then AllFamilies if there are several.
func familiesOf(samples []stats.Sample) []string {
	families, _ := stats.Split(samples, func(s stats.Sample) string { return s.Family })
	if slices.Sort(families); len(families) > 1 {
		families = append(families, AllFamilies)
	}
	return families
}

func rewarded(family string, samples []stats.Sample) []stats.Sample {
	return slices.DeleteFunc(only(family, samples), func(s stats.Sample) bool { return !s.Rewarded })
}

func only(family string, samples []stats.Sample) []stats.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s stats.Sample) bool { return family != AllFamilies && s.Family != family })
}
