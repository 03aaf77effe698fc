package report

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/runtime/trace"
)

// A remark is a part of a conversation that no step records.
type remark struct {
	// Role is a message's, or "reasoning", or "call" for one that was not run.
	Role string `json:"role"`
	Text string `json:"text"`
}

type attempt struct {
	Remarks    []remark `json:"remarks"`
	Assessment string   `json:"assessment"`
	Utility    *float64 `json:"utility,omitempty"`
}

// converse adds a model's messages and rehearsals to the detail, and returns its first message.
func (d *detail) converse(t *trace.Trace) (prompt string) {
	r := t.Rehearsal
	prompt, d.After = weave(t.Messages, d.Steps, r != nil && r.Generations != nil)
	if r != nil {
		d.Memory = r.Memory
		for _, a := range r.Attempts {
			_, remarks := weave(a.Messages, nil, false)
			d.Attempts = append(d.Attempts, attempt{remarks, a.Assessment, a.Utility})
		}
	}
	return prompt
}

// weave gives each step what the model wrote before it, and returns the rest. Steps follow the calls and the
// words to the user one for one, until they run out: a call after the end, or in an attempt, has none.
func weave(messages json.RawMessage, steps []step, imagined bool) (prompt string, rest []remark) {
	note := func(role, text string) {
		if strings.TrimSpace(text) != "" {
			rest = append(rest, remark{role, text})
		}
	}
	take := func() *step {
		s := &steps[0]
		s.Before, rest, steps = rest, nil, steps[1:]
		return s
	}
	var calls []gjson.Result
	noteCall := func() {
		note("call", calls[0].Get("function.name").Str+" "+calls[0].Get("function.arguments").String())
	}
	spoke := false
	for i, m := range gjson.ParseBytes(messages).Array() {
		role, text := m.Get("role").Str, m.Get("content").String()
		answers := spoke
		spoke = false
		switch {
		case i == 0 && role != "assistant":
			prompt = text
		case role == "assistant":
			note("reasoning", m.Get("reasoning_content").String())
			calls = m.Get("tool_calls").Array()
			if spoke = len(calls) == 0 && len(steps) > 0 && steps[0].User != nil; spoke {
				take()
			} else {
				note(role, text)
			}
		case role == "tool" && len(calls) > 0:
			if len(steps) == 0 {
				noteCall()
				note(role, text)
			} else if s := take(); imagined {
				s.Imagined = text
			}
			calls = calls[1:]
		case !answers:
			note(role, text)
		}
	}
	for ; len(calls) > 0; calls = calls[1:] {
		noteCall()
	}
	return prompt, rest
}
