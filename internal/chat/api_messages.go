package chat

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// messages is Anthropic's Messages API. A message is a list of blocks.
var messages = &api{
	path: "/messages", version: "/v1", keyVariable: "ANTHROPIC_API_KEY", reserved: []string{"messages", "system"}, needsLimit: true,
	tool: func(t Tool) object {
		return object{"name": t.Name, "description": t.Description, "input_schema": t.Parameters}
	},
	sign: signMessages, encode: encodeMessages, decode: decodeMessages,
}

const keyHeader = "X-Api-Key"

func signMessages(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set(keyHeader, key)
	}
}

func encodeMessages(r Request, d *dialect) object {
	type turn struct {
		Role    string `json:"role"`
		Content []any  `json:"content"`
	}
	body := object{"max_tokens": r.MaxTokens}
	var turns []turn
	var ours []object
	for _, m := range r.Messages {
		if m.Role == "system" {
			body["system"] = m.Content
			continue
		}
		role, blocks := m.Role, d.echo(m)
		if role == "tool" {
			role = "user"
		}
		if m.Raw == nil {
			block := blockOf(m)
			ours, blocks = append(ours, block), []any{block}
		}
		// The results of a reply's calls must come in one turn.
		if len(turns) == 0 || turns[len(turns)-1].Role != role {
			turns = append(turns, turn{Role: role})
		}
		last := &turns[len(turns)-1]
		last.Content = append(last.Content, blocks...)
	}
	// The next turn reuses all of this, and the other episodes of a group reuse the tools and the instruction.
	for i, block := range ours {
		if !d.noCaching && (i == 0 || i == len(ours)-1) {
			block["cache_control"] = object{"type": "ephemeral"}
		}
	}
	body["messages"] = turns
	return body
}

// blockOf returns a message that Orrery wrote.
func blockOf(m Message) object {
	switch {
	case m.Role == "tool":
		return object{"type": "tool_result", "tool_use_id": m.ToolCallID, "content": m.Content}
	case blank(m.Content):
		return object{"type": "text", "text": "(nothing)"} // a blank block is refused
	}
	return object{"type": "text", "text": m.Content}
}

func decodeMessages(body gjson.Result, ids callIDs) answer {
	a, content := answer{finish: body.Get("stop_reason")}, body.Get("content")
	if !content.IsArray() {
		return a
	}
	a.Content, a.Reasoning, a.Raw = text(content), thinking(content), []json.RawMessage{}
	for _, block := range content.Array() {
		raw := json.RawMessage(block.Raw)
		switch kind := block.Get("type").Str; {
		case kind == "text" && blank(block.Get("text").Str):
			continue
		case kind == "tool_use":
			a.ToolCalls = append(a.ToolCalls, takeCall(&raw, ids, callPaths{"id", "name", "input", "{}"}))
		}
		a.Raw = append(a.Raw, raw)
	}
	return a
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
