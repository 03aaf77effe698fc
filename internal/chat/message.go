package chat

import (
	"encoding/json"

	"github.com/orrery/orrery/internal/spend"
)

// A Message is one turn of a conversation. Its JSON is that of chat completions, so a
// stored conversation goes through a chat template as it is.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Reasoning  string     `json:"reasoning_content,omitempty"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Raw is a model's message in the parts that its API has, as it came but for [takeCall].
	// It is what goes back to the server.
	Raw []json.RawMessage `json:"-"`
}

func (m Message) size() int {
	size := len(m.Content) + len(m.Reasoning)
	for _, call := range m.ToolCalls {
		size += len(call.Function.Name) + len(call.Function.Arguments)
	}
	return size
}

func System(text string) Message    { return Message{Role: "system", Content: text} }
func User(text string) Message      { return Message{Role: "user", Content: text} }
func Assistant(text string) Message { return Message{Role: "assistant", Content: text} }

// ToolResult answers a call.
func ToolResult(call ToolCall, text string) Message {
	return Message{Role: "tool", Content: text, ToolCallID: call.ID}
}

// A ToolCall is a model's call of a tool. Its ID is set, and unique in what is sent.
type ToolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// A Function is what a call asks for. Arguments is the text that the model wrote,
// which need not be JSON.
type Function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A Tool is offered to the model. Parameters is a JSON Schema.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// A Request asks for the next message of a conversation.
type Request struct {
	Messages []Message
	Tools    []Tool
	// MaxTokens, if set, lowers the settings' bound for this reply. If the server refuses
	// the request, it is sent again without.
	MaxTokens int
}

// Estimate returns about how many tokens a request has.
func Estimate(r Request) int {
	size := 0
	for _, t := range r.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	for _, m := range r.Messages {
		size += m.size()
	}
	return size / bytesPerToken
}

// A Reply is the model's message, with what the server says of it.
type Reply struct {
	Message Message
	// Finish is stop, tool_calls or length.
	Finish string
	// Crowded is set if the reply was cut off, and a shorter prompt would probably have left it room.
	Crowded bool
	// Usage is the server's count. Payment has an estimate if there is none.
	Usage   Usage
	Payment spend.Payment
}

// CutOff reports whether the reply ended at a token limit. It then has no calls.
func (r Reply) CutOff() bool { return r.Finish == "length" }

// Usage counts tokens.
type Usage = spend.Usage
