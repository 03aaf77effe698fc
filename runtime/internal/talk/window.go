package talk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
)

const forgotten = "\n\n(Your earliest turns have been left out to save room. They took effect; the read tools show where things stand.)"

// Window returns the messages as they are sent: the instruction, then those that begin at from.
func Window(messages []chat.Message, from int) []chat.Message {
	sent := append([]chat.Message{messages[0]}, messages[from:]...)
	if from > 1 {
		sent[0].Content += forgotten
	}
	for i := range sent {
		// Chat templates parse the arguments in a history, and fail if they are not an object.
		sent[i].ToolCalls = slices.Clone(sent[i].ToolCalls)
		for j := range sent[i].ToolCalls {
			f := &sent[i].ToolCalls[j].Function
			if text := []byte(f.Arguments); jsontext.DeeperThan(text, schema.Nesting) || !jsontext.Valid(text) || !gjson.Parse(f.Arguments).IsObject() {
				f.Arguments = "{}"
			}
		}
	}
	return sent
}

// forget leaves out the older half of the turns that are still sent, but never the
// latest. Doing it in large steps keeps a server's prefix cache useful in between.
func (c *Conversation) forget() bool {
	var turns []int
	for i := c.from; i < len(c.Messages); i++ {
		if c.Messages[i].Role == "assistant" {
			turns = append(turns, i)
		}
	}
	if len(turns) < 2 {
		return false
	}
	c.from = turns[len(turns)/2]
	return true
}

// An Exchange is a call, with its result if it has one yet.
type Exchange struct {
	Call     chat.Function
	Result   string
	Answered bool
}

// Exchanges pairs the calls in messages with their results, in order.
func Exchanges(messages []chat.Message) []Exchange {
	var all []Exchange
	answered := 0
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			all = append(all, Exchange{Call: call.Function})
		}
		if m.Role == "tool" && answered < len(all) {
			all[answered].Result, all[answered].Answered = m.Content, true
			answered++
		}
	}
	return all
}

// Transcript lists the answered calls among the messages that begin at from.
func Transcript(messages []chat.Message, from int) string { return Lines(Exchanges(messages[from:])) }

// Lines lists the answered exchanges.
func Lines(exchanges []Exchange) string {
	var b strings.Builder
	for _, e := range exchanges {
		if e.Answered {
			fmt.Fprintf(&b, "%s\n%s\n", CallLine(e.Call), Quote(e.Result))
		}
	}
	if b.Len() == 0 {
		return "(no calls)\n"
	}
	return b.String()
}

// CallLine shows a call on one line.
func CallLine(f chat.Function) string {
	return "CALL " + strings.Join(strings.Fields(f.Name+" "+f.Arguments), " ")
}

// Quote marks each line of a guest's or a model's text, so that none can pass for
// part of the prompt around it.
func Quote(text string) string {
	return "> " + strings.NewReplacer("\r\n", "\n> ", "\n", "\n> ", "\r", "\n> ").Replace(text)
}
