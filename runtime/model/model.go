// Package model says which language model to call, and how. Orrery speaks the
// chat-completions protocol of OpenAI, which vLLM, SGLang, llama.cpp and most
// hosted services also serve.
package model

import (
	"encoding/json"
	"time"
)

// Settings name a model and its server. They are never read from the environment,
// and there is no default server.
type Settings struct {
	// Name is the model as its server knows it.
	Name string `json:"name"`
	// BaseURL is what comes before /chat/completions, such as http://127.0.0.1:8000/v1.
	BaseURL string `json:"-"`
	// APIKey is sent as a bearer token, if it is set. It reaches no error and no file.
	APIKey string `json:"-"`
	// Retries is how many more times a request is sent after an outage.
	Retries int `json:"-"`
	// Timeout bounds each try. Zero means ten minutes.
	Timeout time.Duration `json:"-"`
	// Temperature is left to the server if it is nil.
	Temperature *float64 `json:"temperature,omitempty"`
	// MaxTokens bounds each reply. It is left to the server if it is zero.
	MaxTokens int `json:"max_tokens,omitempty"`
	// ExtraBody is a JSON object whose members are added to every request. A null
	// member removes that key.
	ExtraBody json.RawMessage `json:"extra_body,omitempty"`
}
