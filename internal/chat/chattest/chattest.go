// Package chattest is a scripted model server on loopback, for tests.
package chattest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/orrery/orrery/internal/chat"
	"github.com/orrery/orrery/runtime/model"
)

// Key is the API key in a server's settings.
const Key = "test-key-7f3a"

// A Request is what a client sent.
type Request struct {
	Index    int // from 0, in order of arrival
	Messages []chat.Message
	Tools    []chat.Tool
	Header   http.Header
	Body     []byte
}

// Last returns the latest message of the conversation.
func (r Request) Last() chat.Message { return r.Messages[len(r.Messages)-1] }

// A Response is what the server does with a request.
type Response struct {
	Text, Reasoning string
	Calls           []chat.Function
	Finish          string     // stop or tool_calls, unless set
	Usage           chat.Usage // 100 and 10, unless set

	Status int    // 200, unless set
	Body   string // sent in place of a completion, if set
	Hang   bool   // say nothing until the client gives up
}

// Say answers with text.
func Say(text string) Response { return Response{Text: text} }

// Call answers with one call of a tool.
func Call(name, arguments string) Response {
	return Response{Calls: []chat.Function{{Name: name, Arguments: arguments}}}
}

// Fail answers with an error, and asks for no pause before a retry.
func Fail(status int, message string) Response {
	body, _ := json.Marshal(map[string]any{"error": map[string]string{"message": message}})
	return Response{Status: status, Body: string(body)}
}

// TooLong answers that the context is full.
func TooLong() Response {
	return Fail(http.StatusBadRequest, "This model's maximum context length is 4096 tokens.")
}

// A Server runs until its test ends.
type Server struct {
	// URL is the base URL.
	URL string

	mu       sync.Mutex
	requests []Request
}

// Script starts a server that gives the responses in order. One request more fails the test.
func Script(t testing.TB, responses ...Response) *Server {
	return Serve(t, func(r Request) Response {
		if r.Index < len(responses) {
			return responses[r.Index]
		}
		t.Errorf("request %d is past the end of the script: %.300s", r.Index+1, r.Last().Content)
		return Fail(http.StatusBadRequest, "the script has ended")
	})
}

// Serve starts a server that asks answer for each response, perhaps concurrently.
func Serve(t testing.TB, answer func(Request) Response) *Server {
	s := &Server{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request, err := s.record(r.Header, body)
		if err != nil {
			t.Errorf("the request is not a chat completion: %v", err)
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		if response := answer(request); response.Hang {
			<-r.Context().Done()
		} else {
			response.write(w)
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Settings name the server, with two retries.
func (s *Server) Settings() model.Settings {
	return model.Settings{Name: "scripted", BaseURL: s.URL, APIKey: Key, Retries: 2}
}

// Requests lists what has arrived.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) record(header http.Header, body []byte) (Request, error) {
	var sent struct {
		Messages []chat.Message
		Tools    []struct{ Function chat.Tool }
	}
	if err := json.Unmarshal(body, &sent); err != nil {
		return Request{}, err
	}
	request := Request{Messages: sent.Messages, Header: header, Body: body}
	for _, tool := range sent.Tools {
		request.Tools = append(request.Tools, tool.Function)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Index = len(s.requests)
	s.requests = append(s.requests, request)
	return request, nil
}

func (r Response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	if r.Body != "" {
		_, _ = io.WriteString(w, r.Body)
		return
	}
	// Calls carry no id, so the client's own ids make every run alike.
	message, finish := chat.Message{Role: "assistant", Content: r.Text, Reasoning: r.Reasoning}, "stop"
	for _, function := range r.Calls {
		message.ToolCalls = append(message.ToolCalls, chat.ToolCall{Type: "function", Function: function})
		finish = "tool_calls"
	}
	_ = json.NewEncoder(w).Encode(map[string]any{
		"choices": []any{map[string]any{"message": message, "finish_reason": cmp.Or(r.Finish, finish)}},
		"usage":   cmp.Or(r.Usage, chat.Usage{Prompt: 100, Completion: 10}),
	})
}
