package chat

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A trouble is how servers report one kind of failure. Any one of its signs is enough.
type trouble struct {
	kind     error
	finishes []string
	statuses func(int) bool
	words    *regexp.Regexp
}

// troubles tells the kinds apart. The first row that fits decides. A finish reason that fits none,
// and is not in [finishes], is an outage; a status that fits none is a refusal.
var troubles = []trouble{
	// First, since these messages quote the model, which may write anything.
	{kind: ErrGarbled, finishes: []string{"malformed_function_call", "function_call_filter: malformed_function_call", "unexpected_tool_call", "malformed_tool_use", "malformed_model_output"},
		words: anyOf(
			`tool_use_failed`, `output_parse_failed`, // Groq
			`error parsing tool call`,                                                            // Ollama
			`failed to parse (input at pos|tool call)`, `does not match the expected \S+ format`, // llama.cpp
			`unexpected tokens remaining in message header`, `could not parse header`, `HarmonyError`, // vLLM with gpt-oss
			`model produced invalid (content|sequence)`, // OpenAI, Bedrock
		)},
	// A limit on tokens a minute can sound like a full context, or come as a 413.
	{kind: ErrOutage, statuses: among(http.StatusTooManyRequests), words: anyOf(`rate_limit_exceeded`)},
	{kind: ErrFiltered, finishes: []string{"content_filter", "content_filtered", "guardrail_intervened", "refusal", "sensitive", "safety", "recitation", "prohibited_content", "blocklist", "spii"},
		words: anyOf(
			`content_filter`, `content_policy_violation`, `violat\w+ (our )?usage (policy|guidelines)`, // Azure, OpenAI, xAI
			`content filtering policy`, `requires moderation`, // Anthropic, OpenRouter
			`data_?inspection_?failed`, `content exists risk`, // Alibaba, DeepSeek
		)},
	{kind: ErrTooLong, statuses: among(http.StatusRequestEntityTooLarge), words: anyOf(
		`maximum (context|model|prompt) length`, `context_length_exceeded`, `max_model_len`, // OpenAI, vLLM, xAI
		`max_tokens.? must be at least 1, got (0|-\d)`,                // vLLM, which has taken the prompt from the context
		`(prompt|input) is too long`, `exceeds? (the )?context limit`, // Anthropic
		`exceeds the maximum (number of tokens|allowed length)`,                                      // Gemini, SGLang
		`exceeded model token limit`, `prompt exceeds max length`, `range of input length should be`, // Moonshot, Z.ai, Alibaba
		`reduce the length of the messages`, `max_new_tokens. must be <=`, // Groq and Cerebras, TGI
	)},
	// llama.cpp also says "context size exceeded" with a 500, when other requests have filled its cache.
	{kind: ErrOutage, statuses: func(s int) bool { return s >= 500 || s == http.StatusRequestTimeout || s == http.StatusConflict }},
	{kind: ErrTooLong, words: anyOf(`context[ _](length|size|window)`)},
}

// finishes gives the normal finish reasons of all three APIs their names in a [Reply].
var finishes = map[string]string{
	"stop": "stop", "end_turn": "stop", "stop_sequence": "stop", "eos": "stop", "eos_token": "stop", "completed": "stop",
	"tool_calls": "tool_calls", "tool_call": "tool_calls", "function_call": "tool_calls", "tool_use": "tool_calls",
	"length": "length", "max_tokens": "length", "max_output_tokens": "length",
	"model_length": full, "model_context_window_exceeded": full,
}

// full is a reply that was cut off because the context ran out.
const full = "full"

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

func among(statuses ...int) func(int) bool {
	return func(s int) bool { return slices.Contains(statuses, s) }
}

// endedBadly makes the error for a finish reason that is not a normal one.
func endedBadly(reasons ...string) *Error {
	e := &Error{Kind: ErrOutage, Detail: "its reply ended with the reason " + reasons[0]}
	for _, t := range troubles {
		// Gemini adds its own word, as in "content_filter: RECITATION".
		if slices.ContainsFunc(reasons, func(r string) bool {
			general, _, _ := strings.Cut(r, ":")
			return slices.Contains(t.finishes, r) || slices.Contains(t.finishes, general)
		}) {
			e.Kind = t.kind
			break
		}
	}
	return e
}

// failed makes the error for a status and the body that came with it.
func failed(status int, body []byte) *Error {
	e := &Error{Kind: ErrRefused, Status: status, Detail: string(body), words: string(body)}
	if isJSON(body) {
		// The rest of a body may echo the conversation, whose words are no sign of anything.
		cause := errorIn(gjson.ParseBytes(body))
		if message := cmp.Or(cause.Str, cause.Get("message").Str, cause.Get("detail").Str); message != "" {
			e.Detail = strings.TrimSpace(message + " " + cause.Get("metadata.raw").String())
			e.words = strings.Join([]string{e.Detail, cause.Get("code").Str, cause.Get("type").Str}, " ")
		}
	}
	for _, t := range troubles {
		if t.statuses != nil && t.statuses(status) || t.words != nil && t.words.MatchString(e.words) {
			e.Kind = t.kind
			break
		}
	}
	return e
}

// errorIn returns the part of a body that describes its error, which may be all of it.
func errorIn(body gjson.Result) gjson.Result {
	for _, path := range []string{"error", "0.error", "choices.0.error"} {
		if found := body.Get(path); found.Type != gjson.Null {
			return found
		}
	}
	return body
}
