package agent_test

import (
	"cmp"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/agent"
	"github.com/orrery/orrery/runtime/model"
	"github.com/orrery/orrery/runtime/rollout"
	"github.com/orrery/orrery/runtime/trace"
)

// A habit is one way in which a real server is reported to behave, and what must come of it.
type habit struct {
	name    string
	api     model.API
	options agent.Options
	maxCost float64

	// always edits every reply, and odd the one at oddTurn; see [edit].
	always, odd []string
	// A status and body are sent at oddTurn in the place of a reply.
	status           int
	body, retryAfter string
	pause            time.Duration
	// lasts is set if the oddity is repeated however often the server is asked.
	lasts bool
	// refuses, if set, may turn any request away.
	refuses func(request gjson.Result) (status int, body string)

	// mended are the paths in a message that may come back changed, and forgets allows turns to be left out.
	mended  []string
	forgets bool
	// want is part of the outcome or of the error; empty means a perfect play. warns is part of the one warning.
	want, warns string
}

const (
	message   = "choices.0.message"
	finish    = "choices.0.finish_reason"
	firstCall = message + ".tool_calls.0"

	won      = `finished, stop "", reward 1 in 7 steps`
	wonLate  = `finished, stop "", reward 1 in 8 steps`
	outage   = "the model's server is unavailable"
	filtered = `cut_off, stop "content_filter", no reward in 5 steps`
)

func quit(stop string) string { return fmt.Sprintf("quit, stop %q, reward 0 in 5 steps", stop) }

func saying(words string) string { return `{"error":{"message":` + strconv.Quote(words) + `}}` }

// without edits a reply to have no calls, and to end for a reason.
func without(reason string, more ...string) []string {
	return append([]string{message + ".tool_calls", "", finish, reason}, more...)
}

// refusing turns away a request that holds the text.
func refusing(text string, status int, body string) func(gjson.Result) (int, string) {
	return func(r gjson.Result) (int, string) {
		if strings.Contains(r.Raw, text) {
			return status, body
		}
		return 0, ""
	}
}

// fullAt is a server whose context holds four turns.
func fullAt(name string, api model.API, status int, body string) habit {
	return habit{name: name, api: api, forgets: true, refuses: func(r gjson.Result) (int, string) {
		if len(r.Get(protocols[api].ids).Array()) > 4 {
			return status, body
		}
		return 0, ""
	}}
}

var habits = []habit{
	{name: "chat as OpenAI serves it", always: []string{message + ".refusal", "null", message + ".annotations", "[]"}},
	{name: "responses with encrypted reasoning", api: model.Responses, refuses: func(r gjson.Result) (int, string) {
		if !strings.Contains(r.Get("include").Raw, "reasoning.encrypted_content") {
			return 404, saying("Item with id 'rs_1' not found. Items are not persisted when `store` is set to false.")
		}
		return 0, ""
	}},
	{name: "messages with thinking and caching", api: model.Messages, refuses: func(r gjson.Result) (int, string) {
		if !r.Get("messages.0.content.0.cache_control").Exists() || !r.Get("messages.@reverse.0.content.0.cache_control").Exists() {
			return 400, saying("the instruction or the latest turn is not cached")
		}
		return 0, ""
	}},

	// The message goes back as it came.
	{name: "Gemini signs its calls", always: []string{firstCall + ".extra_content", `{"google":{"thought_signature":"c2ln"}}`}},
	{name: "OpenRouter has reasoning details", always: []string{message + ".reasoning", "null", message + ".reasoning_details", `[{"type":"reasoning.encrypted","data":"x","index":0}]`}},
	{name: "DeepSeek has empty reasoning", always: []string{message + ".reasoning_content", `""`, message + ".content", `""`}},
	{name: "Mistral has parts, and calls with no type", mended: []string{"tool_calls.0.type"},
		always: []string{message + ".content", `[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}]`, firstCall + ".type", ""}},
	{name: "Gemini ends calls with stop, and gives no ids", always: []string{finish, `"stop"`, firstCall + ".id", `""`}, mended: []string{"tool_calls.0.id"}},
	{name: "Kimi uses an id again", always: []string{firstCall + ".id", `"functions.take:0"`}, mended: []string{"tool_calls.0.id"}},
	{name: "an id again in responses", api: model.Responses, always: []string{"output.1.call_id", `"call_0"`}, mended: []string{"call_id"}},
	{name: "an id again in messages", api: model.Messages, always: []string{"content.2.id", `"toolu_0"`}, mended: []string{"id"}},
	{name: "a name with a dot", odd: []string{firstCall + ".function.name", `"shop.browse"`}, mended: []string{"tool_calls.0.id", "tool_calls.0.function.name"}, want: wonLate},
	{name: "a name with a dot in responses", api: model.Responses, odd: []string{"output.1.name", `"shop.browse"`}, mended: []string{"call_id", "name"}, want: wonLate},
	{name: "broken arguments", odd: []string{firstCall + ".function.arguments", `"{\"item\": "`}, mended: []string{"tool_calls.0.id", "tool_calls.0.function.arguments"}, want: wonLate},
	{name: "input that is no object", api: model.Messages, odd: []string{"content.2.input", `"two"`}, mended: []string{"id", "input"}, want: wonLate},
	{name: "an empty text block", api: model.Messages, always: []string{"content.1", `{"type":"text","text":""}`}},
	{name: "Groq refuses a field of its own", always: []string{message + ".reasoning", `"Hm."`, message + ".kept", "1"}, mended: []string{"reasoning"},
		refuses: refusing(`"reasoning"`, 400, saying("'messages.1' : for 'role:assistant' the following must be satisfied[('messages.1' : property 'reasoning' is unsupported)]"))},
	{name: "a call's index is forbidden", always: []string{firstCall + ".index", "0"}, mended: []string{"tool_calls.0.index"},
		refuses: refusing(`"index"`, 422, `{"detail":[{"type":"extra_forbidden","loc":["body","messages",1,"tool_calls",0,"index"],"msg":"Extra inputs are not permitted"}]}`)},
	{name: "an item's status is unknown", api: model.Responses, mended: []string{"status"}, refuses: refusing(`"status"`, 400, saying("Unknown parameter: 'input[2].status'."))},
	{name: "a model has no reasoning to encrypt", api: model.Responses, refuses: refusing(`"include"`, 400, saying("Encrypted content is not supported with this model."))},
	{name: "a server has no cache", api: model.Messages, refuses: refusing("cache_control", 400, saying("messages.0.content.0.cache_control: Extra inputs are not permitted"))},
	{name: "OpenAI wants max_completion_tokens", options: agent.Options{Model: model.Settings{MaxTokens: 99}},
		refuses: refusing(`"max_tokens"`, 400, saying("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."))},

	// The server's fault.
	{name: "DeepSeek is short of resources", odd: without(`"insufficient_system_resource"`, message+".content", `"I will"`)},
	{name: "DeepSeek stays short", odd: without(`"insufficient_system_resource"`), lasts: true, want: outage},
	{name: "a new reason, with calls", odd: []string{finish, `"network_error"`}},
	{name: "a null reason", odd: without("null", message+".content", `"I will"`)},
	{name: "tool_calls with no calls", odd: []string{message + ".tool_calls", "[]"}},
	{name: "tool_calls never with calls", odd: []string{message + ".tool_calls", "null"}, lasts: true, want: outage},
	{name: "tool_use with no calls", api: model.Messages, odd: []string{"content.2", ""}},
	{name: "an empty reply with no tokens", odd: without(`"stop"`, "usage.completion_tokens", "0")},
	{name: "OpenRouter fails after its 200", odd: without(`"error"`, "choices.0.error", `{"code":502,"message":"Provider disconnected"}`)},
	{name: "a response has failed", api: model.Responses, odd: []string{"status", `"failed"`, "error", `{"code":"server_error","message":"Sorry."}`}},
	{name: "Anthropic pauses a turn", api: model.Messages, odd: []string{"stop_reason", `"pause_turn"`}},
	{name: "Anthropic is overloaded", api: model.Messages, status: 529, body: `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
	{name: "a long Retry-After", status: 429, retryAfter: "90", pause: 90 * time.Second, warns: "a minute or more"},
	{name: "Retry-After as a date", status: 503, retryAfter: time.Now().Add(50 * time.Minute).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"), pause: 5 * time.Minute, warns: "a minute or more"},
	{name: "Gemini's delay is in the body", status: 429, body: `[{"error":{"code":429,"message":"Quota","details":[{"links":[]},{"retryDelay":"41s"}]}}]`, pause: 41 * time.Second},
	{name: "a daily quota", status: 429, retryAfter: "40000", pause: 40000 * time.Second, want: "asks for a pause of 11h7m"},
	{name: "Groq's rate limit is a 413", status: 413, body: `{"error":{"message":"Request too large on tokens per minute","code":"rate_limit_exceeded"}}`},
	{name: "llama.cpp's cache is full", status: 500, body: saying("Context size has been exceeded.")},

	{name: "a filtered reply", odd: []string{finish, `"content_filter"`}, want: filtered, warns: "content filter"},
	{name: "Gemini's filter", odd: []string{finish, `"content_filter: PROHIBITED_CONTENT"`, message, ""}, want: filtered, warns: "content filter"},
	{name: "Gemini's own word for it", odd: without(`"SAFETY"`), want: filtered, warns: "content filter"},
	{name: "Azure's filter", status: 400, body: `{"error":{"message":"The response was filtered.","code":"content_filter"}}`, want: filtered, warns: "content filter"},
	{name: "DeepSeek's filter", status: 400, body: saying("Content Exists Risk"), want: filtered, warns: "content filter"},
	{name: "Alibaba's filter", status: 400, body: `{"error":{"code":"data_inspection_failed","message":"Input data may contain inappropriate content."}}`, want: filtered, warns: "content filter"},
	{name: "a filtered response", api: model.Responses, odd: []string{"status", `"incomplete"`, "incomplete_details", `{"reason":"content_filter"}`}, want: filtered, warns: "content filter"},
	{name: "Anthropic's refusal", api: model.Messages, odd: []string{"stop_reason", `"refusal"`}, want: filtered, warns: "content filter"},

	// The model's mistake.
	{name: "Groq cannot use a call", status: 400, body: `{"error":{"message":"Failed to call a function.","code":"tool_use_failed","failed_generation":"the prompt is too long"}}`},
	{name: "Groq never can", status: 400, body: `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`, lasts: true, want: quit("malformed_call")},
	{name: "llama.cpp cannot parse", status: 500, body: saying("Failed to parse input at pos 12: <tool_call>"), lasts: true, want: quit("malformed_call")},
	{name: "Ollama cannot parse", status: 500, body: saying("error parsing tool call: raw='content_filter'"), lasts: true, want: quit("malformed_call")},
	{name: "vLLM cannot parse Harmony", status: 500, body: saying("unexpected tokens remaining in message header"), lasts: true, want: quit("malformed_call")},
	{name: "Gemini cannot parse", odd: without(`"function_call_filter: MALFORMED_FUNCTION_CALL"`), lasts: true, want: quit("malformed_call")},
	{name: "nor behind OpenRouter", odd: without(`"error"`, "choices.0.native_finish_reason", `"MALFORMED_FUNCTION_CALL"`), lasts: true, want: quit("malformed_call")},
	{name: "a call in a reply that is cut off", odd: []string{finish, `"length"`, "usage.completion_tokens", "8000"}, want: quit("cut_off")},
	{name: "a response that is cut off", api: model.Responses, want: quit("cut_off"),
		odd: []string{"status", `"incomplete"`, "incomplete_details", `{"reason":"max_output_tokens"}`, "usage.output_tokens", "8000"}},
	{name: "llama.cpp calls it completed", api: model.Responses, options: agent.Options{Model: model.Settings{MaxTokens: 96}}, odd: []string{"usage.output_tokens", "96"}, want: quit("cut_off")},
	{name: "a message that is cut off", api: model.Messages, odd: []string{"stop_reason", `"max_tokens"`, "usage.output_tokens", "16384"}, want: quit("cut_off")},
	{name: "a call left in the reasoning", odd: without(`"stop"`, message+".reasoning_content", `"<tool_call>{\"name\": \"take\"}</tool_call>"`), want: quit("call_as_text"), warns: "tool parser"},

	// A full context.
	fullAt("xAI is full", model.Chat, 400, `{"code":"Client specified an invalid argument","error":"This model's maximum prompt length is 131072 but the request contains 140000 tokens."}`),
	fullAt("Moonshot is full", model.Chat, 400, saying("Invalid request: Your request exceeded model token limit: 262144")),
	fullAt("Z.ai is full", model.Chat, 400, `{"error":{"code":"1261","message":"Prompt exceeds max length"}}`),
	fullAt("Anthropic is full", model.Messages, 400, saying("input length and `max_tokens` exceed context limit: 190000 + 16384 > 200000")),
	fullAt("vLLM is full", model.Chat, 400, `{"object":"error","message":"max_tokens must be at least 1, got -73."}`),
	fullAt("OpenAI is full", model.Responses, 400, `{"error":{"message":"Your input exceeds the context window of this model.","code":"context_length_exceeded"}}`),
	fullAt("Alibaba is full", model.Chat, 400, saying("Range of input length should be [1, 129024]")),
	fullAt("it is full behind OpenRouter", model.Chat, 400, `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"prompt is too long"}}}`),
	{name: "the context ends a reply", odd: without(`"length"`), forgets: true},
	{name: "the context ends a message", api: model.Messages, odd: []string{"stop_reason", `"model_context_window_exceeded"`, "usage.output_tokens", "9000"}, forgets: true},
	{name: "Ollama cuts silently", always: []string{"usage.prompt_tokens", "4096"}, warns: "cutting prompts"},

	// Caps.
	{name: "reasoning is only in the total", always: []string{"usage", `{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":11100}`}, maxCost: 1, want: "0.7725 of 1 is spent"},
	{name: "reasoning is outside the limit", always: []string{"usage", `{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":11100}`},
		options: agent.Options{Model: model.Settings{MaxTokens: 100}}, maxCost: 1, want: "0.927 of 1 is spent"},
	{name: "a failed reply is paid for", odd: without(`"insufficient_system_resource"`), maxCost: 100},
	{name: "SGLang refuses a large limit", options: agent.Options{Tokens: 200_000},
		refuses: refusing(`"max_tokens"`, 400, saying("Requested token count exceeds the model's maximum context length of 32768 tokens."))},
	{name: "a small limit does not fit either", options: agent.Options{Tokens: 4000},
		refuses: refusing(`"max_tokens"`, 400, saying("Requested token count exceeds the model's maximum context length of 4096 tokens."))},
	{name: "a reply passes the episode's cap", options: agent.Options{Tokens: 9000}, odd: []string{"usage.total_tokens", "30000"}, want: quit("token_limit")},
}

func TestHabitsOfServers(t *testing.T) {
	for _, h := range habits {
		t.Run(h.name, func(t *testing.T) {
			h.api = cmp.Or(h.api, model.Chat)
			server := &strictServer{habit: h, protocol: protocols[h.api]}
			listener := httptest.NewServer(server)
			defer listener.Close()

			var warnings []string
			o := h.options
			o.Warn = func(text string) { warnings = append(warnings, text) }
			o.Model = model.Settings{Name: "m", API: h.api, BaseURL: listener.URL + "/v1", APIKey: chattest.Key, Retries: 2, MaxTokens: o.Model.MaxTokens,
				Prices: model.Prices{Input: 3, Output: 15}, Budget: testenv.Must(model.OpenBudget(filepath.Join(t.TempDir(), "spending"), h.maxCost))(t)}
			run := planWith(t, profits, o)
			_, err := rollout.Run(chat.SkipPauses(t.Context(), func(pause time.Duration) { server.due -= pause }), run)

			got := fmt.Sprint(err)
			if err == nil {
				testenv.Must(rollout.Replay(t.Context(), rollout.ReplayOptions{Traces: run.Out, Bundles: run.Bundles}))(t)
				for record, err := range trace.Open(run.Out) {
					got = outcomeOf(testenv.Must(record, err)(t))
				}
			}
			if want := cmp.Or(h.want, won); !strings.Contains(got, want) || server.faults != nil {
				t.Errorf("got %s, want %s; the server found %q", got, want, server.faults)
			}
			if told := strings.Join(warnings, "\n"); !strings.Contains(told, h.warns) || len(warnings) != min(len(h.warns), 1) {
				t.Errorf("it warned %q, want %q", told, h.warns)
			}
			if _, written, _ := o.Model.Budget.Spent(); h.maxCost > 0 && written != server.written {
				t.Errorf("it counted %d tokens, and the server %d", written, server.written)
			}
			if server.odds == 0 && (h.odd != nil || h.status != 0) {
				t.Error("the habit never showed")
			}
		})
	}
}

func outcomeOf(t *trace.Trace) string {
	reward := "no reward"
	if t.Reward != nil {
		reward = fmt.Sprint("reward ", *t.Reward)
	}
	return fmt.Sprintf("%s, stop %q, %s in %d steps", t.End, t.Stop, reward, len(t.Steps))
}
