package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/rollout"
)

// playerFlags adds --policy and its settings, and returns the function that makes the player.
func playerFlags(cmd *cobra.Command) func() (rollout.Player, error) {
	const policies = "oracle, online, blind, default, random or idle"
	policy := cmd.Flags().String("policy", string(mechanisms.Online), policies)
	return func() (rollout.Player, error) {
		if !slices.Contains(mechanisms.Policies(), mechanisms.Policy(*policy)) {
			return rollout.Player{}, fmt.Errorf("there is no policy %q; use %s", *policy, policies)
		}
		return rollout.Scripted(mechanisms.Policy(*policy)), nil
	}
}
