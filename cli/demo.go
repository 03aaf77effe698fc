package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/cli/internal/demo"
)

func demoCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{Use: "demo", Short: "Generate, play, score and replay, offline, in seconds", Args: takes(0, 0)}
	cmd.Flags().StringVar(&dir, "out", "", "keep the bundles and traces in this `DIR`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := demo.Run(cmd.Context(), cmd.OutOrStdout(), dir)
		if errors.Is(err, demo.ErrRejected) {
			return failure{err}
		}
		return err
	}
	return cmd
}
