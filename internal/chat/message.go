package chat

import "encoding/json"

// A Message is one turn of a conversation. Its JSON is the protocol's own, so a
// stored conversation goes through a chat template as it is.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Reasoning  string     `json:"reasoning_content,omitempty"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

func System(text string) Message    { return Message{Role: "system", Content: text} }
func User(text string) Message      { return Message{Role: "user", Content: text} }
func Assistant(text string) Message { return Message{Role: "assistant", Content: text} }

// ToolResult answers a call.
func ToolResult(call ToolCall, text string) Message {
	return Message{Role: "tool", Content: text, ToolCallID: call.ID}
}

// A ToolCall is a model's call of a tool. Its ID is set, and unique in its message.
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
	// MaxTokens, if set, lowers the settings' bound for this reply.
	MaxTokens int
}

// A Reply is the model's message, with what the server says of it.
type Reply struct {
	Message Message `json:"message"`
	// Finish is the server's finish reason: stop, tool_calls, length or another.
	Finish string `json:"finish"`
	Usage  Usage  `json:"usage"`
}

// CutOff reports whether the reply ended at a token limit.
func (r Reply) CutOff() bool { return r.Finish == "length" }

// Usage counts tokens. It is zero if the server gave no count.
type Usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
}

// Add adds another count to this one.
func (u *Usage) Add(v Usage) {
	u.Prompt += v.Prompt
	u.Completion += v.Completion
}
