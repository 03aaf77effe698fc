package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/runtime/rollout"
)

func rolloutCommand() *cobra.Command {
	var o rollout.Options
	cmd := &cobra.Command{
		Use:     "rollout PATH --policy POLICY --out FILE",
		Short:   "Play a bundle, or a folder of them, into a trace file",
		Long:    "Plays a bundle, or a folder of them, into a trace file.\nIf it is interrupted, the same command goes on from where it stopped.",
		Example: "  orrery rollout envs --policy online --tasks 10 --out online.jsonl",
		Args:    takes(1, 1),
	}
	choice := playerFlags(cmd)
	cmd.Flags().StringVar(&o.Out, "out", "", "the trace `FILE`")
	tasksFlags(cmd, &o.Tasks, &o.Seed)
	limitFlag(cmd, &o.Repeat, "repeat", "episodes of each task (default 1)")
	shardFlag(cmd, &o.Shard)
	viewFlag(cmd, &o.View)
	forceFlag(cmd, &o.Force)
	episodeFlags(cmd, &o.Sandbox)
	asJSON := jsonFlag(cmd)
	required(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var err error
		if o.Player, err = choice.player(); err != nil {
			return err
		}
		o.Bundles = args[0]
		show, finish := progress(cmd, "playing")
		o.Progress = show
		s, err := rollout.Run(cmd.Context(), o)
		finish()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, s)
		}
		printf(cmd, "%s: %s", o.Out, summarise(s))
		if s.Resumed > 0 {
			printf(cmd, " (%d from before)", s.Resumed)
		}
		printf(cmd, "\n")
		return nil
	}
	return cmd
}

func summarise(s rollout.Summary) string {
	text := count(s.Episodes, "episode") + ", " + count(s.Steps, "step")
	if s.Faults > 0 {
		text += ", " + count(s.Faults, "fault")
	}
	if s.Rewarded > 0 {
		text += fmt.Sprintf(", mean reward %.3f", s.MeanReward)
	}
	return text
}
