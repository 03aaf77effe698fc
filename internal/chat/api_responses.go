package chat

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// responses is OpenAI's Responses API. A message is a list of items. Nothing is stored on the
// server, so reasoning comes and goes back encrypted.
var responses = &api{
	path: "/responses", keyVariable: "OPENAI_API_KEY", reserved: []string{"input", "background", "previous_response_id", "conversation"},
	hidesCuts: true, // llama.cpp says "completed"
	tool: func(t Tool) object {
		// Strict is the default here, and would make every optional argument required.
		return object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Parameters, "strict": false}
	},
	encode: encodeResponses, decode: decodeResponses,
}

// fewestTokens is the lowest limit that OpenAI takes here.
const fewestTokens = 16

func encodeResponses(r Request, d *dialect) object {
	var input []any
	for _, m := range r.Messages {
		switch {
		case m.Raw != nil:
			input = append(input, d.echo(m)...)
		case m.Role == "tool":
			input = append(input, object{"type": "function_call_output", "call_id": m.ToolCallID, "output": m.Content})
		default:
			input = append(input, object{"type": "message", "role": m.Role, "content": m.Content})
		}
	}
	body := object{"input": input, "store": false}
	if !d.noEncryption {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if r.MaxTokens > 0 {
		body["max_output_tokens"] = max(r.MaxTokens, fewestTokens)
	}
	return body
}

func decodeResponses(body gjson.Result, ids callIDs) answer {
	a := answer{finish: body.Get("status")}
	if reason := body.Get("incomplete_details.reason"); reason.Str != "" {
		a.finish = reason
	}
	output := body.Get("output")
	if !output.IsArray() {
		return a
	}
	a.Raw = []json.RawMessage{}
	for _, item := range output.Array() {
		raw := json.RawMessage(item.Raw)
		switch item.Get("type").Str {
		case "message":
			a.Content += text(item.Get("content"))
		case "reasoning":
			a.Reasoning += text(item.Get("summary")) + text(item.Get("content"))
		case "function_call":
			a.ToolCalls = append(a.ToolCalls, takeCall(&raw, ids, callPaths{"call_id", "name", "arguments", `"{}"`}))
		}
		a.Raw = append(a.Raw, raw)
	}
	return a
}
