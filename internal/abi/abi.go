// Package abi is the host's side of the guest ABI that docs/abi.md specifies. It
// turns a guest's bytes into values, and knows nothing of referees.
package abi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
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
	opBoot
	opImport
)

const (
	statusResult = iota
	statusError
	// statusRaised, from ABI 3, is an error's text, a NUL, and then its traceback.
	statusRaised
	// statusText, from ABI 3, is a result that is a string, left for the host to quote.
	statusText
)

// ReadAll is the move that asks a driver to read everything public.
const ReadAll = "read_all"

// Loading is what a fault in a base state is During.
const Loading = "loading its state"

// Checking is what a fault of a checker is During.
const Checking = "Checker"

// A Fault is a guest's failure: a trap, or an answer that breaks the ABI.
type Fault struct {
	// During names the request.
	During string
	Cause  string
	// Declined is set if the guest answered with an error, as it does a request that it does not serve.
	Declined bool
	// Source is set if an interpreter refused the guest's source.
	Source *Diagnostic
}

func (f *Fault) Error() string { return "the guest failed in " + f.During + ": " + f.Cause }

// A Guest is a loaded module, with its tools and its state before any episode.
type Guest struct {
	Module *sandbox.Module
	Tools  []Tool
	// Layered is set if it can load a base state once, and begin each task as a patch on that.
	Layered bool
	// Spelling is how it wants its states and arguments.
	Spelling jsontext.Spelling
	// Under is the base of the states that Start gives, if they have one.
	Under sandbox.State
	first sandbox.State
	// mostOutput is the host's limit, or zero for the default.
	mostOutput int64
	// pack and files are held so that other bundles find them in use.
	pack  *pack.Pack
	files []*[]byte
}

// third reports whether the guest has version 3 of the ABI, whose additions mean nothing in an older one.
func (g *Guest) third() bool { return g.Module.Versions().ABI >= 3 }

// A Host says where and under what limits a module runs.
type Host struct {
	Runtime *sandbox.Runtime
	Engine  sandbox.Engine
	Limits  sandbox.Limits
	// LoadFuel is for an interpreter's import of the guest. The default is that of a program.
	LoadFuel int64
}

type description struct {
	Tools                       []Tool
	Layered, Checker, Stateless bool
}

// Load validates and meters a module, initialises it and asks for its tools.
func Load(ctx context.Context, code Code, host Host) (*Guest, error) {
	g, described, err := describe(ctx, code, host)
	if err != nil {
		return nil, err
	}
	if err := checkTools(described.Tools, g.third()); err != nil {
		return nil, &Fault{During: "describing its tools", Cause: err.Error()}
	}
	g.Tools, g.Layered = described.Tools, described.Layered
	return g, nil
}

func describe(ctx context.Context, code Code, host Host) (g *Guest, d description, err error) {
	if g, err = code.open(ctx, host); err != nil {
		return nil, d, err
	}
	g.mostOutput = host.Limits.Output
	_, err = g.ask(ctx, "describing its tools", g.first, sandbox.Request{Op: opDescribe, Input: []byte("{}"), Discard: true, Budget: code.budget(host)}, &d)
	return g, d, err
}

// On returns the guest in the same first state on another engine.
func (g *Guest) On(engine sandbox.Engine) (_ *Guest, err error) {
	twin := *g
	twin.Module, err = g.Module.On(engine)
	return &twin, err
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

// Begin is Start for a base that has been loaded, and a task's merge patch on it.
func (g *Guest) Begin(ctx context.Context, loaded sandbox.State, task string, patch []byte, budget sandbox.Budget) (instruction string, a Answer, err error) {
	request := sandbox.Request{Op: opBegin, Input: patch, Budget: budget}
	if g.third() {
		sum := sha256.Sum256([]byte(task))
		request.Tool = binary.LittleEndian.Uint32(sum[:]) // the seed of its random numbers
	}
	a, err = g.ask(ctx, "Start", loaded, request, &instruction)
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
	// Traceback may come with an error, and is not for the agent.
	Traceback string
	Fuel      int64
	State     sandbox.State
	// Ended is set if the guest asked to end the episode.
	Ended bool
}

func (g *Guest) call(ctx context.Context, s sandbox.State, request sandbox.Request) (Answer, error) {
	r, err := g.Module.Call(ctx, s, request)
	if err != nil {
		return Answer{}, err
	}
	if err := spend(ctx, r.Fuel); err != nil {
		return Answer{}, err
	}
	a := Answer{Fuel: r.Fuel, State: r.State, Ended: r.Ended}
	switch {
	case r.Trap != "":
		a.Fault = trapText(r)
	case r.Status == statusError:
		a.Error = cmp.Or(text(r.Output), "refused")
	case r.Status == statusRaised && g.third():
		message, traceback, _ := bytes.Cut(r.Output, []byte{0})
		a.Error, a.Traceback = cmp.Or(text(message), "refused"), text(traceback[max(0, len(traceback)-longestTraceback):])
	case r.Status == statusText && g.third():
		a.Result = jsontext.Quote(r.Output)
		if most := cmp.Or(request.Budget.Output, g.mostOutput, sandbox.DefaultLimits().Output); int64(len(a.Result)) > most {
			a.Result, a.Fault = nil, fmt.Sprintf("%s: the output limit of %d bytes was reached", sandbox.TrapOutput, most)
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
		return Answer{}, &Fault{During: during, Cause: a.Fault + cmp.Or(a.Traceback, a.Error), Declined: a.Error != "" && a.Traceback == ""}
	}
	if into == nil {
		return a, nil
	}
	if err := json.Unmarshal(a.Result, into); err != nil {
		return Answer{}, &Fault{During: during, Cause: "its answer is not of the right form: " + err.Error()}
	}
	return a, nil
}

const longestTraceback = 8 << 10

func text(b []byte) string { return strings.ToValidUTF8(string(b), "\uFFFD") }

func trapText(r sandbox.Result) string {
	if r.Detail == "" {
		return string(r.Trap)
	}
	return string(r.Trap) + ": " + strings.ToValidUTF8(r.Detail, "\uFFFD")
}
