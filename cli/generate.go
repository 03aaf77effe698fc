package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/spend"
	"github.com/orrery/orrery/setter"
)

func generateCommand() *cobra.Command {
	var o setter.GenerateOptions
	cmd := &cobra.Command{
		Use:   "generate --out DIR",
		Short: "Write admitted bundles, taking the families in turn",
		Long: "Writes admitted bundles into a folder. The same command gives the same files, and if it is interrupted\n" +
			"it goes on from where it stopped. If any guest is rejected, the exit status is 1.",
		Example: "  orrery generate --out envs --count 30 --family inventory,routing,knapsack\n  orrery generate --out suite --suite paper\n" +
			"  orrery generate --out ladder --count 36 --family routing --size stops=6..14\n" +
			"  orrery generate --out written --setter llm --model NAME --base-url http://127.0.0.1:8000/v1",
	}
	cmd.Flags().StringVar(&o.Out, "out", "", "the `DIR` to write to")
	limitFlag(cmd, &o.Count, "count", "bundles to make (default 10, or one for each family; 1 of an instance; a whole suite)")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 0, "draws the tasks, passages and styles")
	others := familiesFlag(cmd, &o.Families, "the families to take in turn (default the eleven written in Go)")
	cmd.Args = func(cmd *cobra.Command, args []string) error { return takes(0, 0)(cmd, others(args)) }
	sizeRangesFlag(cmd, &o.Size, &o.SizeUpTo)
	rulesFlag(cmd, &o.Rules)
	optionsFlag(cmd, &o.Style, "style", "fix commit, keys, lists, units, format, refusals, totals, records, rules, notices or outages; the rest are drawn")
	cmd.Flags().StringVar(&o.Corpus, "corpus", "", "a `PATH` of passages: .jsonl, .txt, .md or a folder (default the built-in ones)")
	cmd.Flags().StringVar(&o.Instance, "instance", "", "take the pinned tasks' true values from this `FILE`")
	cmd.Flags().StringVar(&o.Suite, "suite", "", "make the suite of this `NAME`: paper, or wide for every family")
	limitFlag(cmd, &o.MinTools, "min-tools", "the fewest tools that a guest may have (default 10)")
	chooseSetter := setterFlags(cmd, &o)
	aboutFlags(cmd, &o.About)
	compilerFlag(cmd, &o.Compiler)
	shardFlag(cmd, &o.Shard)
	forceFlag(cmd, &o.Force)
	asJSON := jsonFlag(cmd)
	required(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if err := chooseSetter(); err != nil {
			return err
		}
		show, finish := progress(cmd, "generating")
		o.Progress = show
		s, err := setter.Generate(cmd.Context(), o)
		finish()
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, s)
		} else {
			printGenerated(cmd, o.Out, s)
		}
		remindToCheck(cmd, s.OwnFiles)
		if s.Admitted < s.Asked {
			return errors.Join(err, shortfall(o.Out, s.Admitted, s.Asked, len(s.Rejects), s.Stopped))
		}
		return err
	}
	return cmd
}

func printGenerated(cmd *cobra.Command, out string, s setter.Summary) {
	for _, r := range s.Rejects {
		reason := r.Reason
		if r.Failures != nil {
			reason = r.Failures.Error() // the setter may have been told less
		}
		reason, _, _ = strings.Cut(reason, "\n")
		printf(cmd, "rejected %s: %s\n", r.Name, reason)
	}
	printf(cmd, "%s: %s admitted", out, count(s.Admitted, "bundle"))
	if len(s.Rejects) > 0 {
		printf(cmd, ", %d rejected", len(s.Rejects))
	}
	if s.Resumed > 0 {
		printf(cmd, " (%d from before)", s.Resumed)
	}
	printf(cmd, "\n")
	if len(s.Barren) > 0 {
		warn(cmd, fmt.Sprintf("%s, such as %q, named no goods and no kind of trade that the offline setter knows, so the stories are an office's; --json lists them, and --setter llm can follow any text",
			count(len(s.Barren), "passage"), s.Barren[0]))
	}
	if s.Unread > 0 {
		warn(cmd, fmt.Sprintf("no reader has passed %s from before; verify --reader reads them", count(s.Unread, "bundle")))
	}
	printSpending(cmd, s.InputTokens, s.OutputTokens, s.Cost)
}

func remindToCheck(cmd *cobra.Command, families []string) {
	if len(families) == 0 {
		return
	}
	which := families[0]
	if len(families) > 1 {
		which += fmt.Sprintf(" and %d more", len(families)-1)
	}
	cmd.PrintErrf("orrery: note: generate does not test a family's rewards; if you have not yet, run `orrery families check FILE` for %s\n", which)
}

func shortfall(out string, admitted, asked, rejected int, stopped string) error {
	text := fmt.Sprintf("%d of %d were admitted", admitted, asked)
	if stopped != "" {
		text += "; " + stopped
		if strings.Contains(stopped, spend.ErrCap.Error()) {
			text += " (the cap is --max-cost)"
		}
	}
	if rejected > 0 {
		text += "; the rejects and their reasons are in " + filepath.Join(out, "rejects") + ", and --force tries them again"
	}
	return failure{errors.New(text)}
}
