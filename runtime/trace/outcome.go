package trace

import "encoding/json"

// An Outcome is how an episode ended. A figure is nil where it does not exist: all of
// them for a plain tool bundle and for an episode that was cut off, all but Utility for
// practice, and all but Score and Reward for a listed task.
type Outcome struct {
	// Utility, Optimum and Default are in the task's own units and sense.
	Utility *float64 `json:"utility"`
	Optimum *float64 `json:"optimum"`
	Default *float64 `json:"default"`
	// Score is (utility − default) / (optimum − default); Reward is that clipped to 0 and 1.
	// A checker's reward is both.
	Score  *float64 `json:"score"`
	Reward *float64 `json:"reward"`
	End    End      `json:"end"`
	// Cause says why the host cut the episode off: "expired", "shutdown", "abandoned" or "interrupted".
	Cause string `json:"cause,omitempty"`
	// Faults counts the steps in which the guest failed, and one more if there is a Fault.
	Faults int `json:"faults"`
	// Fault is the failure of the checker, or of the guest in giving its final state.
	Fault string `json:"fault,omitempty"`
	// State is a plain tool bundle's final state, if its guest reports one. A trace
	// that has a Base leaves it out if it is over 256 KiB.
	State json.RawMessage `json:"state,omitempty"`
	// Changes is the JSON Patch (RFC 6902) that leads from the base state to the final one.
	Changes json.RawMessage `json:"changes,omitempty"`
	// Parts and Reason are what the checker says of its reward.
	Parts  map[string]float64 `json:"parts,omitempty"`
	Reason string             `json:"reason,omitempty"`
	// Mismatches lists the first places at which the final state is not the solution's.
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Digest covers every call, result, move and fuel figure, and the final state.
	Digest string `json:"digest"`
}

// A Mismatch is one place in two states. Want and Got are JSON, shortened if they are
// long, and empty where that state has nothing.
type Mismatch struct {
	// Path is a JSON Pointer.
	Path string `json:"path"`
	Want string `json:"want,omitempty"`
	Got  string `json:"got,omitempty"`
}

// Withheld returns the outcome with nothing that could tell an agent a task's answer.
func (o Outcome) Withheld() Outcome {
	o.Reason, o.Mismatches = "", nil
	if o.Fault != "" && o.Reward != nil {
		o.Fault = "checking failed, so the reward is 0; the trace has the cause"
	}
	return o
}

// End says why an episode ended.
type End string

// The ways to end. A referee scores Quit, Faulted and CallLimit as quitting.
const (
	// Finished means that play ran to its end, or that a tool or the user ended it.
	Finished End = "finished"
	// Quit means that the agent stopped first.
	Quit End = "quit"
	// Faulted means that the guest failed after a move had been accepted.
	Faulted End = "fault"
	// CallLimit means that the episode used all its calls, or all the room for their record.
	CallLimit End = "call_limit"
	// CutOff means that the host stopped the episode. It has no reward.
	CutOff End = "cut_off"
)
