package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/runfolder"
	"github.com/orrery/orrery/runtime/eval"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/setter"
	"github.com/orrery/orrery/setter/study"
)

func evalCommand() *cobra.Command {
	const diagnostic = "Play five families in the three views, on the same tasks"
	cmd := studyCommand("eval [PATH] --out DIR", diagnostic, takes(0, 1), study.Diagnostic)
	cmd.Short = "Find where a model fails, beside the scripted policies"
	cmd.Long = "With a PATH, plays that bundle or folder, and gives pass@k and pass^k for each k up to --repeat.\n" +
		"Without one, plays five families in the three views, or one of the other studies.\nAn interrupted run goes on from where it stopped."
	cmd.Example = "  orrery eval desk.orrery --split test --model MODEL --base-url URL --repeat 4 --out runs/desk\n" +
		"  orrery eval --policy online --out runs/online\n  orrery eval shift --model MODEL --base-url URL --repeat 4 --out runs/shift"
	// The default depends on the PATH, so the usage gives it, and cobra must not add one.
	tasks := cmd.Flags().Lookup("tasks")
	tasks.Usage = fmt.Sprintf("fresh tasks for each bundle, or a sample of a task set; 0 plays the pinned task, or the whole set (default 0 with a PATH, else %s)", tasks.DefValue)
	tasks.DefValue = "0"
	cmd.AddCommand(
		studyCommand("diagnostic --out DIR", diagnostic, cobra.NoArgs, study.Diagnostic),
		studyCommand("shift --out DIR", "Measure the drop under a shift of interface, dynamics, observation and feedback", cobra.NoArgs, study.Shift),
		sweepCommand(), splitsCommand(), memoryCommand(), compareCommand(),
	)
	return cmd
}

// An evaluation holds the flags that every study has.
type evaluation struct {
	options rollout.Options
	choice  *playerChoice
	asJSON  *bool
	// passes asks for the table of pass@k and pass^k.
	passes bool
}

func evaluationFlags(cmd *cobra.Command, tasks int) *evaluation {
	e := &evaluation{choice: playerFlags(cmd), asJSON: jsonFlag(cmd)}
	o := &e.options
	cmd.Flags().StringVar(&o.Out, "out", "", "the `DIR` for the study's bundles and traces")
	cmd.Flags().IntVar(&o.Tasks, "tasks", tasks, "fresh tasks for each bundle; 0 plays its pinned one")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 0, "chooses the bundles and tasks")
	listedFlags(cmd, &o.TaskIDs, &o.Split)
	selectionFlag(cmd, &o.Selection)
	limitFlag(cmd, &o.Repeat, "repeat", "episodes of each task (default 1)")
	rewardFlag(cmd, &o.Reward)
	forceFlag(cmd, &o.Force)
	episodeFlags(cmd, &o.Sandbox)
	required(cmd, "out")
	return e
}

func (e *evaluation) seat(o *rollout.Options) error {
	return e.choice.seat(o, filepath.Join(e.options.Out, "spending"))
}

// run plays the conditions that prepare returns, once the player is known to be sound.
func (e *evaluation) run(cmd *cobra.Command, prepare func() ([]eval.Condition, error)) (err error) {
	if err = e.seat(&e.options); err != nil {
		return err
	}
	conditions, err := prepare()
	if err != nil {
		return err
	}
	show, finish := progress(cmd, "playing")
	played := 0
	e.options.Progress = func(int, int) { played++; show(played, -1) }
	rows, err := eval.Run(cmd.Context(), conditions, e.options)
	if finish(); err != nil {
		return atCap(err)
	}
	if *e.asJSON {
		return printJSON(cmd, rows)
	}
	defer e.choice.purse.print()
	if err := printEvaluation(cmd, rows); err != nil {
		return err
	}
	if e.passes {
		if err := printPasses(cmd, rows); err != nil {
			return err
		}
	}
	return printTroubles(cmd, rows)
}

// runPath plays the user's own bundles: every listed task, or each pinned one, unless told a number.
func (e *evaluation) runPath(cmd *cobra.Command, path string) error {
	for _, name := range []string{"family", "corpus", "count"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for a study that makes its own bundles, and does not go with a PATH", name)
		}
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("%w; it is not one of the studies either, which `orrery eval --help` lists", files.Named(path, err))
	}
	if !cmd.Flags().Changed("tasks") {
		e.options.Tasks = 0
	}
	e.passes = true
	return e.run(cmd, func() ([]eval.Condition, error) { return []eval.Condition{{Name: "episodes", Bundles: path}}, nil })
}

// studyCommand makes the command of a study that generates its own bundles.
func studyCommand(use, short string, check cobra.PositionalArgs, generate func(context.Context, setter.GenerateOptions) ([]eval.Condition, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	e := evaluationFlags(cmd, 10)
	o := setter.GenerateOptions{Count: 2}
	others := familiesFlag(cmd, &o.Families, "the families, if not the study's own")
	cmd.Args = func(cmd *cobra.Command, args []string) error { return check(cmd, others(args)) }
	cmd.Flags().StringVar(&o.Corpus, "corpus", "", "the passages at this `PATH`, if not the built-in ones")
	limitFlag(cmd, &o.Count, "count", "bundles of each family in each condition")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args = others(args); len(args) > 0 {
			return e.runPath(cmd, args[0])
		}
		o.Out, o.Seed, o.Force = filepath.Join(e.options.Out, "bundles"), e.options.Seed, e.options.Force
		return e.run(cmd, func() ([]eval.Condition, error) {
			show, finish := progress(cmd, "generating")
			defer finish()
			made := 0
			o.Progress = func(int, int) { made++; show(made, -1) }
			return generate(cmd.Context(), o)
		})
	}
	return cmd
}

func sweepCommand() *cobra.Command {
	over := map[string][]int{}
	cmd := studyCommand("sweep --out DIR", "Play a grid of sizes and horizons", cobra.NoArgs, func(ctx context.Context, o setter.GenerateOptions) ([]eval.Condition, error) {
		switch {
		case len(o.Families) == 0 && len(over) == 0:
			o.Families, over = []string{"knapsack"}, map[string][]int{"items": {6, 9, 11}, "periods": {5, 8, 11}}
		case len(o.Families) == 0 || len(over) == 0:
			return nil, errors.New("give both --family and --over, as in --family inventory --over periods=12,52,365")
		}
		return study.Sweep(ctx, o, over)
	})
	cmd.Flags().Var(parsed{"K=N,N,…", "", func(text string) error {
		name, values, _ := strings.Cut(text, "=")
		for value := range strings.SplitSeq(values, ",") {
			n, err := strconv.Atoi(strings.TrimSpace(value))
			if err != nil {
				return errors.New("write one setting and its values, as in periods=5,8,11")
			}
			over[name] = append(over[name], n)
		}
		return nil
	}}, "over", "a size setting and its values; give it once for each (default: knapsack from 6 × 5 to 11 × 11)")
	return cmd
}

func splitsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "splits SUITE --out DIR", Short: "Play a suite's train, held-out and unseen splits", Args: takes(1, 1)}
	e := evaluationFlags(cmd, 0)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return e.run(cmd, func() ([]eval.Condition, error) { return eval.Splits(args[0]) })
	}
	return cmd
}

func memoryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "memory PATH --out DIR", Short: "Play a folder with and without memory, and compare cumulative regret", Args: takes(1, 1)}
	e := evaluationFlags(cmd, 0)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var paths []string
		for _, name := range []string{"with", "without"} {
			o := e.options
			o.Bundles, o.Out, e.choice.agent.Memory = args[0], filepath.Join(o.Out, name+".jsonl"), name == "with"
			if err := e.seat(&o); err != nil {
				return err
			}
			if _, err := playRun(cmd, o, fmt.Sprintf("playing %s memory", name)); err != nil {
				return err
			}
			paths = append(paths, o.Out)
		}
		if err := runfolder.Note(e.options.Out, args[0]); err != nil {
			return err
		}
		regrets, err := eval.RegretsBy(e.options.Reward, paths[0], paths[1])
		if err != nil {
			return err
		}
		if *e.asJSON {
			return printJSON(cmd, regrets)
		}
		defer e.choice.purse.print()
		return printRegrets(cmd, regrets)
	}
	return cmd
}

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "compare A B", Short: "Compare two trace files, or two folders of eval's, task by task", Args: takes(2, 2)}
	var reward trace.Reward
	rewardFlag(cmd, &reward)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		compared, err := eval.CompareBy(reward, args[0], args[1])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, compared)
		}
		return printCompared(cmd, compared)
	}
	return cmd
}
