package talk

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/chat"
)

// Why a model stopped before its episode ended.
const (
	NoCall        = "no_call"
	CallAsText    = "call_as_text"
	MalformedCall = "malformed_call"
	CutOff        = "cut_off"
	TurnLimit     = "turn_limit"
	TokenLimit    = "token_limit"
	Context       = "context"
	// ContentFilter alone is not the model's doing, and has no reward.
	ContentFilter = "content_filter"
)

// stopFor makes a failure the model's own outcome, if it is one. A context in which not
// even the instruction fits says nothing of its play.
func (c *Conversation) stopFor(err error) error {
	switch {
	case errors.Is(err, chat.ErrGarbled):
		c.Stop = MalformedCall
	case errors.Is(err, chat.ErrTooLong) && len(c.Messages) > 1:
		c.Stop = Context
	default:
		return err
	}
	return nil
}

var (
	// callMarks are how the common chat templates open a call.
	callMarks = regexp.MustCompile(`<tool_call>|<function[=_]|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|tool▁call|｜DSML｜|to=functions\.`)
	callNames = regexp.MustCompile(`"(?:name|tool)"\s*:\s*"(\w+)"|^\s*\[?(\w+)\(`)
)

func (c *Conversation) whyNoCall(reply chat.Reply) string {
	switch m := reply.Message; {
	case reply.CutOff():
		return CutOff
	// A model that goes on to speak was only thinking about a call.
	case c.holdsCall(m.Content), c.holdsCall(m.Reasoning) && (c.say == nil || strings.TrimSpace(m.Content) == ""):
		return CallAsText
	}
	return NoCall
}

func (c *Conversation) holdsCall(text string) bool {
	return callMarks.MatchString(text) || slices.ContainsFunc(callNames.FindAllStringSubmatch(text, -1), func(m []string) bool {
		return slices.ContainsFunc(c.Tools, func(t chat.Tool) bool { return t.Name == m[1]+m[2] })
	})
}
