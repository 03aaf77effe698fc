package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

const deepestJSON = 200

func parseExtraBody(text json.RawMessage) (extra map[string]json.RawMessage, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if json.Unmarshal(text, &extra) != nil {
		return nil, errors.New(`the extra body must be a JSON object, such as {"top_p": 0.9}`)
	}
	for _, key := range []string{"model", "messages", "tools", "stream", "n"} {
		if _, ok := extra[key]; ok {
			return nil, fmt.Errorf("the extra body cannot set %q, which Orrery relies on", key)
		}
	}
	return extra, nil
}

func (c *Client) encode(request Request, newTokenKey bool) ([]byte, error) {
	type message struct {
		Message
		ShortReasoning string `json:"reasoning,omitempty"`
	}
	messages := make([]message, len(request.Messages))
	for i, m := range request.Messages {
		messages[i].Message = sendable(m)
		if c.shortReasoning.Load() {
			messages[i].ShortReasoning, messages[i].Reasoning = messages[i].Reasoning, ""
		}
	}
	body := map[string]any{"model": c.settings.Name, "messages": messages}
	if len(request.Tools) > 0 {
		tools := make([]any, len(request.Tools))
		for i, tool := range request.Tools {
			tools[i] = map[string]any{"type": "function", "function": tool}
		}
		body["tools"] = tools
	}
	if c.settings.Temperature != nil {
		body["temperature"] = *c.settings.Temperature
	}
	tokenKey := "max_tokens"
	if newTokenKey {
		tokenKey = "max_completion_tokens"
	}
	if a, b := request.MaxTokens, c.settings.MaxTokens; a > 0 || b > 0 {
		body[tokenKey] = min(cmp.Or(a, b), cmp.Or(b, a))
	}
	for key, value := range c.extra {
		if body[key] = value; string(value) == "null" {
			delete(body, key)
		}
	}
	return jsontext.Line(body)
}

// sendable mends what servers refuse in a history, though they sent it themselves.
func sendable(m Message) Message {
	// Reasoning goes back only with calls, where some models need it to go on.
	if len(m.ToolCalls) == 0 {
		m.Reasoning = ""
	}
	m.ToolCalls = slices.Clone(m.ToolCalls)
	for i := range m.ToolCalls {
		call := &m.ToolCalls[i]
		call.Type = "function"
		if text := call.Function.Arguments; !isJSON([]byte(text)) || !gjson.Parse(text).IsObject() {
			call.Function.Arguments = "{}"
		}
	}
	return m
}

func isJSON(data []byte) bool {
	return !jsontext.DeeperThan(data, deepestJSON) && gjson.ValidBytes(data)
}

// decode reads a response to a request of turn messages.
func (c *Client) decode(status int, body []byte, turn int) (Reply, *Error) {
	if len(body) > mostReplyBytes {
		return Reply{}, &Error{Kind: ErrRefused, Detail: fmt.Sprintf("its reply is over the limit of %d MiB", mostReplyBytes>>20)}
	}
	if status != http.StatusOK {
		return Reply{}, failed(status, body)
	}
	if !isJSON(body) {
		return Reply{}, &Error{Kind: ErrOutage, Detail: "its reply is not JSON: " + string(body)}
	}
	all := gjson.ParseBytes(body)
	choice := all.Get("choices.0")
	message, finish := choice.Get("message"), choice.Get("finish_reason").Str
	// A gateway that has already sent its 200 reports a failure in the body.
	if !message.IsObject() || finish == "error" || finish == "abort" {
		if code := int(all.Get("error.code").Int()); code >= 400 {
			return Reply{}, failed(code, body)
		}
		return Reply{}, &Error{Kind: ErrOutage, Detail: "its reply holds no finished message: " + string(body)}
	}

	m := Assistant(cmp.Or(text(message.Get("content")), message.Get("refusal").Str))
	long, short := message.Get("reasoning_content").Str, message.Get("reasoning").Str
	if long == "" && short != "" {
		c.shortReasoning.Store(true)
	}
	if m.Reasoning = cmp.Or(long, short); m.Reasoning == "" {
		m.Reasoning, m.Content = splitThinking(m.Content)
	}
	m.ToolCalls = toolCalls(message.Get("tool_calls"), turn)
	count := func(key string) int { return int(max(0, all.Get("usage."+key).Int())) }
	return Reply{m, finish, Usage{count("prompt_tokens"), count("completion_tokens")}}, nil
}

// text reads content that is a string or a list of parts.
func text(content gjson.Result) string {
	if !content.IsArray() {
		return strings.ToValidUTF8(content.Str, "\uFFFD")
	}
	var b strings.Builder
	for _, part := range content.Array() {
		if part.Get("type").Str == "text" {
			b.WriteString(text(part.Get("text")))
		}
	}
	return b.String()
}

// splitThinking does the work of a server that has no reasoning parser. Some chat
// templates write the opening tag themselves, so it may be absent.
func splitThinking(content string) (reasoning, answer string) {
	rest, opened := strings.CutPrefix(strings.TrimSpace(content), "<think>")
	reasoning, answer, closed := strings.Cut(rest, "</think>")
	// A closing tag after a fence or another opening tag is being quoted.
	if !opened && (!closed || strings.Contains(reasoning, "<think>") || strings.Count(reasoning, "```")%2 == 1) {
		return "", content
	}
	return strings.TrimSpace(reasoning), strings.TrimSpace(answer)
}

func toolCalls(list gjson.Result, turn int) (calls []ToolCall) {
	seen := map[string]bool{"": true}
	for i, call := range list.Array() {
		id, arguments := call.Get("id").String(), call.Get("function.arguments")
		for n := i; seen[id]; n++ {
			// Nine letters and digits, which Mistral's templates insist on.
			id = fmt.Sprintf("c%04d%04d", turn, n)
		}
		seen[id] = true
		// String gives a string's value, and the JSON of an object.
		calls = append(calls, ToolCall{id, "function", Function{call.Get("function.name").Str, arguments.String()}})
	}
	return calls
}
