package episode

import (
	"context"
	"fmt"
	"regexp"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/mechanisms"
)

const (
	// randomCalls is the most calls in a random play of a listed task.
	randomCalls = 12
	// mostWords bounds the strings that such a play remembers.
	mostWords = 256
)

// ListedPolicies lists the scripted policies that can play a task set.
func ListedPolicies() []mechanisms.Policy {
	return []mechanisms.Policy{mechanisms.Oracle, mechanisms.Random, mechanisms.Idle}
}

// Script plays the episode by a scripted policy. Only the random one uses the seed.
func (ep *Episode) Script(ctx context.Context, policy mechanisms.Policy, seed uint64) error {
	if policy == mechanisms.Idle {
		return nil
	}
	return ep.scorer.script(ctx, ep, policy, seed)
}

func (c *checked) script(ctx context.Context, ep *Episode, policy mechanisms.Policy, seed uint64) error {
	switch policy {
	case mechanisms.Oracle:
		return c.playSolution(ctx, ep)
	case mechanisms.Random:
		return playRandomly(ctx, ep, mechanisms.NewRand("random calls", seed))
	}
	return setting.Concerns(fmt.Errorf("a task set is played by a model, or by one of the policies %v, and not by %s", ListedPolicies(), policy), "policy")
}

// playSolution asks no model: a user who has a brief answers as the solution says, or with nothing.
func (c *checked) playSolution(ctx context.Context, ep *Episode) (err error) {
	for _, s := range c.task.Solution {
		switch {
		case s.Say == nil:
			_, err = ep.Call(ctx, s.Tool, s.Arguments)
		case s.User != nil:
			_, err = ep.Say(ctx, *s.Say, &Answer{Text: *s.User})
		case c.task.User != nil && c.task.User.Brief != "":
			_, err = ep.Say(ctx, *s.Say, new(Answer))
		default:
			_, err = ep.Say(ctx, *s.Say, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var word = regexp.MustCompile(`[\pL\pN][\pL\pN_@.#-]*[\pL\pN]`)

// playRandomly calls the guest's tools with arguments that fit, made of words that it has been shown.
func playRandomly(ctx context.Context, ep *Episode, r *mechanisms.Rand) error {
	tools, words := ep.env.guest.Tools, append(word.FindAllString(ep.Instruction(), -1), "a")
	for range 1 + r.Index(randomCalls) {
		tool := tools[r.Index(len(tools))]
		words = words[max(0, len(words)-mostWords):]
		arguments, err := jsontext.Line(tool.Schema.Sample(r.Index, words))
		if err != nil {
			return err
		}
		step, err := ep.Call(ctx, tool.Name, arguments)
		if err != nil || ep.Done() {
			return err
		}
		words = append(words, word.FindAllString(string(step.Result), mostWords/4)...)
	}
	return nil
}
