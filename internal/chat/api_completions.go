package chat

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"
)

// completions is OpenAI's chat completions. A message is one object.
var completions = &api{
	path: "/chat/completions", keyVariable: "OPENAI_API_KEY", reserved: []string{"messages", "n"},
	tool:   func(t Tool) object { return object{"type": "function", "function": t} },
	encode: encodeCompletions, decode: decodeCompletions,
}

func encodeCompletions(r Request, d *dialect) object {
	var history []any
	for _, m := range r.Messages {
		if m.Raw == nil {
			history = append(history, m)
		}
		history = append(history, d.echo(m)...)
	}
	body := object{"messages": history}
	switch {
	case r.MaxTokens == 0:
	case d.newTokenKey:
		body["max_completion_tokens"] = r.MaxTokens
	default:
		body["max_tokens"] = r.MaxTokens
	}
	return body
}

func decodeCompletions(body gjson.Result, ids callIDs) answer {
	choice := body.Get("choices.0")
	a := answer{finish: choice.Get("finish_reason"), nativeFinish: choice.Get("native_finish_reason").Str}
	message := choice.Get("message")
	if !message.IsObject() {
		return a
	}
	content := message.Get("content")
	a.Content = cmp.Or(text(content), message.Get("refusal").Str)
	a.Reasoning = cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str, thinking(content))
	raw := mend(json.RawMessage(message.Raw), "role", "assistant")
	for i, call := range message.Get("tool_calls").Array() {
		at := "tool_calls." + strconv.Itoa(i) + "."
		if call.Get("type").Str == "" {
			raw = mend(raw, at+"type", "function")
		}
		a.ToolCalls = append(a.ToolCalls, takeCall(&raw, ids, callPaths{at + "id", at + "function.name", at + "function.arguments", `"{}"`}))
	}
	a.Raw = []json.RawMessage{raw}
	return a
}
