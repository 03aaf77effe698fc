package guest

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
)

// An Episode is what a checker judges. S is the type of the state, and E that of
// the task's expectation. Each needs only the fields that the checker reads.
type Episode[S, E any] struct {
	Task  Task[E] `json:"task"`
	Steps []Step  `json:"steps"`
	// Matches says whether Final equals the state that the task's solution leads to.
	Matches bool `json:"matches"`
	First   S    `json:"first"`
	Final   S    `json:"final"`
}

// A Task is one line of a task set. What the line leaves out is zero.
type Task[E any] struct {
	ID          string `json:"id"`
	Split       string `json:"split"`
	Instruction string `json:"instruction"`
	Expect      E      `json:"expect"`
	Solution    []Step `json:"solution"`
}

// A Step is a tool call with its result or its error or, if Tool is empty, what
// the agent said and what the user answered.
type Step struct {
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    json.RawMessage `json:"result,omitempty"`
	Error     string          `json:"error,omitempty"`
	Say       string          `json:"say,omitempty"`
	User      string          `json:"user,omitempty"`
}

// A Verdict is a checker's answer. Only Reward, from 0 to 1, is required.
type Verdict struct {
	Reward float64            `json:"reward"`
	Parts  map[string]float64 `json:"parts,omitempty"`
	Reason string             `json:"reason,omitempty"`
}

//nolint:unused // serve_layered.go reads them, and is built only for Wasm
var (
	check handler
	// stateless says that the checker's type for a state can hold nothing.
	stateless bool
)

// Checker registers the function that scores an ended episode of a task set. A
// checker is a file of its own, built by compiler.CompileLayered, and needs no
// tools and no Start.
func Checker[S, E any](f func(Episode[S, E]) Verdict) {
	stateless = reflect.TypeFor[S]().Size() == 0
	check = func(input []byte) (any, error) {
		var episode Episode[S, E]
		if err := json.Unmarshal(input, &episode); err != nil {
			return nil, err
		}
		verdict := f(episode)
		if err := finite("the reward", verdict.Reward); err != nil {
			return nil, err
		}
		for name, part := range verdict.Parts {
			if err := finite("the part "+strconv.Quote(name), part); err != nil {
				return nil, err
			}
		}
		return verdict, nil
	}
}

// finite names a number that JSON cannot carry to the host.
func finite(what string, x float64) error {
	if x*0 == 0 {
		return nil
	}
	return errors.New(what + " is " + strconv.FormatFloat(x, 'g', -1, 64))
}
