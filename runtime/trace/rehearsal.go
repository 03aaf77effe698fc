package trace

import "encoding/json"

// A Rehearsal records what a model imagined, or practised, for an episode.
type Rehearsal struct {
	// Attempts came before the real run, and Memory is what the model made of them.
	Attempts []Attempt `json:"attempts,omitempty"`
	Memory   string    `json:"memory,omitempty"`

	// Generations is set if the model rehearsed every result. The trace's messages
	// then hold the rehearsed results, and its steps the real ones.
	Generations []Generation `json:"generations,omitempty"`
	// Grounding is the rehearser's system prompt.
	Grounding string `json:"grounding,omitempty"`
}

// An Attempt is one whole rehearsed play, with the model's assessment of it.
type Attempt struct {
	Messages   json.RawMessage `json:"messages"`
	Assessment string          `json:"assessment"`
	// Utility is set if the attempt was made in the sandbox.
	Utility *float64 `json:"utility,omitempty"`
}

// A Generation is one reply of the model. Its prompt is not stored, since it
// follows from the messages before it.
type Generation struct {
	// Role is "act" or "rehearse".
	Role string `json:"role"`
	// Message is the index of the message that it wrote.
	Message int `json:"message"`
	// From is the index of the oldest message, after the instruction, that it was shown.
	From int `json:"from"`
}
