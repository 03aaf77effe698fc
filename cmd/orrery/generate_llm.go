package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/setter"
)

// setterFlags adds --setter and the LLM setter's flags. The function that it returns
// gives that setter's options, or nil for the offline one.
func setterFlags(cmd *cobra.Command) func() (*setter.LLMOptions, error) {
	name := cmd.Flags().String("setter", "offline", "what writes the guests: offline or llm")
	o := setter.LLMOptions{Attempts: 3, Concurrency: 4}
	own := new(cobra.Command)
	paidModelFlags(own, &o.Model)
	limitFlag(own, &o.Attempts, "attempts", "replies to ask of the model for each bundle, repairs included")
	limitFlag(own, &o.Concurrency, "concurrency", "requests to the model at once")
	checkCap := capFlag(own, &o.MaxCost)
	cmd.Flags().AddFlagSet(own.Flags())
	return func() (*setter.LLMOptions, error) {
		switch {
		case *name == "offline":
			return nil, refuseGiven(own, "is for a model; give --setter llm too")
		case *name != "llm":
			return nil, fmt.Errorf("there is no setter %q; use offline or llm", *name)
		}
		return &o, checkCap()
	}
}
