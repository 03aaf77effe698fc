// Package guest is what an environment's tools are written against.
//
// A guest is one file of package main. In init it registers how an episode
// starts, its tools, and, if it renders a family, its books and driver. Its
// state is its package variables. See docs/guest.md.
//
// This package needs only the standard library, and is the same source under
// Orrery's compiler and the Go toolchain.
package guest

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
)

// Kind says which move a tool may make.
type Kind string

// The kinds of tool. One call makes at most one move, of the tool's own kind.
const (
	// Read makes no move. It may still change the guest's own records, such as a draft.
	Read Kind = "read"
	// Probe pays to learn a hidden value.
	Probe Kind = "probe"
	// Decision commits to something.
	Decision Kind = "decision"
	// Clock moves time on.
	Clock Kind = "clock"
)

// A Call is a tool call as an agent would make it. Arguments is anything that
// marshals to a JSON object, usually the tool's argument struct; nil means none.
type Call struct {
	Tool      string `json:"tool"`
	Arguments any    `json:"arguments"`
}

// ReadAll is the move that a driver is given when it should call the tools that
// show everything public.
const ReadAll = "read_all"

// A handler answers one request from the host.
type handler func(input []byte) (any, error)

type tool struct {
	name        string
	kind        Kind
	description string
	arguments   reflect.Type
	call        handler
}

var (
	tools                      []tool
	start, books, drive, state handler //nolint:unused // serve.go reads them, and is built only for Wasm
)

// Start registers the function that begins an episode. It is given the task's
// public values, or a plain tool bundle's state, and returns the instruction.
func Start[T any](f func(T) string) {
	start = func(input []byte) (any, error) {
		var values T
		if err := json.Unmarshal(input, &values); err != nil {
			return nil, err
		}
		return f(values), nil
	}
	if layered {
		startFromBase(f)
	}
}

// Tool registers a tool. A is a struct, whose fields give the tool's JSON Schema:
//
//	type orderArgs struct {
//		Item     string `json:"item" doc:"The item's code."`
//		Quantity int    `json:"quantity" doc:"Crates to order." min:"1" max:"80"`
//		Speed    string `json:"speed,omitempty" doc:"How it is sent." enum:"road,air"`
//	}
//
// A field is required unless it is a pointer or omitempty. The host checks
// arguments against the schema before f sees them. The agent is shown the result
// as JSON, or the error's text. A call that returns an error without having made
// a move is rolled back.
func Tool[A, R any](name string, kind Kind, description string, f func(A) (R, error)) {
	// What JSON works out about a type is then done once, and shared by all episodes.
	_, _ = json.Marshal((*A)(nil))
	_, _ = json.Marshal((*R)(nil))
	tools = append(tools, tool{name, kind, description, reflect.TypeFor[A](), func(input []byte) (any, error) {
		var arguments A
		if err := decodeArguments(input, &arguments); err != nil {
			return nil, err
		}
		return f(arguments)
	}})
}

func decodeArguments(input []byte, into any) error {
	if _, custom := into.(json.Unmarshaler); !custom && string(input) == "{}" {
		return nil
	}
	return json.Unmarshal(input, into)
}

// Books registers the function that reports the family's gauges from the
// guest's own records. Admission compares them with the referee's.
func Books(f func() map[string]int) {
	books = func([]byte) (any, error) { return f(), nil }
}

// Driver registers the function that turns a move into tool calls, so that
// scripted policies can play. It is given a move, or [ReadAll], and the results
// (JSON, or an error's text) of the calls made for it so far. It returns the next
// call, or nil when there are no more. Of results past the first 16 KiB, all but
// the latest are empty strings. The driver sees the current state; whatever it
// changes is thrown away, and it cannot make a move.
func Driver(f func(move string, args []int, results []string) *Call) {
	drive = func(input []byte) (any, error) {
		var request struct {
			Move    string   `json:"move"`
			Args    []int    `json:"args"`
			Results []string `json:"results"`
		}
		if err := json.Unmarshal(input, &request); err != nil {
			return nil, err
		}
		return f(request.Move, request.Args, request.Results), nil
	}
}

// State registers the function that gives a plain tool bundle's final state.
func State[T any](f func() T) {
	state = func([]byte) (any, error) { return f(), nil }
}

// Move asks the referee to make a move, and returns the values that it reveals.
// An error means that the move is illegal and was not made.
func Move(name string, args ...int) ([]int, error) {
	request := append(append(append(make([]byte, 0, 32), `["`...), name...), '"')
	for _, a := range args {
		request = strconv.AppendInt(append(request, ','), int64(a), 10)
	}
	reply := hostMove(append(request, ']'))
	if reply[0] == '"' {
		var reason string
		if err := json.Unmarshal(reply, &reason); err != nil {
			return nil, err
		}
		return nil, errors.New(reason)
	}
	return wholeNumbers(reply), nil
}

// wholeNumbers reads a JSON array of them as the host writes it, with no white space.
func wholeNumbers(list []byte) []int {
	values, n, sign := []int{}, 0, 1
	if len(list) == len("[]") {
		return values
	}
	for _, c := range list[1:] {
		switch c {
		case '-':
			sign = -1
		case ',', ']':
			values, n, sign = append(values, sign*n), 0, 1
		default:
			n = 10*n + int(c-'0')
		}
	}
	return values
}
