// Package abi is the host's side of the guest ABI that docs/abi.md specifies. It
// turns a guest's bytes into values, and knows nothing of referees.
package abi

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/sandbox"
)

const (
	opDescribe = iota
	opStart
	opCall
	opBooks
	opDrive
	opState
	opLoad
	opBegin
	opCheck
)

const (
	statusResult = iota
	statusError
)

// ReadAll is the move that asks a driver to read everything public.
const ReadAll = "read_all"

// Loading is what a fault in a base state is During.
const Loading = "loading its state"

// A Fault is a guest's failure: a trap, or an answer that breaks the ABI.
type Fault struct {
	// During names the request.
	During string
	Cause  string
	// Declined is set if the guest answered with an error, as it does a request that it does not serve.
	Declined bool
}

func (f *Fault) Error() string { return "the guest failed in " + f.During + ": " + f.Cause }

// A Guest is a loaded module, with its tools and its state before any episode.
type Guest struct {
	Module *sandbox.Module
	Tools  []Tool
	// Layered is set if it can load a base state once, and begin each task as a patch on that.
	Layered bool
	first   sandbox.State
}

// A Host says where and under what limits a module runs.
type Host struct {
	Runtime *sandbox.Runtime
	Engine  sandbox.Engine
	Limits  sandbox.Limits
}

type description struct {
	Tools                       []Tool
	Layered, Checker, Stateless bool
}

// Load validates and meters a module, initialises it and asks for its tools.
func Load(ctx context.Context, wasm []byte, host Host) (*Guest, error) {
	g, described, err := describe(ctx, wasm, host)
	if err != nil {
		return nil, err
	}
	if err := checkTools(described.Tools); err != nil {
		return nil, &Fault{During: "describing its tools", Cause: err.Error()}
	}
	g.Tools, g.Layered = described.Tools, described.Layered
	return g, nil
}

func describe(ctx context.Context, wasm []byte, host Host) (*Guest, description, error) {
	var d description
	m, err := host.Runtime.Load(wasm, host.Engine, host.Limits)
	if err != nil {
		return nil, d, err
	}
	first, err := m.Init(ctx)
	if err != nil {
		return nil, d, err
	}
	if first.Trap != "" {
		return nil, d, &Fault{During: "init", Cause: trapText(first)}
	}
	g := &Guest{Module: m, first: first.State}
	_, err = g.ask(ctx, "describing its tools", g.first, sandbox.Request{Op: opDescribe, Input: []byte("{}"), Discard: true}, &d)
	return g, d, err
}

// Start begins an episode from public values, and returns its instruction.
func (g *Guest) Start(ctx context.Context, values []byte, budget sandbox.Budget) (instruction string, a Answer, err error) {
	a, err = g.ask(ctx, "Start", g.first, sandbox.Request{Op: opStart, Input: values, Budget: budget}, &instruction)
	return instruction, a, err
}

// LoadBase has a layered guest read a base state.
func (g *Guest) LoadBase(ctx context.Context, base []byte, budget sandbox.Budget) (sandbox.State, error) {
	a, err := g.ask(ctx, Loading, g.first, sandbox.Request{Op: opLoad, Input: base, Budget: budget}, nil)
	return a.State, err
}

// Begin is Start for a base that has been loaded, and a merge patch on it.
func (g *Guest) Begin(ctx context.Context, loaded sandbox.State, patch []byte, budget sandbox.Budget) (instruction string, a Answer, err error) {
	a, err = g.ask(ctx, "Start", loaded, sandbox.Request{Op: opBegin, Input: patch, Budget: budget}, &instruction)
	return instruction, a, err
}

// Call calls a tool with arguments that fit its schema. Move answers the guest's
// requests for a move.
func (g *Guest) Call(ctx context.Context, s sandbox.State, tool int, arguments []byte, move func([]byte) ([]byte, error)) (Answer, error) {
	return g.call(ctx, s, sandbox.Request{Op: opCall, Tool: uint32(tool), Input: arguments, Move: move})
}

// Books returns the guest's own gauges.
func (g *Guest) Books(ctx context.Context, s sandbox.State) (books map[string]int64, err error) {
	_, err = g.ask(ctx, "Books", s, sandbox.Request{Op: opBooks, Input: []byte("{}"), Discard: true}, &books)
	return books, err
}

// A Call is a tool call that a driver proposes.
type Call struct {
	Tool      string
	Arguments json.RawMessage
}

// Drive returns the next call towards a move, or nil if there are no more.
func (g *Guest) Drive(ctx context.Context, s sandbox.State, move string, args []int64, results []string) (call *Call, err error) {
	input, err := jsontext.Line(struct {
		Move    string   `json:"move"`
		Args    []int64  `json:"args"`
		Results []string `json:"results"`
	}{move, append([]int64{}, args...), append([]string{}, results...)})
	if err != nil {
		return nil, err
	}
	_, err = g.ask(ctx, "Driver", s, sandbox.Request{Op: opDrive, Input: input, Discard: true}, &call)
	return call, err
}

// State returns the guest's state as JSON.
func (g *Guest) State(ctx context.Context, s sandbox.State, budget sandbox.Budget) (json.RawMessage, error) {
	a, err := g.ask(ctx, "State", s, sandbox.Request{Op: opState, Input: []byte("{}"), Discard: true, Budget: budget}, nil)
	return a.Result, err
}

// An Answer holds exactly one of a result, an error and a fault.
type Answer struct {
	Result json.RawMessage
	Error  string
	Fault  string
	Fuel   int64
	State  sandbox.State
	// Ended is set if the guest asked to end the episode.
	Ended bool
}

func (g *Guest) call(ctx context.Context, s sandbox.State, request sandbox.Request) (Answer, error) {
	r, err := g.Module.Call(ctx, s, request)
	if err != nil {
		return Answer{}, err
	}
	a := Answer{Fuel: r.Fuel, State: r.State, Ended: r.Ended}
	switch {
	case r.Trap != "":
		a.Fault = trapText(r)
	case r.Status == statusError:
		if a.Error = strings.ToValidUTF8(string(r.Output), "\uFFFD"); a.Error == "" {
			a.Error = "refused"
		}
	case r.Status != statusResult:
		a.Fault = fmt.Sprintf("abi: status %d is neither 0 nor 1", r.Status)
	case jsontext.DeeperThan(r.Output, schema.Nesting):
		a.Fault = fmt.Sprintf("abi: the result nests more than %d levels deep", schema.Nesting)
	case !jsontext.Valid(r.Output):
		a.Fault = "abi: the result is not JSON in UTF-8"
	default:
		a.Result = r.Output
	}
	return a, nil
}

// ask makes a request that only a result can answer, and decodes that unless into is nil.
func (g *Guest) ask(ctx context.Context, during string, s sandbox.State, request sandbox.Request, into any) (Answer, error) {
	a, err := g.call(ctx, s, request)
	if err != nil {
		return Answer{}, err
	}
	if a.Result == nil {
		return Answer{}, &Fault{during, a.Fault + a.Error, a.Error != ""}
	}
	if into == nil {
		return a, nil
	}
	if err := json.Unmarshal(a.Result, into); err != nil {
		return Answer{}, &Fault{During: during, Cause: "its answer is not of the right form: " + err.Error()}
	}
	return a, nil
}

func trapText(r sandbox.Result) string {
	if r.Detail == "" {
		return string(r.Trap)
	}
	return string(r.Trap) + ": " + strings.ToValidUTF8(r.Detail, "\uFFFD")
}
