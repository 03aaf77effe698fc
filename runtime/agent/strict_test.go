package agent_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/model"
)

// perfect earns reward 1 on the small task, and 0 if it stops at oddTurn.
var perfect = []chat.Function{
	{Name: "touched", Arguments: "{}"}, {Name: "touched", Arguments: "{}"}, {Name: "touched", Arguments: "{}"}, {Name: "touched", Arguments: "{}"},
	take(0).Calls[0], take(2).Calls[0], {Name: "next", Arguments: "{}"},
}

const oddTurn = 5

// A protocol is one API as its provider serves it. The strings are gjson paths.
type protocol struct {
	route string
	// reply has a call's id, name, arguments and quoted arguments to fill in.
	reply string
	// parts finds a reply's message, and history the messages in a request, as lists of parts.
	parts, history string
	// ids, names, arguments and results list those of a request's calls.
	ids, names, arguments, results string
	// fault says what else is wrong with a request.
	fault func(header http.Header, request gjson.Result) string
}

var protocols = map[model.API]protocol{
	model.Chat: {
		route: "/v1/chat/completions",
		reply: `{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","content":null,
			"tool_calls":[{"id":%[1]q,"type":"function","function":{"name":%[2]q,"arguments":%[3]q}}]}}],"usage":{"prompt_tokens":%[4]d,"completion_tokens":20}}`,
		parts: "[choices.0.message]", history: `messages.#(role=="assistant")#`,
		ids: "messages.#.tool_calls|@flatten|#.id", names: "messages.#.tool_calls|@flatten|#.function.name",
		arguments: "messages.#.tool_calls|@flatten|#.function.arguments", results: "messages.#.tool_call_id",
		fault: func(http.Header, gjson.Result) string { return "" },
	},
	model.Responses: {
		route: "/v1/responses",
		reply: `{"status":"completed","error":null,"incomplete_details":null,"output":[{"type":"reasoning","id":"rs_%[1]s","summary":[],"encrypted_content":"sealed"},
			{"type":"function_call","id":"fc_%[1]s","status":"completed","call_id":%[1]q,"name":%[2]q,"arguments":%[3]q}],"usage":{"input_tokens":%[4]d,"output_tokens":20}}`,
		parts: "output", history: `input.#(id)#`,
		ids: `input.#(type=="function_call")#.call_id`, names: "input.#.name", arguments: "input.#.arguments", results: `input.#(type=="function_call_output")#.call_id`,
		fault: func(_ http.Header, r gjson.Result) string {
			return unless(r.Get("store").Raw == "false" && r.Get("tools.0.strict").Raw == "false", "the request is stored, or its schemas are not strict ones")
		},
	},
	model.Messages: {
		route: "/v1/messages",
		reply: `{"type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Hm.","signature":"signed"},
			{"type":"redacted_thinking","data":"sealed"},{"type":"tool_use","id":%[1]q,"name":%[2]q,"input":%[3]s}],"usage":{"input_tokens":%[4]d,"output_tokens":20}}`,
		parts: "content", history: `messages.#(role=="assistant")#.content|@flatten`,
		ids: "messages.#.content|@flatten|#.id", names: "messages.#.content|@flatten|#.name",
		arguments: "messages.#.content|@flatten|#.input", results: "messages.#.content|@flatten|#.tool_use_id",
		fault: func(h http.Header, r gjson.Result) string {
			return cmp.Or(unless(h.Get("X-Api-Key") == chattest.Key && h.Get("Anthropic-Version") != "" && r.Get("max_tokens").Int() > 0, "a header or max_tokens is missing"),
				unless(!strings.Contains(r.Raw, `"text":""`), "text content blocks must be non-empty"),
				unless(strings.Count(r.Raw, "cache_control") <= 4, "at most 4 blocks may be cached"))
		},
	},
}

func unless(ok bool, fault string) string {
	if ok {
		return ""
	}
	return fault
}

// A strictServer plays perfectly, with one habit. It takes one request at a time.
type strictServer struct {
	habit
	protocol
	turn, odds int
	last       []gjson.Result // the parts of the latest reply that has to come back
	due        time.Duration  // until it may be asked again
	written    int64          // the tokens that it would charge for
	faults     []string
}

func (s *strictServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := gjson.ParseBytes(body)
	if s.refuses != nil {
		if status, why := s.refuses(request); status != 0 {
			http.Error(w, why, status)
			return
		}
	}
	if fault := cmp.Or(unless(r.URL.Path == s.route, "no such route"), unless(s.due <= 0, "asked again too soon"),
		s.fault(r.Header, request), s.faultInHistory(request)); fault != "" {
		s.faults = append(s.faults, fault)
		http.Error(w, "refused", http.StatusBadRequest)
		return
	}
	call := perfect[s.turn]
	reply := edit(fmt.Sprintf(s.reply, "call_"+strconv.Itoa(s.turn), call.Name, call.Arguments, len(body)), s.always...)
	isOdd := s.turn == oddTurn && (s.odd != nil || s.status != 0) && (s.odds == 0 || s.lasts)
	switch {
	case isOdd && s.status != 0:
		s.odds, s.due = s.odds+1, s.pause
		w.Header().Set("Retry-After", s.retryAfter)
		http.Error(w, s.body, s.status)
		return
	case isOdd:
		s.odds, reply = s.odds+1, edit(reply, s.odd...)
	default:
		s.turn++
	}
	if !isOdd || s.mended != nil {
		s.last = gjson.Get(reply, s.parts).Array()
	}
	s.written += max(gjson.Get(reply, "usage.total_tokens").Int()-gjson.Get(reply, "usage.prompt_tokens").Int(), 20)
	_, _ = io.WriteString(w, reply)
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (s *strictServer) faultInHistory(request gjson.Result) string {
	list := func(path string) (all []string) {
		for _, item := range request.Get(path).Array() {
			all = append(all, item.String())
		}
		return all
	}
	switch ids := list(s.ids); {
	case s.turn > 0 && len(ids) == 0 || !slices.Equal(ids, list(s.results)) || slices.Contains(ids, ""):
		return fmt.Sprintf("the calls %q have the results %q", ids, list(s.results))
	case len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(ids):
		return "a call's id is used twice"
	case slices.ContainsFunc(list(s.names), func(name string) bool { return !toolName.MatchString(name) }):
		return "a name does not match the pattern"
	case slices.ContainsFunc(list(s.arguments), func(text string) bool { return !gjson.Valid(text) || !gjson.Parse(text).IsObject() }):
		return "arguments are not an object"
	case len(ids) < s.turn && !s.forgets:
		return "turns were left out for nothing"
	}
	want := slices.DeleteFunc(slices.Clone(s.last), func(part gjson.Result) bool { return part.Get("text").Raw == `""` })
	got := request.Get(s.history).Array()
	for i, part := range want {
		sent, back := part.Raw, got[max(0, len(got)-len(want)+i)].Raw
		for _, path := range s.mended {
			sent, back = edit(sent, path, ""), edit(back, path, "")
		}
		if !jsontext.Equal([]byte(sent), []byte(back)) {
			return fmt.Sprintf("%s came back as %s", sent, back)
		}
	}
	return ""
}

// edit takes pairs of a path and its new JSON, or "" to remove it.
func edit(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" {
			text, _ = sjson.Delete(text, pair[0])
		} else {
			text, _ = sjson.SetRaw(text, pair[0], pair[1])
		}
	}
	return text
}
