package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve"
)

func mcpCommand() *cobra.Command {
	var o serve.Options
	var setup episode.Setup
	cmd := &cobra.Command{
		Use:   "mcp BUNDLE",
		Short: "Serve one episode to an MCP client, over standard input and output",
		Long: "Serves one episode to the MCP client that runs it. When the input closes, it settles the episode\n" +
			"and logs the outcome to standard error.",
		Example: "  orrery mcp envs/harbour.orrery --seed 7 --traces agent.jsonl",
		Args:    takes(1, 1),
	}
	seed := cmd.Flags().Uint64("seed", 0, "play a fresh task instead of the pinned one")
	state := cmd.Flags().String("state", "", "a JSON `FILE` for a plain tool bundle to start from")
	viewFlag(cmd, &setup.View)
	servingFlags(cmd, &o)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("seed") {
			setup.Seed = seed
		}
		if *state != "" {
			text, err := files.ReadText(*state, stateLimit)
			if err != nil {
				return err
			}
			setup.State = []byte(text)
		}
		o.Bundles, o.Log = args[0], logger(cmd, slog.LevelWarn)
		outcome, err := serve.MCP(cmd.Context(), o, setup, files.Text(cmd.InOrStdin()), cmd.OutOrStdout())
		if outcome.End != "" {
			logger(cmd, slog.LevelInfo).Info("the episode ended", "outcome", outcome)
		}
		return err
	}
	return cmd
}
