// Package talk is the tool-calling loop: a model's conversation with a real or an
// imagined environment.
package talk

import (
	"context"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// The roles of a generation.
const (
	Act      = "act"
	Rehearse = "rehearse"
)

// A Model is a client with its limits, and what one episode has used of it.
type Model struct {
	Client *chat.Client
	// Turns bounds the replies in each conversation. Tokens, if set, bounds what the
	// model writes in each, and Context what it is sent at once.
	Turns, Tokens, Context int
	Used                   trace.Tokens
	// Warn is told of each sign of a fault in the server's set-up.
	Warn func(string)
}

// A World answers the latest call of a conversation, and says whether play is over.
type World func(ctx context.Context, c *Conversation, call chat.ToolCall) (result string, done bool, err error)

// Listen makes a reply with no call words to the episode's user, if it has one. The tool that
// would say them is then not offered. Before, if set, is called before each.
func (c *Conversation) Listen(ep *episode.Episode, before func(context.Context) error) {
	if !ep.Listens() {
		return
	}
	offer := func() {
		c.Tools = slices.DeleteFunc(shown(ep), func(t chat.Tool) bool { return t.Name == trace.SayTool })
	}
	offer()
	c.say = func(ctx context.Context, words string) (string, bool, error) {
		if before != nil {
			if err := before(ctx); err != nil || ep.Done() {
				return "", true, err
			}
		}
		step, err := ep.Say(ctx, words, nil)
		offer()
		return step.Text(), ep.Done(), err
	}
}

// PlayIn is [Conversation.Play] in a real episode.
func (c *Conversation) PlayIn(ctx context.Context, ep *episode.Episode) error {
	c.Listen(ep, nil)
	return c.Play(ctx, func(ctx context.Context, _ *Conversation, call chat.ToolCall) (string, bool, error) {
		step, err := ep.Call(ctx, call.Function.Name, []byte(call.Function.Arguments))
		return step.Text(), ep.Done(), err
	})
}

// A Conversation is one attempt at an episode.
type Conversation struct {
	Model       *Model
	Tools       []chat.Tool
	Messages    []chat.Message
	Generations []trace.Generation
	// Stop is empty if play ran to its end.
	Stop string
	// from is the oldest message, after the instruction, that is still sent.
	from    int
	written int
	// sent is the latest request in the agent's role: its estimate, and the server's count.
	sent struct{ estimate, counted int }
	// say, if set, gives the user's answer to the model's words, and whether play is over.
	say func(ctx context.Context, words string) (string, bool, error)
}

// Begin starts a conversation about an episode. Advice, if any, follows the instruction.
func (m *Model) Begin(ep *episode.Episode, advice string) *Conversation {
	return &Conversation{Model: m, Tools: shown(ep), Messages: []chat.Message{chat.User(ep.Instruction() + advice)}, from: 1}
}

func shown(ep *episode.Episode) (tools []chat.Tool) {
	for _, t := range ep.Tools() {
		tools = append(tools, chat.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
	}
	return tools
}

// Play takes turns until the world is done, the model makes no call, or a limit is
// reached. Calls are made in order, and each is answered.
func (c *Conversation) Play(ctx context.Context, world World) error {
	for range c.Model.Turns {
		if c.Model.Tokens > 0 && c.written >= c.Model.Tokens {
			c.Stop = TokenLimit
			return nil
		}
		reply, err := c.Generate(ctx, Act, func(from int) chat.Request {
			return chat.Request{Messages: Window(c.Messages, from), Tools: c.Tools, MaxTokens: c.lastTokens()}
		})
		if err != nil {
			return c.stopFor(err)
		}
		if c.Model.Tokens > 0 && c.written > c.Model.Tokens {
			// The cap would have cut this reply off.
			reply.Message.ToolCalls = nil
			c.Messages, c.Stop = append(c.Messages, reply.Message), TokenLimit
			return nil
		}
		c.Messages = append(c.Messages, reply.Message)
		if len(reply.Message.ToolCalls) == 0 {
			if more, err := c.speak(ctx, reply); !more {
				return err
			}
			continue
		}
		over := false
		for _, call := range reply.Message.ToolCalls {
			result, done, err := world(ctx, c, call)
			if err != nil {
				return c.stopFor(err)
			}
			c.Messages, over = append(c.Messages, chat.ToolResult(call, result)), over || done
		}
		if over {
			return nil
		}
	}
	c.Stop = TurnLimit
	return nil
}

// speak handles a reply with no call, and reports whether play goes on.
func (c *Conversation) speak(ctx context.Context, reply chat.Reply) (more bool, err error) {
	words := reply.Message.Content
	if why := c.whyNoCall(reply); why != NoCall || c.say == nil || strings.TrimSpace(words) == "" {
		if c.Stop = why; why == CallAsText {
			c.Model.Warn("the model wrote a tool call as plain text or in its reasoning, which ends its episode; its server's tool parser is probably wrong or off")
		}
		return false, nil
	}
	answer, done, err := c.say(ctx, words)
	if err == nil && (answer != "" || !done) {
		c.Messages = append(c.Messages, chat.User(answer))
	}
	return err == nil && !done, err
}
