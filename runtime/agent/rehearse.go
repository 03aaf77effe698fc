package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/imagine"
	"github.com/orrery/orrery/runtime/internal/talk"
	"github.com/orrery/orrery/runtime/trace"
)

// rehearseAll lets the model act on results that it writes itself, and only then runs its calls.
// A user is real, and hears the model once the calls before its words have been run.
func rehearseAll(ctx context.Context, c *talk.Conversation, ep *episode.Episode) (*trace.Rehearsal, error) {
	run := 0
	catchUp := func(ctx context.Context) error {
		for _, e := range talk.Exchanges(c.Messages)[run:] {
			if _, err := ep.Call(ctx, e.Call.Name, []byte(e.Call.Arguments)); err != nil {
				return err
			}
			run++
		}
		return nil
	}
	c.Listen(ep, catchUp)
	grounding, err := imagined(ctx, c, ep)
	if err == nil {
		err = catchUp(ctx)
	}
	return &trace.Rehearsal{Generations: c.Generations, Grounding: grounding}, err
}

// imagined plays with the model writing each result, and returns the prompt for that role.
func imagined(ctx context.Context, c *talk.Conversation, ep *episode.Episode) (grounding string, err error) {
	if grounding, err = imagine.Ground(ctx, ep, c.Tools); err != nil {
		return "", err
	}
	return grounding, c.Play(ctx, imagine.World(grounding))
}

// rehearse makes and assesses the attempts, and condenses them. The episode is only forked.
func (a *agent) rehearse(ctx context.Context, m *talk.Model, ep *episode.Episode, advice string, seed uint64) (*trace.Rehearsal, error) {
	r := new(trace.Rehearsal)
	var account strings.Builder
	for n := range a.Rehearse {
		seen := advice
		if a.Sequential {
			seen += advise("Your earlier rehearsals of this task", account.String())
		}
		c := m.Begin(ep, seen)
		attempt, err := a.attempt(ctx, c, ep, mechanisms.NewRand("attempt", seed, n).Seed())
		if err != nil {
			return nil, err
		}
		r.Attempts = append(r.Attempts, attempt)
		var calls []string
		for _, e := range talk.Exchanges(c.Messages) {
			calls = append(calls, talk.CallLine(e.Call))
		}
		fmt.Fprintf(&account, "Attempt %d:\n%s\n%sAssessment: %s\n", n+1, shorten(strings.Join(calls, "\n")), utilityLine(ep, attempt), shorten(attempt.Assessment))
	}
	memory, err := m.Ask(ctx, fmt.Sprintf("You are about to do this task:\n%s\n\nYou rehearsed it. What the records list from the start was real, but every value that was hidden, and that a call revealed, was made up:\n%s\n\n"+
		"Condense the rehearsals into advice for the one real run: what to do, in what order, and what to avoid. Reply with the advice alone, in at most 200 words.",
		talk.Quote(ep.Instruction()), talk.Quote(account.String())))
	r.Memory = shorten(memory)
	return r, err
}

func (a *agent) attempt(ctx context.Context, c *talk.Conversation, ep *episode.Episode, seed uint64) (attempt trace.Attempt, err error) {
	if a.Sandbox {
		attempt.Utility, err = practise(ctx, c, ep, seed)
	} else {
		c.Listen(ep.Fork(), nil)
		_, err = imagined(ctx, c, ep)
	}
	if err != nil {
		return attempt, err
	}
	if attempt.Messages, err = json.Marshal(c.Messages); err != nil {
		return attempt, err
	}
	attempt.Assessment, err = c.Reflect(ctx, utilityLine(ep, attempt)+"That was a rehearsal, in which the hidden values were not the real ones. Assess it in at most 150 words: what went well, what went wrong, and what you would change.")
	return attempt, err
}

func practise(ctx context.Context, c *talk.Conversation, ep *episode.Episode, seed uint64) (utility *float64, err error) {
	fork, err := ep.Practice(seed)
	if err != nil {
		return nil, err
	}
	if err := c.PlayIn(ctx, fork); err != nil {
		return nil, err
	}
	practised, err := fork.Trace(ctx)
	if err != nil {
		return nil, err
	}
	return practised.Utility, nil
}

func utilityLine(ep *episode.Episode, attempt trace.Attempt) string {
	if attempt.Utility == nil {
		return ""
	}
	better := "more"
	if ep.Task().Family().Sense == mechanisms.Minimise {
		better = "less"
	}
	return fmt.Sprintf("Its utility was %s, and %s is better.\n", strconv.FormatFloat(*attempt.Utility, 'f', -1, 64), better)
}
