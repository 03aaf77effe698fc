package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/eval"
)

// regretRows keeps a long run's table to one screen; --json gives every episode.
const regretRows = 20

func printEvaluation(cmd *cobra.Command, rows []eval.Row) error {
	table := [][]string{{"condition", "family", "tasks", "reward [95%]", "drop [95%]", "equal groups"}}
	for _, policy := range mechanisms.Policies() {
		table[0] = append(table[0], string(policy))
	}
	for _, r := range rows {
		drop := "-"
		if r.Drop != nil {
			drop = r.Drop.String()
		}
		line := []string{r.Condition, r.Family, fmt.Sprint(r.Tasks), r.Reward.String(), drop, figure(r.Equal)}
		for _, policy := range mechanisms.Policies() {
			line = append(line, fmt.Sprintf("%.2f", r.Scripted[policy]))
		}
		table = append(table, line)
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
