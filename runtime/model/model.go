// Package model says which language model to call, how, and at what cost.
package model

import (
	"encoding/json"
	"time"

	"github.com/orrery/orrery/internal/spend"
)

// An API is a protocol for calling models.
type API string

const (
	// Chat is OpenAI's chat completions, which vLLM, SGLang, llama.cpp and most hosted services also serve.
	Chat API = "chat"
	// Responses is OpenAI's newer protocol.
	Responses API = "responses"
	// Messages is Anthropic's.
	Messages API = "messages"
)

// Settings name a model and its server. They are never read from the environment,
// and there is no default server.
type Settings struct {
	// Name is the model as its server knows it.
	Name string `json:"name"`
	// API is Chat if it is empty.
	API API `json:"api,omitempty"`
	// BaseURL is what comes before /chat/completions, /responses or /messages, such as http://127.0.0.1:8000/v1.
	BaseURL string `json:"-"`
	// APIKey is sent with each request, if it is set. It reaches no error and no file.
	APIKey string `json:"-"`
	// Retries is how many more times a request is sent after an outage.
	Retries int `json:"-"`
	// Timeout bounds each try. Zero means ten minutes.
	Timeout time.Duration `json:"-"`
	// Temperature is left to the server if it is nil.
	Temperature *float64 `json:"temperature,omitempty"`
	// MaxTokens bounds each reply. Zero leaves that to the server, or means 16,384 where
	// there must be a bound: with the Messages API, and under a spending cap.
	MaxTokens int `json:"max_tokens,omitempty"`
	// ExtraBody is a JSON object whose members are added to every request. A null
	// member removes that key.
	ExtraBody json.RawMessage `json:"extra_body,omitempty"`
	// Budget, if set, pays for each reply at these Prices. Several models may share one.
	Budget *Budget `json:"-"`
	Prices Prices  `json:"-"`
}

// Prices are for a million tokens, in any one currency.
type Prices struct {
	Input, Output float64
	// Cached is for input that the server reads from its cache. Zero means the price of Input.
	Cached float64
}

// A Budget records what models' replies cost. Under a cap, a request is sent only if its worst case still fits.
type Budget = spend.Ledger

// OpenBudget returns the budget whose payments are listed in a file, which need not exist.
// MaxCost, if set, caps their sum, with those of earlier runs.
func OpenBudget(path string, maxCost float64) (*Budget, error) { return spend.Open(path, maxCost) }
