//go:build !wasip1

package guest_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/orrery/orrery/guest/compiler"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/sandbox"
)

// The requests of docs/abi.md.
const (
	opDescribe = 0
	opStart    = 1
	opCall     = 2
	opState    = 5
	opLoad     = 6
	opBegin    = 7
	opCheck    = 8
)

var wideLimits = sandbox.Limits{Fuel: 1 << 40, Memory: 1 << 30, Output: 1 << 30}

// An instance is a layered module at some state. A copy is a fork.
type instance struct {
	t      testing.TB
	module *sandbox.Module
	tools  []string
	sandbox.Result
}

func eachCompiler(t *testing.T, test func(*testing.T, compiler.Kind)) {
	for _, kind := range []compiler.Kind{compiler.Builtin, compiler.Go} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

func read(t testing.TB, path string) string { return string(testenv.Must(os.ReadFile(path))(t)) }

func build(t testing.TB, source string, kind compiler.Kind) instance {
	t.Helper()
	return buildWithin(t, source, kind, wideLimits)
}

func buildWithin(t testing.TB, source string, kind compiler.Kind, limits sandbox.Limits) instance {
	t.Helper()
	wasm := testenv.Must(compiler.CompileLayered(t.Context(), "main.go", []byte(source), kind))(t)
	engine := sandbox.Wazero
	if kind == compiler.Go {
		engine = sandbox.Interpreter // which starts soonest on a large module
	}
	return instantiate(t, wasm, engine, limits)
}

func instantiate(t testing.TB, wasm []byte, engine sandbox.Engine, limits sandbox.Limits) instance {
	t.Helper()
	in := instance{t: t, module: testenv.Must(sandbox.Load(wasm, engine, limits))(t)}
	in.Result = testenv.Must(in.module.Init(t.Context()))(t)
	var described struct{ Tools []struct{ Name string } }
	decode(t, in.ask(opDescribe, "{}").Output, &described)
	for _, tool := range described.Tools {
		in.tools = append(in.tools, tool.Name)
	}
	return in
}

func decode(t testing.TB, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatalf("%v in %.200s", err, text)
	}
}

// try returns the instance after a request, which may be refused but must not trap.
func (in instance) try(op, tool int, input string) instance {
	in.t.Helper()
	request := sandbox.Request{Op: uint32(op), Tool: uint32(tool), Input: []byte(input)}
	if in.Result = testenv.Must(in.module.Call(in.t.Context(), in.State, request))(in.t); in.Trap != "" {
		in.t.Fatalf("request %d with %.500s: trap %s %s", op, input, in.Trap, in.Detail)
	}
	return in
}

func (in instance) accepted(input string) instance {
	in.t.Helper()
	if in.Status != 0 {
		in.t.Fatalf("%.500s was refused: %s", input, in.Output)
	}
	return in
}

func (in instance) ask(op int, input string) instance {
	in.t.Helper()
	return in.try(op, 0, input).accepted(input)
}

func (in instance) call(tool, arguments string) instance {
	in.t.Helper()
	return in.try(opCall, slices.Index(in.tools, tool), arguments).accepted(tool + " " + arguments)
}

func (in instance) state() string {
	in.t.Helper()
	return string(in.ask(opState, "{}").Output)
}

// refusal returns the text with which a request is refused.
func (in instance) refusal(op int, input string) string {
	in.t.Helper()
	if in = in.try(op, 0, input); in.Status != 1 {
		in.t.Fatalf("%s gave status %d and %s", input, in.Status, in.Output)
	}
	return string(in.Output)
}
