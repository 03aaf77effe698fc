// Package spend counts what models' replies cost, and keeps the sum under a cap.
package spend

import (
	"math"
	"strconv"
)

// Usage counts tokens. It is zero if the server gave no count.
type Usage struct {
	Prompt int `json:"prompt_tokens"`
	// Completion includes the reasoning.
	Completion int `json:"completion_tokens"`
	// Cached and Stored are the parts of the prompt that were read from a cache, and written to one.
	Cached int `json:"cached_tokens,omitempty"`
	Stored int `json:"cache_write_tokens,omitempty"`
}

// storing is what Anthropic adds to the price of a token for caching it.
const storing = 0.25

// Cost prices the tokens. Each price is for a million.
func (u Usage) Cost(input, cached, output float64) float64 {
	// The conversions keep a processor from fusing the products into the sum.
	return Round((float64((float64(u.Prompt-u.Cached)+float64(storing*float64(u.Stored)))*input) +
		float64(float64(u.Cached)*cached) + float64(float64(u.Completion)*output)) / 1e6)
}

// A Payment is the cost of one reply.
type Payment struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	Usage
	// Estimated is set if the server did not count the tokens.
	Estimated bool    `json:"estimated,omitempty"`
	Cost      float64 `json:"cost"`
}

// Round keeps sums of money free of binary noise.
func Round(amount float64) float64 { return math.Round(amount*1e9) / 1e9 }

// IsAmount reports whether a number can be a price or a cap.
func IsAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

func money(amount float64) string { return strconv.FormatFloat(amount, 'f', -1, 64) }
