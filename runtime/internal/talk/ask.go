package talk

import (
	"context"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	// fewTokens is the most of an episode's tokens that is sent as the limit of a reply.
	fewTokens = 4096
	// smallestContext is below any server's, so a count under it has not been cut.
	smallestContext = 1024
)

// lastTokens returns what the model may still write, once that is little, or else 0. SGLang and
// vLLM refuse a limit that does not fit in the context, however short the reply would be.
func (c *Conversation) lastTokens() int {
	if left := c.Model.Tokens - c.written; left > 0 && left <= fewTokens {
		return left
	}
	return 0
}

// Generate asks for the conversation's next message. Request builds the prompt from
// the turns that begin at a message; old turns are left out until it fits.
func (c *Conversation) Generate(ctx context.Context, role string, request func(from int) chat.Request) (chat.Reply, error) {
	from := c.from
	reply, sent, err := c.ask(ctx, request)
	if err != nil {
		return reply, err
	}
	c.written += reply.Payment.Completion
	c.Generations = append(c.Generations, trace.Generation{Role: role, Message: len(c.Messages), From: c.from})
	if role == Act {
		c.watchPrompt(sent, reply.Usage.Prompt, from == c.from)
	}
	return reply, nil
}

// watchPrompt warns if the server counts no more tokens in a longer prompt, as Ollama does when
// it cuts one to fit. A template may drop old reasoning once the user speaks, so that is let pass.
func (c *Conversation) watchPrompt(estimate, counted int, whole bool) {
	if whole && c.Messages[len(c.Messages)-1].Role == "tool" && estimate > c.sent.estimate && counted >= smallestContext && counted <= c.sent.counted {
		c.Model.Warn("the server counts no more tokens in a longer prompt, so it is probably cutting prompts without saying so; " +
			"raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH), or give its size as the agent's context")
	}
	c.sent.estimate, c.sent.counted = estimate, counted
}

// ask also returns the estimate of the request that got the reply.
func (c *Conversation) ask(ctx context.Context, request func(from int) chat.Request) (chat.Reply, int, error) {
	for {
		r := request(c.from)
		estimate := chat.Estimate(r)
		if c.Model.Context > 0 && estimate > c.Model.Context && c.forget() {
			continue
		}
		reply, err := c.Model.complete(ctx, r)
		if full := reply.Crowded || errors.Is(err, chat.ErrTooLong); !full || !c.forget() {
			return reply, estimate, err
		}
	}
}

// Reflect asks the model a question about the conversation, which it is shown as text.
// If the conversation cannot be made to fit, or the reply cannot be parsed, the answer is empty.
func (c *Conversation) Reflect(ctx context.Context, question string) (string, error) {
	reply, _, err := c.ask(ctx, func(from int) chat.Request {
		return chat.Request{Messages: []chat.Message{chat.User(fmt.Sprintf(
			"You were given this task:\n%s\n\nYou played as follows:\n%s\n%s", Quote(c.Messages[0].Content), Transcript(c.Messages, from), question))}}
	})
	if errors.Is(err, chat.ErrTooLong) || errors.Is(err, chat.ErrGarbled) {
		return "", nil
	}
	return reply.Message.Content, err
}

// Ask asks the model a question on its own. If the reply cannot be parsed, the answer is empty.
func (m *Model) Ask(ctx context.Context, question string) (string, error) {
	reply, err := m.complete(ctx, chat.Request{Messages: []chat.Message{chat.User(question)}})
	if errors.Is(err, chat.ErrGarbled) {
		return "", nil
	}
	return reply.Message.Content, err
}

func (m *Model) complete(ctx context.Context, r chat.Request) (chat.Reply, error) {
	reply, err := m.Client.Complete(ctx, r)
	m.Used.Input += int64(reply.Usage.Prompt)
	m.Used.Output += int64(reply.Usage.Completion)
	return reply, err
}
