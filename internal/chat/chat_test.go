package chat_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/internal/chat/chattest"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/runtime/model"
)

var hello = chat.Request{Messages: []chat.Message{chat.User("hello")}}

func ask(t *testing.T, settings model.Settings, request chat.Request) (chat.Reply, error) {
	t.Helper()
	return testenv.Must(chat.New(settings))(t).Complete(t.Context(), request)
}

func call(id, name, arguments string) chat.ToolCall {
	return chat.ToolCall{ID: id, Type: "function", Function: chat.Function{Name: name, Arguments: arguments}}
}

func TestRequest(t *testing.T) {
	server := chattest.Script(t, chattest.Say("hi"))
	settings := server.Settings()
	settings.BaseURL = " " + server.URL + "/chat/completions/\n"
	settings.APIKey += "\n"
	settings.Temperature, settings.MaxTokens = new(0.0), 50
	settings.ExtraBody = json.RawMessage(`{"top_k": 20}`)
	reply := testenv.Must(ask(t, settings, chat.Request{
		Messages:  []chat.Message{chat.Assistant("done"), {Role: "assistant", Raw: []json.RawMessage{[]byte(`{"as":"it came"}`)}}, chat.ToolResult(call("a", "", ""), "no")},
		Tools:     []chat.Tool{{Name: "look", Description: "Looks.", Parameters: json.RawMessage(`{"type":"object"}`)}},
		MaxTokens: 80,
	}))(t)
	if reply.Message.Content != "hi" || reply.Finish != "stop" || reply.Usage != (chat.Usage{Prompt: 100, Completion: 10}) {
		t.Errorf("got %+v", reply)
	}
	sent := server.Requests()[0]
	want := `{"model":"scripted","temperature":0,"max_tokens":50,"top_k":20,
		"tools":[{"type":"function","function":{"name":"look","description":"Looks.","parameters":{"type":"object"}}}],
		"messages":[{"role":"assistant","content":"done"},
			{"as":"it came"},
			{"role":"tool","content":"no","tool_call_id":"a"}]}`
	if !jsontext.Equal(sent.Body, []byte(want)) || sent.Header.Get("Authorization") != "Bearer "+chattest.Key {
		t.Errorf("sent %s with %v", sent.Body, sent.Header)
	}
}

func TestDialects(t *testing.T) {
	for message, want := range map[string]chat.Message{
		`{"content":null,"tool_calls":null}`:                                        {},
		`{"content":"a","reasoning":"r"}`:                                           {Content: "a", Reasoning: "r"},
		`{"content":"<think>r</think>\n\na"}`:                                       {Content: "a", Reasoning: "r"},
		`{"content":"r</think>a"}`:                                                  {Content: "a", Reasoning: "r"},
		`{"content":"<think>cut off"}`:                                              {Reasoning: "cut off"},
		`{"content":"write <think>r</think>"}`:                                      {Content: "write <think>r</think>"},
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"r"}]}]}`: {Reasoning: "r"},
		`{"content":null,"refusal":"no"}`:                                           {Content: "no"},
		`{"content":[{"type":"x"},{"type":"text","text":"a"}]}`:                     {Content: "a"},
		`{"tool_calls":[{"id":7,"function":{"name":"f"}}]}`:                         {ToolCalls: []chat.ToolCall{call("7", "f", "")}},
		`{"tool_calls":[{"function":{"arguments":{"x":1.50}}}]}`:                    {ToolCalls: []chat.ToolCall{call("c00010000", "", `{"x":1.50}`)}},
		`{"tool_calls":[{"id":"a"},{"id":"a"}]}`:                                    {ToolCalls: []chat.ToolCall{call("a", "", ""), call("c00010000", "", "")}},
	} {
		server := chattest.Script(t, chattest.Response{Body: `{"choices":[{"message":` + message + `}],"usage":{"completion_tokens":1}}`})
		want.Role = "assistant"
		reply, err := ask(t, server.Settings(), hello)
		if reply.Message.Raw = nil; err != nil || !reflect.DeepEqual(reply.Message, want) {
			t.Errorf("%s: got %+v, %v", message, reply.Message, err)
		}
	}
}

func TestOutagesAreRetried(t *testing.T) {
	t.Parallel()
	server := chattest.Script(t, chattest.Response{Hang: true}, chattest.Fail(429, "slow down"), chattest.Fail(500, "oops"),
		chattest.Response{Body: `{"choices":[{"mess`}, chattest.Response{Body: `{"error":{"code":502}}`},
		chattest.Response{Text: "half", Finish: "abort"}, chattest.Say("whole"))
	settings := server.Settings()
	settings.Retries, settings.Timeout = 6, time.Second
	if reply, err := ask(t, settings, hello); err != nil || reply.Message.Content != "whole" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		response chattest.Response
		kind     error
		tries    int
		says     string
	}{
		{chattest.Fail(503, "loading"), chat.ErrOutage, 3, "HTTP 503, 3 tries): loading"},
		{chattest.Response{Status: 502, Body: "<html>\nBad gateway"}, chat.ErrOutage, 3, "<html> Bad gateway"},
		{chattest.Fail(401, "Incorrect API key: "+chattest.Key), chat.ErrRefused, 1, "[key]; check OPENAI_API_KEY"},
		{chattest.Response{Status: 404, Body: `{"detail":"Not Found"}`}, chat.ErrRefused, 1, "Not Found; check"},
		{chattest.Fail(400, "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."), chat.ErrRefused, 1, "wants the API called responses"},
		{chattest.Response{Status: 422, Body: `{"message":"bad value","input":"the prompt is too long"}`}, chat.ErrRefused, 1, "bad value"},
		{chattest.TooLong(), chat.ErrTooLong, 1, "4096"},
		{chattest.Fail(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"), chat.ErrTooLong, 1, "9000"},
		{chattest.Response{Status: 400, Body: `{"message":"The input (9 tokens) is longer than the model's context length"}`}, chat.ErrTooLong, 1, "): The input"},
	} {
		server := chattest.Serve(t, func(chattest.Request) chattest.Response { return c.response })
		_, err := ask(t, server.Settings(), hello)
		testenv.WantError(t, err, c.says)
		if !errors.Is(err, c.kind) || len(server.Requests()) != c.tries || strings.Contains(err.Error(), chattest.Key) {
			t.Errorf("got %v after %d tries, want %v after %d", err, len(server.Requests()), c.kind, c.tries)
		}
	}
}

func TestStoppedServer(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	_, err := ask(t, model.Settings{Name: "m", BaseURL: strings.Replace(server.URL, "//", "//me:secret@", 1) + "?key=secret"}, hello)
	if !errors.Is(err, chat.ErrOutage) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := chattest.Serve(t, func(chattest.Request) chattest.Response {
		cancel()
		return chattest.Response{Hang: true}
	})
	if _, err := testenv.Must(chat.New(server.Settings()))(t).Complete(ctx, hello); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNewerNameForTheTokenLimit(t *testing.T) {
	server := chattest.Script(t, chattest.Fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
		chattest.Say("a"), chattest.Say("b"))
	settings := server.Settings()
	settings.MaxTokens = 9
	client := testenv.Must(chat.New(settings))(t)
	for i := range 2 {
		testenv.Must(client.Complete(t.Context(), hello))(t)
		if body := string(server.Requests()[i+1].Body); !strings.Contains(body, `"max_completion_tokens":9`) {
			t.Errorf("sent %s", body)
		}
	}
}

func TestWhereEachAPIIsAsked(t *testing.T) {
	var got string
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		got = fmt.Sprintf("%s key=%s", r.URL, r.Header.Get("X-Api-Key"))
	}))
	defer elsewhere.Close()
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/moved", http.StatusTemporaryRedirect))
	defer moved.Close()
	for _, c := range []struct {
		api       model.API
		url, want string
	}{
		{model.Chat, elsewhere.URL + "/openai?api-version=1", "/openai/chat/completions?api-version=1 key="},
		{model.Responses, elsewhere.URL + "/v1/responses/", "/v1/responses key="},
		{model.Messages, elsewhere.URL, "/v1/messages key=k"},
		{model.Messages, elsewhere.URL + "/anthropic/v1", "/anthropic/v1/messages key=k"},
		{model.Messages, moved.URL, "/moved key="},
	} {
		if _, err := ask(t, model.Settings{Name: "m", API: c.api, BaseURL: c.url, APIKey: "k"}, hello); got != c.want {
			t.Errorf("%s at %s: asked %s, want %s (%v)", c.api, c.url, got, c.want, err)
		}
	}
}

func TestWhatAReplyCosts(t *testing.T) {
	for usage, want := range map[string]float64{
		`{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":1100}`:                                     0.02,
		`{"prompt_tokens":1000,"completion_tokens":100,"total_tokens":11100}`:                                    1.02,
		`{"prompt_tokens":1000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":900}}`:           0.0119,
		`{"input_tokens":1000,"output_tokens":100,"input_tokens_details":{"cached_tokens":900}}`:                 0.0119,
		`{"input_tokens":20,"output_tokens":100,"cache_read_input_tokens":900,"cache_creation_input_tokens":80}`: 0.0121,
		`{"prompt_tokens":-5}`: 0.00021, // an estimate: one token in, and two out
	} {
		settings := chattest.Script(t, chattest.Response{Body: `{"choices":[{"message":{"content":"answer"}}],"usage":` + usage + `}`}).Settings()
		settings.Prices, settings.Budget = model.Prices{Input: 10, Cached: 1, Output: 100}, testenv.Must(model.OpenBudget(filepath.Join(t.TempDir(), "spending"), 0))(t)
		testenv.Must(ask(t, settings, hello))(t)
		if _, _, cost := settings.Budget.Spent(); cost != want {
			t.Errorf("%s costs %v, want %v", usage, cost, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	const url = "http://127.0.0.1:8000/v1"
	t.Setenv("OPENAI_BASE_URL", url)
	for says, settings := range map[string]model.Settings{
		"no server is named": {Name: "m"},
		"no model is named":  {BaseURL: url},
		"start with http://": {Name: "m", BaseURL: "127.0.0.1:8000/v1"},
		"no API":             {Name: "m", BaseURL: url, API: "grpc"},
		`set "input"`:        {Name: "m", BaseURL: url, API: model.Responses, ExtraBody: json.RawMessage(`{"input":[]}`)},
		"a price":            {Name: "m", BaseURL: url, Prices: model.Prices{Cached: -1}},
		"negative":           {Name: "m", BaseURL: url, Retries: -1},
		"temperature":        {Name: "m", BaseURL: url, Temperature: new(math.NaN())},
		"line break":         {Name: "m", BaseURL: url, APIKey: "a\nb"},
		"a JSON object":      {Name: "m", BaseURL: url, ExtraBody: json.RawMessage("{top_p: 1}")},
		`set "stream"`:       {Name: "m", BaseURL: url, ExtraBody: json.RawMessage(`{"stream":true}`)},
	} {
		_, err := chat.New(settings)
		testenv.WantError(t, err, says)
	}
}
