package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/setter"
)

func censusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "census PATH", Short: "Count the distinct rules, stories and tasks in a folder of bundles", Args: takes(1, 1)}
	skip := cmd.Flags().Bool("skip-switches", false, "do not test which rule switches change the best plan")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		show, finish := progress(cmd, "counting")
		t, err := setter.Census(cmd.Context(), args[0], setter.CensusOptions{SkipSwitches: *skip, Progress: show})
		finish()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, t)
		}
		if err := printTable(cmd, censusTotals(t)); err != nil || t.Families == 0 {
			return err
		}
		printf(cmd, "\n")
		rows := [][]string{{"family", "bundles", "rejected", "rule-sets", "dynamics", "variants", "stories", "tasks", "plan", "random", "blind", "thorough", "online"}}
		for _, name := range slices.Sorted(maps.Keys(t.ByFamily)) {
			f, row := t.ByFamily[name], []string{name}
			var dynamics any = "-"
			if f.Dynamics != nil {
				dynamics = *f.Dynamics
			}
			for _, n := range []any{f.Bundles, f.Rejected, f.RuleSets, dynamics, f.Variants, f.Stories, f.Tasks, f.PlanLength.Median} {
				row = append(row, fmt.Sprint(n))
			}
			for _, policy := range []mechanisms.Policy{mechanisms.Random, mechanisms.Blind, mechanisms.Thorough, mechanisms.Online} {
				if reward, ok := f.Signal[policy]; ok {
					row = append(row, fmt.Sprintf("%.2f", reward))
				}
			}
			rows = append(rows, row)
		}
		return printTable(cmd, rows)
	}
	return cmd
}

func censusTotals(t *setter.Tally) [][]string {
	var rows [][]string
	add := func(label, format string, args ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, args...)})
	}
	add("bundles", "%d", t.Bundles)
	if t.Plain > 0 {
		add("plain tool bundles", "%d, which the counts below leave out", t.Plain)
	}
	if t.TaskSets > 0 {
		add("task sets", "%d, with %s: %d have a solution, and %d a user", t.TaskSets, count(t.Listed, "task"), t.Solutions, t.Conversations)
		for _, split := range slices.Sorted(maps.Keys(t.Splits)) {
			add("split "+split, "%s", count(t.Splits[split], "task"))
		}
	}
	if t.Families == 0 {
		return rows
	}
	add("families", "%d", t.Families)
	add("rule-sets", "%d", t.RuleSets)
	if t.Dynamics != nil {
		add("dynamics", "%d (rule-sets that differ in options which change the best plan)", *t.Dynamics)
	}
	for _, option := range t.WeakOptions {
		add("does not count", "%s", option)
	}
	add("styles", "%s, %d of observation, %d of feedback, %d of the job", count(t.Interfaces, "interface"), t.Observations, t.Feedbacks, t.Jobs)
	add("variants", "%d (a rule-set in a style)", t.Variants)
	add("stories", "%d, from %s", t.Stories, count(t.Passages, "passage"))
	if sizes := slices.Sorted(maps.Values(t.Domains)); len(sizes) > 0 {
		add("domains", "%d, with %d to %d bundles each", len(sizes), sizes[0], sizes[len(sizes)-1])
	}
	add("tasks", "%d pinned", t.Tasks)
	add("plan length", "median %d moves, from %d to %d", t.PlanLength.Median, t.PlanLength.Min, t.PlanLength.Max)
	add("episode tokens", "median %d, from %d to %d", t.EpisodeTokens.Median, t.EpisodeTokens.Min, t.EpisodeTokens.Max)
	add("mean reward", "idle %.2f, random %.2f, blind %.2f, thorough %.2f, online %.2f",
		t.Signal[mechanisms.Idle], t.Signal[mechanisms.Random], t.Signal[mechanisms.Blind], t.Signal[mechanisms.Thorough], t.Signal[mechanisms.Online])
	if t.AdmissionRate != nil {
		add("admitted", "%.1f%%, and %.1f%% at the first attempt; %d rejected", 100**t.AdmissionRate, 100**t.FirstAttemptRate, t.Rejected)
		add("cost", "%.2f for %s, with %d tokens in and %d out", t.Cost, count(t.Attempts, "attempt"), t.InputTokens, t.OutputTokens)
	}
	return rows
}
