package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/bundle"
)

func solveCommand() *cobra.Command {
	var seed uint64
	var size mechanisms.Size
	var rules mechanisms.Rules
	cmd := &cobra.Command{
		Use:     "solve FAMILY [FILE]",
		Short:   "Draw a task, or read an instance file, and solve it exactly",
		Example: "  orrery solve knapsack --seed 7 --size items=11,periods=11\n  orrery solve routing burma14.tsp --json",
		Args:    takes(1, 2),
	}
	cmd.Flags().Uint64Var(&seed, "seed", 0, "draws the task, or the public values of an instance file")
	settingsFlags(cmd, &size, &rules)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if strings.EqualFold(filepath.Ext(args[0]), bundle.Extension) {
			return fmt.Errorf("%s: solve takes a family, by its name or its %s file, and not a bundle; `orrery inspect` shows a bundle's family and optimum", args[0], catalogue.Extension)
		}
		task, err := chooseTask(args[0], strings.Join(args[1:], ""), seed, size, rules)
		if err != nil {
			return err
		}
		family := task.Family()
		if *asJSON {
			return printJSON(cmd, struct {
				Sense   mechanisms.Sense  `json:"sense"`
				Optimum float64           `json:"optimum"`
				Default float64           `json:"default"`
				Plan    []mechanisms.Move `json:"plan"`
				Task    *mechanisms.Task  `json:"task"`
			}{family.Sense, task.Optimum(), task.Default(), task.Plan(), task})
		}
		return printTable(cmd, [][]string{
			{"family", family.Name}, {"size", task.Size().String()}, {"rules", task.Rules().String()},
			{"sense", string(family.Sense)}, {"optimum", number(task.Optimum())}, {"default", number(task.Default())},
			{"plan", strings.Trim(fmt.Sprint(task.Plan()), "[]")},
		})
	}
	return cmd
}

// chooseTask draws a task, or reads one from an instance file if there is one.
func chooseTask(name, instance string, seed uint64, size mechanisms.Size, rules mechanisms.Rules) (*mechanisms.Task, error) {
	family, err := catalogue.Lookup(name)
	switch {
	case err != nil:
		return nil, err
	case instance == "":
		return family.Task(seed, size, rules)
	case len(size) > 0:
		return nil, errors.New("an instance file has its own size; leave out --size")
	}
	return family.OpenInstance(instance, seed, rules)
}
