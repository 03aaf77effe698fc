// Package trace holds the replayable record of an episode, and reads trace
// files: JSON Lines, one episode a line.
package trace

import (
	"encoding/json"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/plan"
	"github.com/orrery/orrery/sandbox"
)

// Format is the version of the trace format that this program writes.
const Format = 1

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
	// Model names the model that played, if one did.
	Model string `json:"model,omitempty"`
	// Seed drew the task, if a seed did. Replay uses Task.
	Seed *uint64 `json:"seed,omitempty"`
	// Practice marks a fork whose unrevealed values were drawn afresh.
	Practice bool   `json:"practice,omitempty"`
	Limits   Limits `json:"limits"`
	// Task is the task as JSON, or the state that a plain tool bundle started from.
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

// A Step is one tool call and what came of it. An agent is shown Result or Error, and no more.
type Step struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Oversize marks arguments that were past a limit, and were not kept.
	Oversize bool            `json:"oversize,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
	// Move is the move that the referee accepted, if any, and Revealed its reply.
	Move     *mechanisms.Move `json:"move"`
	Revealed []int64          `json:"revealed,omitempty"`
	Fuel     int64            `json:"fuel"`
	// Fault is the name of a trap, or "abi" or "move" for a broken rule, and then its detail.
	Fault string `json:"fault,omitempty"`
}

// Text returns the step as a model reads it: the result, unquoted if it is a
// string, or the error after "Error: ".
func (s Step) Text() string {
	if s.Error != "" {
		return "Error: " + s.Error
	}
	var text string
	if len(s.Result) > 0 && s.Result[0] == '"' && json.Unmarshal(s.Result, &text) == nil {
		return text
	}
	return string(s.Result)
}

// An Outcome is how an episode ended. A figure is nil where it does not exist: all
// of them for a plain tool bundle, and all but Utility for practice.
type Outcome struct {
	// Utility, Optimum and Default are in the task's own units and sense.
	Utility *float64 `json:"utility"`
	Optimum *float64 `json:"optimum"`
	Default *float64 `json:"default"`
	// Score is (utility − default) / (optimum − default); Reward is that clipped to 0 and 1.
	Score  *float64 `json:"score"`
	Reward *float64 `json:"reward"`
	End    End      `json:"end"`
	// Faults counts the steps in which the guest failed.
	Faults int `json:"faults"`
	// State is a plain tool bundle's final state, if its guest reports one.
	State json.RawMessage `json:"state,omitempty"`
	// Digest covers every call, result, move and fuel figure, and the final state.
	Digest string `json:"digest"`
}

// End says why an episode ended.
type End string

// The ways to end. All but Finished are scored as quitting.
const (
	// Finished means that play ran to its end.
	Finished End = "finished"
	// Quit means that the agent stopped first.
	Quit End = "quit"
	// Faulted means that the guest failed after a move had been accepted.
	Faulted End = "fault"
	// CallLimit means that the episode used all its calls, or all the room for their record.
	CallLimit End = "call_limit"
)

// Limits bounds an episode. A zero field means the default.
type Limits struct {
	sandbox.Limits
	// Arguments is the most bytes in one call's arguments.
	Arguments int `json:"arguments"`
	// Calls is the most calls in an episode, wrong ones included.
	Calls int `json:"calls"`
}
