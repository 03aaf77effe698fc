// Package trace holds the replayable record of an episode, and reads trace
// files: JSON Lines, one episode a line.
//
// Its core is [Open], and the [Trace] that it yields, with each [Step] and the [Outcome].
// docs/formats.md specifies the file.
package trace

import (
	"encoding/json"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/plan"
)

// Format is the newest version of the trace format. A trace has the lowest that it needs.
const Format = 2

// A Trace records one episode. It holds the hidden values, so keep it from agents.
type Trace struct {
	Format    int `json:"format"`
	ABI       int `json:"abi"`
	FuelTable int `json:"fuel_table"`
	// ID names the episode in its file.
	ID string `json:"id,omitempty"`
	// Group is shared by the episodes of a run that play one task of one bundle in one view.
	Group string `json:"group,omitempty"`
	// Bundle is the bundle's ID, and Name what its file was called.
	Bundle        string          `json:"bundle"`
	Name          string          `json:"name,omitempty"`
	Family        string          `json:"family"`
	FamilyVersion int             `json:"family_version,omitempty"`
	View          mechanisms.View `json:"view"`
	Policy        string          `json:"policy"`
	// Source is the pinned oci:// reference that the bundle came by, if it came by one. No digest covers it.
	Source string `json:"source,omitempty"`
	// Model names the model that played, if one did.
	Model string `json:"model,omitempty"`
	// UserModel names the model that was given the user's brief, if one was.
	UserModel string `json:"user_model,omitempty"`
	// Seed drew or chose the task, if a seed did. Replay does not use it.
	Seed *uint64 `json:"seed,omitempty"`
	// Practice marks a fork whose unrevealed values were drawn afresh.
	Practice bool   `json:"practice,omitempty"`
	Limits   Limits `json:"limits"`
	// TaskID names the task, if the bundle lists it.
	TaskID string `json:"task_id,omitempty"`
	// Base is the SHA-256 of the starting state, if the bundle holds that and the trace does not.
	Base string `json:"base,omitempty"`
	// Task is a family's task, a listed task's id, split and instruction, or the state
	// that a plain tool bundle started from.
	Task  json.RawMessage `json:"task"`
	Steps []Step          `json:"steps"`
	Outcome
	// Messages is a model's conversation, as a list of OpenAI chat messages.
	Messages json.RawMessage `json:"messages,omitempty"`
	// Tools lists the tools that it was offered.
	Tools  json.RawMessage `json:"tools,omitempty"`
	Tokens Tokens          `json:"tokens,omitzero"`
	// Stop says why the model stopped, if the episode had not ended.
	Stop      string     `json:"stop,omitempty"`
	Rehearsal *Rehearsal `json:"rehearsal,omitempty"`
	// Notes is the memory that the model carried to its next episode.
	Notes string `json:"notes,omitempty"`
}

// Tokens counts what a model read and wrote, over all its requests.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// Moves returns the moves that the referee accepted, in order.
func (t *Trace) Moves() ([]mechanisms.Move, error) {
	var moves []mechanisms.Move
	for _, s := range t.Steps {
		if s.Move != nil {
			moves = append(moves, *s.Move)
		} else if t.View == mechanisms.Written && s.Error == "" {
			return plan.Decode(s.Arguments)
		}
	}
	return moves, nil
}
