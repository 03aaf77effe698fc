// Package agent lets a language model play episodes, with or without rehearsal and memory.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/talk"
	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	defaultTurns       = 1000
	defaultConcurrency = 16
)

// Options says which model plays, and how.
type Options struct {
	Model model.Settings
	// Concurrency is the number of episodes, and so of requests, at once. Zero means 16.
	Concurrency int `json:"-"`
	// Turns bounds the model's replies in an episode or an attempt. Zero means 1,000.
	Turns int `json:",omitempty"`
	// Tokens, if set, bounds what the model writes in an episode or an attempt.
	Tokens int `json:",omitempty"`
	// Context, if set, is about how many tokens a request may hold before the oldest
	// turns are left out. They are left out anyway if the server says that it is full.
	Context int `json:",omitempty"`

	// Rehearse is the number of whole attempts that the model makes, assesses and
	// condenses into a memory before its one real run.
	Rehearse int `json:",omitempty"`
	// Sequential shows each attempt the ones before it.
	Sequential bool `json:",omitempty"`
	// Sandbox makes the attempts in practice forks, not in the model's imagination.
	Sandbox bool `json:",omitempty"`
	// RehearseAll has the model write every result itself. Its calls are then run in
	// the sandbox for the reward. This makes rows to train both roles on.
	RehearseAll bool `json:",omitempty"`
	// Memory carries notes, which the model rewrites, from each episode to the next.
	Memory bool `json:",omitempty"`

	// Warn, if set, is told once of each likely fault in the model's server.
	Warn func(string) `json:"-"`
}

type agent struct {
	Options
	client *chat.Client
	warned sync.Map
	notes  string
}

// New returns the player for a model. An outage of its server is an error, never a reward.
func New(o Options) (rollout.Player, error) {
	switch {
	case min(o.Concurrency, o.Turns, o.Tokens, o.Context, o.Rehearse) < 0:
		return rollout.Player{}, errors.New("an agent's limits cannot be negative")
	case o.RehearseAll && (o.Rehearse > 0 || o.Memory):
		return rollout.Player{}, errors.New("rehearsing every result is for training; it does not go with rehearsed attempts or memory")
	case o.Rehearse == 0 && (o.Sequential || o.Sandbox):
		return rollout.Player{}, setting.Error("a way to rehearse needs a number of attempts", "rehearse")
	}
	o.Turns, o.Model = cmp.Or(o.Turns, defaultTurns), chat.Identity(o.Model)
	client, err := chat.New(o.Model)
	if err != nil {
		return rollout.Player{}, err
	}
	settings, err := json.Marshal(o)
	a := &agent{Options: o, client: client}
	client.Warn = a.warn
	player := rollout.Player{Policy: "llm", Settings: string(settings), Concurrency: cmp.Or(o.Concurrency, defaultConcurrency), Play: a.play}
	if o.Memory {
		player.Begin = a.recall
	}
	return player, err
}

func (a *agent) warn(text string) {
	if _, told := a.warned.LoadOrStore(text, true); !told && a.Warn != nil {
		a.Warn(text)
	}
}

// converse rehearses, if it is to, and plays. With an error it returns the conversation as far as it got.
func (a *agent) converse(ctx context.Context, m *talk.Model, ep *episode.Episode, seed uint64) (c *talk.Conversation, rehearsal *trace.Rehearsal, err error) {
	advice := advise("Your notes from earlier environments, which may differ from this one", a.notes)
	if a.Rehearse > 0 {
		if rehearsal, err = a.rehearse(ctx, m, ep, advice, seed); err != nil {
			return m.Begin(ep, advice), nil, err
		}
		advice += advise("What you concluded from rehearsing this task, in which hidden values were not the real ones", rehearsal.Memory)
	}
	if c = m.Begin(ep, advice); a.RehearseAll {
		rehearsal, err = rehearseAll(ctx, c, ep)
		return c, rehearsal, err
	}
	return c, rehearsal, c.PlayIn(ctx, ep)
}

func (a *agent) play(ctx context.Context, ep *episode.Episode, seed uint64) (*trace.Trace, error) {
	m := &talk.Model{Client: a.client, Turns: a.Turns, Tokens: a.Tokens, Context: a.Context, Warn: a.warn}
	c, rehearsal, err := a.converse(ctx, m, ep, seed)
	if errors.Is(err, chat.ErrFiltered) {
		a.warn("a content filter stopped a reply; such an episode is cut off, and has no reward")
		c.Stop = talk.ContentFilter
		ep.CutOff(c.Stop)
	} else if err != nil {
		return nil, err
	}
	t, err := ep.Trace(ctx)
	if err != nil {
		return nil, err
	}
	if a.Memory {
		if err := a.remember(ctx, c, t); err != nil {
			return nil, err
		}
	}
	t.Model, t.Tokens, t.Stop, t.Rehearsal = a.Model.Name, m.Used, c.Stop, rehearsal
	if t.Tools, err = json.Marshal(c.Tools); err != nil {
		return nil, err
	}
	t.Messages, err = json.Marshal(c.Messages)
	return t, err
}

// advise returns a passage to follow the instruction.
func advise(heading, text string) string {
	if text == "" {
		return ""
	}
	return "\n\n" + heading + ":\n" + talk.Quote(text)
}
