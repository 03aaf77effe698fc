package chat

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/jsontext"
)

const deepestJSON = 200

func isJSON(data []byte) bool {
	return !jsontext.DeeperThan(data, deepestJSON) && gjson.ValidBytes(data)
}

// read judges the response to a request.
func (c *Client) read(status int, body []byte, request Request) (Reply, *Error) {
	if status != http.StatusOK {
		return Reply{}, failed(status, body)
	}
	if !isJSON(body) {
		return Reply{}, &Error{Kind: ErrOutage, Detail: "its reply is not JSON: " + string(body)}
	}
	all := gjson.Parse(strings.ToValidUTF8(string(body), "\uFFFD"))
	a := c.api.decode(all, newCallIDs(request.Messages))
	reply := Reply{Message: a.Message, Usage: usageOf(all.Get("usage"))}
	if reply.Message.Role = "assistant"; a.Reasoning == "" {
		reply.Message.Reasoning, reply.Message.Content = splitThinking(a.Content)
	}
	finish, calls := strings.ToLower(a.finish.Str), len(a.ToolCalls) > 0
	// Some servers never give a reason. A null one is that of a stream that broke, unless it got as far as calls.
	if finish == "" && (calls || !a.finish.Exists()) {
		finish = "stop"
	}
	limit := c.limit(request)
	if reply.Finish = finishes[finish]; c.api.hidesCuts && reply.Finish == "stop" && limit > 0 && reply.Usage.Completion == limit {
		reply.Finish = "length"
	}
	switch cause := errorIn(all); {
	case (reply.Finish == "" || a.Raw == nil) && cause.Raw != all.Raw:
		// A gateway that has already sent its 200 reports a failure in the body.
		code := int(cause.Get("code").Int())
		e := failed(code, body)
		if code < 400 || code > 599 {
			if e.Status = 0; e.Kind == ErrRefused { //nolint:errorlint // Kind is never wrapped
				e.Kind = ErrOutage
			}
		}
		return reply, e
	case reply.Finish == "":
		return reply, endedBadly(cmp.Or(finish, "null"), strings.ToLower(a.nativeFinish))
	case a.Raw == nil:
		return reply, &Error{Kind: ErrOutage, Detail: "its reply holds no message: " + string(body)}
	case reply.Finish == "tool_calls" && !calls:
		return reply, &Error{Kind: ErrOutage, Detail: "its reply ends for tool calls, but holds none"}
	case reply.Finish == "stop" && reply.Message.size() == 0 && !calls && reply.Usage.Completion == 0:
		e := endedBadly(finish, strings.ToLower(a.nativeFinish))
		e.Detail = "its reply is empty, and has no tokens"
		return reply, e
	case reply.Finish == full || reply.Finish == "length":
		// A call may lack the end of its arguments, or the calls that were to go with it.
		reply.Message.ToolCalls = nil
		reply.Crowded, reply.Finish = reply.Finish == full || crowded(reply.Usage, limit), "length"
	}
	return reply, nil
}

// crowded guesses whether a reply was cut off by its prompt: vLLM and llama.cpp say "length" for that too.
func crowded(u Usage, limit int) bool {
	return (limit == 0 || u.Completion < limit) && 4*u.Completion < u.Prompt
}

// usageOf reads the counts of any of the APIs.
func usageOf(usage gjson.Result) Usage {
	count := func(keys ...string) (most int) {
		for _, key := range keys {
			most = max(most, int(min(usage.Get(key).Int(), 1<<31-1)))
		}
		return most
	}
	u := Usage{
		Cached: count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens"),
		Stored: count("cache_creation_input_tokens", "prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens"),
	}
	// Anthropic alone leaves the cache's tokens out of the input.
	u.Prompt = cmp.Or(count("prompt_tokens"), count("input_tokens")+count("cache_read_input_tokens")+count("cache_creation_input_tokens"))
	// Gemini and xAI count reasoning in the total alone.
	u.Completion, u.Cached = max(count("completion_tokens", "output_tokens"), count("total_tokens")-u.Prompt), min(u.Cached, u.Prompt)
	return u
}

// text reads a string, or a list of parts of which some are text.
func text(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var b strings.Builder
	for _, part := range content.Array() {
		switch kind := part.Get("type").Str; {
		case strings.HasSuffix(kind, "text"):
			b.WriteString(part.Get("text").Str)
		case kind == "refusal":
			b.WriteString(part.Get("refusal").Str)
		}
	}
	return b.String()
}

// thinking reads the parts of a content that are reasoning, as Anthropic and Mistral send it.
func thinking(content gjson.Result) string {
	var b strings.Builder
	for _, part := range content.Array() {
		b.WriteString(text(part.Get("thinking")))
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
