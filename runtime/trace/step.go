package trace

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/mechanisms"
)

// A Step is one tool call and what came of it. An agent is shown Result or Error, and no more.
type Step struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Spelling is the arguments as a Python guest got them, if they had 2.0 for 2 or keys in
	// another order. It is a string so that no tool respells it.
	Spelling string `json:"spelling,omitempty"`
	// Oversize marks arguments that were past a limit, and were not kept.
	Oversize bool            `json:"oversize,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
	// Traceback says where an exception, which is the Error, was raised.
	Traceback string `json:"traceback,omitempty"`
	// Move is the move that the referee accepted, if any, and Revealed its reply.
	Move     *mechanisms.Move `json:"move"`
	Revealed []int64          `json:"revealed,omitempty"`
	Fuel     int64            `json:"fuel"`
	// Fault is the name of a trap, or "abi" or "move" for a broken rule, and then its detail.
	Fault string `json:"fault,omitempty"`
	// User is set if the agent spoke to the user, by the host's tool [SayTool]. The
	// user's words are then the Result.
	User *UserTurn `json:"user,omitempty"`
}

// SayTool is the tool by which an agent speaks to the user. Its one argument is "message".
const SayTool = "message_user"

// A UserTurn says who answered the agent.
type UserTurn struct {
	// By is "script", "model" or "caller".
	By string `json:"by"`
	// Ends is set if the user ended the episode.
	Ends bool `json:"ends,omitempty"`
}

// Said returns the agent's words in a step that has a User. [Step.Text] gives the user's.
func (s Step) Said() string { return gjson.GetBytes(s.Arguments, "message").Str }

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

// A Handling is how a call was dealt with.
type Handling int

// The ways to deal with a call.
const (
	// ByHost means that no guest ran: the host refused the call, or answered it itself.
	ByHost Handling = iota
	// ByGuest means that the guest gave a result or an error.
	ByGuest
	// GuestFailed means that the guest trapped, or that its answer broke the ABI.
	GuestFailed
	// BrokeRule means that the guest asked for a move that the trust rules forbid.
	BrokeRule
)

const brokenRule = "move: "

// Handling says how the call was dealt with and, if the guest failed, in what.
func (s Step) Handling() (_ Handling, detail string) {
	switch rule, broken := strings.CutPrefix(s.Fault, brokenRule); {
	case broken:
		return BrokeRule, rule
	case s.Fault != "":
		return GuestFailed, s.Fault
	case s.Fuel == 0:
		return ByHost, ""
	}
	return ByGuest, ""
}

// Breaks records that the guest broke a rule of moves in this step.
func (s *Step) Breaks(rule string) { s.Fault = brokenRule + rule }
