// Package imagine is the rehearser: the role in which a model writes the results of
// its own calls.
package imagine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/talk"
	"github.com/orrery/orrery/runtime/trace"
)

// groundingBytes bounds the real reads in the prompt, for tasks with very long tables.
const groundingBytes = 24 << 10

const role = `You play the environment for an agent that uses tools. Given its next call, reply with the result that the environment would give, and nothing else.
Keep to the form and the records of the real results below, and to the calls so far. Where a call would reveal a value that is not shown, make up a plausible one. If the environment would refuse the call, reply "Error: " and the reason.
Lines that start with ">" are quoted data.`

// system returns the rehearser's prompt for an instruction, its tools, and real calls with their results.
func system(instruction string, tools []chat.Tool, reads []trace.Step) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nThe agent's instruction:\n%s\n\nThe tools:\n", role, talk.Quote(instruction))
	for _, t := range tools {
		fmt.Fprintln(&b, talk.Quote(fmt.Sprintf("%s: %s Parameters: %s", t.Name, t.Description, t.Parameters)))
	}
	exchanges, size := exchangesOf(reads), 0
	if past := slices.IndexFunc(exchanges, func(e talk.Exchange) bool { size += len(e.Result); return size > groundingBytes }); past >= 0 {
		exchanges = exchanges[:past]
	}
	return b.String() + "\nReal calls and their results, at the start of this task:\n" + talk.Lines(exchanges)
}

// exchangesOf returns real steps as a model reads them.
func exchangesOf(steps []trace.Step) []talk.Exchange {
	exchanges := make([]talk.Exchange, len(steps))
	for i, s := range steps {
		exchanges[i] = talk.Exchange{Call: chat.Function{Name: s.Tool, Arguments: string(s.Arguments)}, Result: s.Text(), Answered: true}
	}
	return exchanges
}

// Ground returns the rehearser's prompt for an episode that has not begun. It reads
// everything public on a fork, so that the ids that the rehearser uses exist.
func Ground(ctx context.Context, ep *episode.Episode, tools []chat.Tool) (string, error) {
	fork := ep.Fork()
	var reads []trace.Step
	var err error
	switch {
	case ep.View() == mechanisms.Written:
	case ep.Task() != nil:
		reads, err = fork.ReadAll(ctx)
	default:
		reads, err = readPlain(ctx, fork)
	}
	// A stranger's driver might probe here, and a rehearser must not get that for nothing.
	if moved := slices.IndexFunc(reads, func(s trace.Step) bool { return s.Move != nil }); moved >= 0 {
		reads = reads[:moved]
	}
	return system(ep.Instruction(), tools, reads), err
}

// readPlain stands in for the driver that a bundle with no family lacks.
func readPlain(ctx context.Context, ep *episode.Episode) ([]trace.Step, error) {
	for _, t := range ep.Tools() {
		if mechanisms.Kind(t.Kind) == mechanisms.Read {
			if _, err := ep.Call(ctx, t.Name, nil); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(ep.Steps(), func(s trace.Step) bool { return s.Error != "" }), nil
}

// Prompt asks for the result of the first exchange that has none.
func Prompt(grounding string, exchanges []talk.Exchange) []chat.Message {
	question := "The calls so far:\n" + talk.Lines(exchanges)
	if next := slices.IndexFunc(exchanges, func(e talk.Exchange) bool { return !e.Answered }); next >= 0 {
		question += "\nWrite the result of:\n" + talk.CallLine(exchanges[next].Call)
	}
	return []chat.Message{chat.System(grounding), chat.User(question)}
}

// World answers calls with the model's own rehearsal. Each costs a request, so a
// conversation gets as many as it may have turns.
func World(grounding string) talk.World {
	calls := 0
	return func(ctx context.Context, c *talk.Conversation, _ chat.ToolCall) (string, bool, error) {
		if calls++; calls > c.Model.Turns {
			c.Stop = talk.TurnLimit
			return "Error: the episode is over", true, nil
		}
		reply, err := c.Generate(ctx, talk.Rehearse, func(from int) chat.Request {
			return chat.Request{Messages: Prompt(grounding, talk.Exchanges(c.Messages[from:]))}
		})
		return reply.Message.Content, false, err
	}
}
