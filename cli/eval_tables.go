package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/eval"
)

// regretRows keeps a long run's table to one screen; --json gives every episode.
const regretRows = 20

func printEvaluation(cmd *cobra.Command, rows []eval.Row) error {
	table := [][]string{{"condition", familyHeading(rows), "tasks", "reward [95%]", "drop [95%]", "equal groups"}}
	policies := slices.DeleteFunc(mechanisms.Policies(), func(p mechanisms.Policy) bool {
		return !slices.ContainsFunc(rows, func(r eval.Row) bool { _, played := r.Scripted[p]; return played })
	})
	for _, policy := range policies {
		table[0] = append(table[0], string(policy))
	}
	for _, r := range rows {
		drop := "-"
		if r.Drop != nil {
			drop = r.Drop.String()
		}
		line := []string{r.Condition, r.Family, fmt.Sprint(r.Tasks), r.Reward.String(), drop, figure(r.Equal)}
		for _, policy := range policies {
			cell := "-"
			if mean, played := r.Scripted[policy]; played {
				cell = fmt.Sprintf("%.2f", mean)
			}
			line = append(line, cell)
		}
		if r.CheckerFaults > 0 {
			line = append(line, fmt.Sprintf("checking failed in %s, scored 0", count(r.CheckerFaults, "episode")))
		}
		table = append(table, line)
	}
	return printTable(cmd, table)
}

// familyHeading says what the rows' names are names of.
func familyHeading(rows []eval.Row) string {
	switch {
	case !slices.ContainsFunc(rows, func(r eval.Row) bool { return r.TaskSet }):
		return "family"
	case slices.ContainsFunc(rows, func(r eval.Row) bool { return !r.TaskSet && r.Family != eval.AllFamilies }):
		return "family or task set"
	}
	return "task set"
}

// printTroubles says why rewards are low, for the rows in which something other than poor choices played a part.
func printTroubles(cmd *cobra.Command, rows []eval.Row) error {
	table := [][]string{nil, {"condition", familyHeading(rows), "refused calls", "unfinished episodes", "cut off, in no mean"}}
	for _, r := range rows {
		if r.Refused+r.Unfinished+r.CutOff == 0 {
			continue
		}
		line := []string{r.Condition, r.Family, tally(r.Refused, r.Calls, nil), tally(r.Unfinished, r.Episodes, r.Stops), tally(r.CutOff, r.Episodes+r.CutOff, r.Causes)}
		if r.Unscored != nil {
			line = append(line, "no reward at all in "+strings.Join(r.Unscored, ", "))
		}
		table = append(table, line)
	}
	if len(table) == 2 {
		return nil
	}
	return printTable(cmd, table)
}

// tally spells a count with its reasons, as in "4 of 9: turn_limit 3, no_call 1".
func tally(n, of int, reasons map[string]int) string {
	if n == 0 {
		return "0"
	}
	text, before := fmt.Sprintf("%d of %d", n, of), ": "
	for _, why := range slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return cmp.Or(reasons[b]-reasons[a], cmp.Compare(a, b)) }) {
		text, before = fmt.Sprintf("%s%s%s %d", text, before, why, reasons[why]), ", "
	}
	return text
}

func printPasses(cmd *cobra.Command, rows []eval.Row) error {
	table := [][]string{nil, {familyHeading(rows), "k", "pass@k", "pass^k"}}
	for _, r := range rows {
		for k := range r.PassAt {
			table = append(table, []string{r.Family, fmt.Sprint(k + 1), figure(&r.PassAt[k]), figure(&r.PassAll[k])})
		}
	}
	return printTable(cmd, table)
}

func printCompared(cmd *cobra.Command, rows []eval.Compared) error {
	table := [][]string{{"condition", "family", "pairs", "A", "B", "A − B [95%]", "A better", "A worse", "unpaired"}}
	for _, r := range rows {
		table = append(table, []string{
			cmp.Or(r.Condition, "-"), r.Family, fmt.Sprint(r.Pairs), figure(&r.A), figure(&r.B), r.Difference.String(),
			fmt.Sprint(r.Better), fmt.Sprint(r.Worse), fmt.Sprint(r.Unpaired),
		})
	}
	return printTable(cmd, table)
}

func printRegrets(cmd *cobra.Command, regrets []eval.Regret) error {
	table := [][]string{{"episode", "family", "regret with memory", "without"}}
	every := (len(regrets) + regretRows - 1) / regretRows
	for _, r := range regrets {
		if r.Episode%every == 0 || r.Episode == len(regrets) {
			table = append(table, []string{fmt.Sprint(r.Episode), r.Family, figure(&r.With), figure(&r.Without)})
		}
	}
	return printTable(cmd, table)
}
