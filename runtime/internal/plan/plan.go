// Package plan is the form in which the written view takes its moves.
package plan

import (
	"encoding/json"

	"github.com/orrery/orrery/mechanisms"
)

// Schema describes a plan as a tool's arguments. A move's key is not "name",
// which some trainers reserve.
const Schema = `{"type":"object","properties":{"plan":{"type":"array","description":"The moves, in order.","items":` +
	`{"type":"object","properties":{"move":{"type":"string","description":"The move's name."},` +
	`"args":{"type":"array","description":"The move's arguments, in order.","items":{"type":"integer"}}},` +
	`"required":["move"],"additionalProperties":false}}},"required":["plan"],"additionalProperties":false}`

type arguments struct {
	Plan []move `json:"plan"`
}

type move struct {
	Name string  `json:"move"`
	Args []int64 `json:"args,omitempty"`
}

// Encode returns moves as a tool's arguments.
func Encode(moves []mechanisms.Move) ([]byte, error) {
	a := arguments{make([]move, len(moves))}
	for i, m := range moves {
		a.Plan[i] = move(m)
	}
	return json.Marshal(a)
}

// Decode returns the moves in a tool's arguments.
func Decode(text []byte) ([]mechanisms.Move, error) {
	var a arguments
	if err := json.Unmarshal(text, &a); err != nil {
		return nil, err
	}
	moves := make([]mechanisms.Move, len(a.Plan))
	for i, m := range a.Plan {
		moves[i] = mechanisms.Move(m)
	}
	return moves, nil
}
