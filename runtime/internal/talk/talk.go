// Package talk is the tool-calling loop: a model's conversation with a real or an
// imagined environment.
package talk

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// Why a model stopped before its episode ended.
const (
	NoCall     = "no_call"
	CallAsText = "call_as_text"
	CutOff     = "cut_off"
	TurnLimit  = "turn_limit"
	TokenLimit = "token_limit"
	Context    = "context"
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
			return chat.Request{Messages: Window(c.Messages, from), Tools: c.Tools, MaxTokens: max(c.Model.Tokens-c.written, 0)}
		})
		if err != nil {
			return c.stopIfFull(err)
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
				return c.stopIfFull(err)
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
		c.Stop = why
		return false, nil
	}
	answer, done, err := c.say(ctx, words)
	if err == nil && (answer != "" || !done) {
		c.Messages = append(c.Messages, chat.User(answer))
	}
	return err == nil && !done, err
}

// stopIfFull makes a full context the model's own outcome, unless not even the
// instruction fits: that says nothing of its play.
func (c *Conversation) stopIfFull(err error) error {
	if !errors.Is(err, chat.ErrTooLong) || len(c.Messages) == 1 {
		return err
	}
	c.Stop = Context
	return nil
}

// Generate asks for the conversation's next message. Request builds the prompt from
// the turns that begin at a message; old turns are left out until it fits.
func (c *Conversation) Generate(ctx context.Context, role string, request func(from int) chat.Request) (chat.Reply, error) {
	reply, err := c.ask(ctx, request)
	if err == nil {
		c.written += reply.Usage.Completion
		c.Generations = append(c.Generations, trace.Generation{Role: role, Message: len(c.Messages), From: c.from})
	}
	return reply, err
}

func (c *Conversation) ask(ctx context.Context, request func(from int) chat.Request) (chat.Reply, error) {
	for {
		r := request(c.from)
		if c.Model.Context > 0 && estimate(r) > c.Model.Context && c.forget() {
			continue
		}
		reply, err := c.Model.complete(ctx, r)
		if !errors.Is(err, chat.ErrTooLong) || !c.forget() {
			return reply, err
		}
	}
}

// Reflect asks the model a question about the conversation, which it is shown as text.
// If the conversation cannot be made to fit, the answer is empty.
func (c *Conversation) Reflect(ctx context.Context, question string) (string, error) {
	reply, err := c.ask(ctx, func(from int) chat.Request {
		return chat.Request{Messages: []chat.Message{chat.User(fmt.Sprintf(
			"You were given this task:\n%s\n\nYou played as follows:\n%s\n%s", Quote(c.Messages[0].Content), Transcript(c.Messages, from), question))}}
	})
	if errors.Is(err, chat.ErrTooLong) {
		return "", nil
	}
	return reply.Message.Content, err
}

// Ask asks the model a question on its own.
func (m *Model) Ask(ctx context.Context, question string) (string, error) {
	reply, err := m.complete(ctx, chat.Request{Messages: []chat.Message{chat.User(question)}})
	return reply.Message.Content, err
}

func (m *Model) complete(ctx context.Context, r chat.Request) (chat.Reply, error) {
	reply, err := m.Client.Complete(ctx, r)
	m.Used.Input += int64(reply.Usage.Prompt)
	m.Used.Output += int64(reply.Usage.Completion)
	return reply, err
}

var (
	// callMarks are how the common chat templates open a call.
	callMarks = regexp.MustCompile(`<tool_call>|<function[=_]|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|tool▁call|to=functions\.`)
	callNames = regexp.MustCompile(`"(?:name|tool)"\s*:\s*"(\w+)"|^\s*\[?(\w+)\(`)
)

func (c *Conversation) whyNoCall(reply chat.Reply) string {
	text := reply.Message.Content
	named := slices.ContainsFunc(callNames.FindAllStringSubmatch(text, -1), func(m []string) bool {
		return slices.ContainsFunc(c.Tools, func(t chat.Tool) bool { return t.Name == m[1]+m[2] })
	})
	switch {
	case reply.CutOff():
		return CutOff
	case named || callMarks.MatchString(text):
		return CallAsText
	}
	return NoCall
}
