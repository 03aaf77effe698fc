package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const policies = "oracle, online, thorough, blind, default, random, idle or llm"

// A playerChoice is what --policy and its settings say.
type playerChoice struct {
	policy string
	agent  agent.Options
	user   *secondModel
	purse  *purse
}

func playerFlags(cmd *cobra.Command) *playerChoice {
	p := new(playerChoice)
	a, flags := &p.agent, cmd.Flags()
	a.Warn = func(warning string) { warn(cmd, warning) }
	flags.StringVar(&p.policy, "policy", "", policies+" (default llm if there is a --model, else online; a task set has oracle, random, idle and llm)")
	paidModelFlags(cmd, &a.Model)
	p.user, p.purse = newUserChoice(cmd, paidModelFlags), purseFlags(cmd)
	limitFlag(cmd, &a.Concurrency, "concurrency", "episodes that the model plays at once (default 16)")
	limitFlag(cmd, &a.Turns, "max-turns", "replies of the model in an episode (default 1000)")
	limitFlag(cmd, &a.Tokens, "max-episode-tokens", "tokens that the model may write in an episode")
	limitFlag(cmd, &a.Context, "context", "tokens in a request, past which the oldest turns are left out (default: as the server allows)")
	flags.IntVar(&a.Rehearse, "rehearse", 0, "rehearse `N` whole attempts before the real run")
	flags.Var(either("parallel", "sequential", &a.Sequential), "rehearse-mode", "whether each attempt sees those before it")
	flags.Var(either("model", "sandbox", &a.Sandbox), "rehearse-in", "who gives an attempt's results: the model, or a fork with the hidden values redrawn")
	flags.BoolVar(&a.RehearseAll, "rehearse-all", false, "for training: the model writes every result, and its calls are then run for the reward")
	flags.BoolVar(&a.Memory, "memory", false, "carry notes, which the model rewrites, from each episode to the next")
	return p
}

// either is a flag with two words, of which the second sets a switch.
func either(off, on string, set *bool) parsed {
	return parsed{off + "|" + on, off, func(text string) error {
		if *set = text == on; !*set && text != off {
			return fmt.Errorf("use %s or %s", off, on)
		}
		return nil
	}}
}

// seat sets the run's player and its user. What they cost is listed in the file at spending.
func (p *playerChoice) seat(o *rollout.Options, spending string) (err error) {
	o.Warn = p.agent.Warn
	p.user.follow(p.agent.Model)
	if err := cmp.Or(p.purse.payFor(&p.agent.Model, "", spending), p.purse.payFor(&p.user.settings, "user-", spending)); err != nil {
		return err
	}
	if o.Player, err = p.player(); err == nil {
		o.User, err = p.user.user()
	}
	return err
}

func (p *playerChoice) player() (rollout.Player, error) {
	a, policy := p.agent, mechanisms.Policy(p.policy)
	switch {
	case policy == "llm", policy == "" && a.Model.Name != "":
		return agent.New(a)
	case policy != "" && !slices.Contains(mechanisms.Policies(), policy):
		return rollout.Player{}, fmt.Errorf("there is no policy %q; use %s", policy, policies)
	case a.Model.Name != "" || a.Rehearse != 0 || a.RehearseAll || a.Memory:
		return rollout.Player{}, errors.New("--model, --rehearse, --rehearse-all and --memory go with --policy llm")
	case policy == "":
		return defaultPlayer(), nil
	}
	return rollout.Scripted(policy), nil
}

// defaultPlayer is online, whose refusal of a task set must make sense to someone who never asked for it.
func defaultPlayer() rollout.Player {
	p := rollout.Scripted(mechanisms.Online)
	play := p.Play
	p.Play = func(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
		t, err := play(ctx, ep, seed)
		if slices.Contains(setting.Of(err), "policy") {
			err = errors.New("online, the default policy, cannot play a task set; give --policy oracle, random or idle, or --model NAME")
		}
		return t, err
	}
	return p
}
