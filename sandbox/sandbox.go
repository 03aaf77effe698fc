// Package sandbox runs untrusted WebAssembly in bounded time and memory. The
// same module, state and call give the same result, trap, fuel and next state
// on every engine and machine.
//
// A [Module] holds no state of its own. A call takes a [State] and returns the
// next, so to fork or roll back is to keep a value. docs/sandbox.md specifies
// the imports, the fuel table and the limits.
package sandbox

import (
	"cmp"
	"fmt"
	"math"

	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// An Engine executes metered modules. The zero value means Wazero.
type Engine string

// The engines.
const (
	Wazero      Engine = "wazero"      // wazero's compiler
	Interpreter Engine = "interpreter" // wazero's interpreter
	Wasmtime    Engine = "wasmtime"    // needs cgo
)

// Engines returns the engines in this build.
func Engines() []Engine {
	if engine.Wasmtime == nil {
		return []Engine{Wazero, Interpreter}
	}
	return []Engine{Wazero, Interpreter, Wasmtime}
}

// ParseEngine returns the engine of that name, if this build has it.
func ParseEngine(name string) (Engine, error) {
	if _, err := Engine(name).find(); err != nil {
		return "", err
	}
	return cmp.Or(Engine(name), Wazero), nil
}

func (e Engine) find() (*engine.Engine, error) {
	switch e {
	case Wazero, "":
		return engine.Wazero, nil
	case Interpreter:
		return engine.Interpreter, nil
	case Wasmtime:
		if engine.Wasmtime == nil {
			return nil, fmt.Errorf("this build has no %s engine: it needs cgo (CGO_ENABLED=1 and a C compiler) on Linux or macOS, amd64 or arm64", e)
		}
		return engine.Wasmtime, nil
	}
	return nil, fmt.Errorf("unknown engine %q: choose %s, %s or %s", string(e), Wazero, Interpreter, Wasmtime)
}

// Limits bound a module and each call to it. A zero field means the default.
type Limits struct {
	Fuel   int64 `json:"fuel"`   // for each call
	Memory int64 `json:"memory"` // bytes
	Depth  int64 `json:"depth"`  // nested calls; a large function counts as several
	Output int64 `json:"output"` // bytes written in each call, and bytes in each move
	Module int64 `json:"module"` // bytes of Wasm
}

// ProgramFuel is a budget for a whole program: about five seconds.
const ProgramFuel = 10_000_000_000

// DefaultLimits returns limits that suit a tool call. The fuel lasts about 50 ms.
func DefaultLimits() Limits {
	return Limits{Fuel: 100_000_000, Memory: 64 << 20, Depth: 1_900, Output: 256 << 10, Module: 16 << 20}
}

// resolve fills in the defaults, and checks that the engine can keep the limits.
func (l Limits) resolve(e *engine.Engine) (Limits, error) {
	defaults := DefaultLimits()
	for _, limit := range []struct {
		name           string
		value          *int64
		fallback, most int64
	}{
		{"fuel", &l.Fuel, defaults.Fuel, math.MaxInt64 / 2},
		{"memory", &l.Memory, defaults.Memory, meter.MaxMemory},
		{"depth", &l.Depth, defaults.Depth, e.MaxDepth},
		{"output", &l.Output, defaults.Output, math.MaxInt32},
		{"module", &l.Module, defaults.Module, 1 << 30},
	} {
		if *limit.value < 0 || *limit.value > limit.most {
			return l, refuse("a %s limit of %d is outside what this engine can keep, 1 to %d", limit.name, *limit.value, limit.most)
		}
		*limit.value = cmp.Or(*limit.value, limit.fallback)
	}
	return l, nil
}

// A Budget replaces some of a module's [Limits] for one request, such as one
// that loads a large state. A zero field leaves the module's limit in place.
type Budget struct{ Fuel, Output, Memory int64 }

// with returns resolved limits as a budget changes them.
func (l Limits) with(b Budget, e *engine.Engine) (Limits, error) {
	if b == (Budget{}) {
		return l, nil
	}
	l.Fuel, l.Output, l.Memory = cmp.Or(b.Fuel, l.Fuel), cmp.Or(b.Output, l.Output), cmp.Or(b.Memory, l.Memory)
	return l.resolve(e)
}

// A Trap names the way in which a guest was stopped. It is empty if the guest finished.
type Trap string

// The traps.
const (
	TrapFuel        Trap = "fuel"        // it used more than Limits.Fuel
	TrapDepth       Trap = "depth"       // its calls nested past Limits.Depth
	TrapMemory      Trap = "memory"      // it asked for more than Limits.Memory
	TrapOutput      Trap = "output"      // it wrote more than Limits.Output
	TrapPanic       Trap = "panic"       // it gave up, or misused an import
	TrapBounds      Trap = "bounds"      // it reached outside its memory
	TrapArithmetic  Trap = "arithmetic"  // a division or conversion had no result
	TrapIndirect    Trap = "indirect"    // an indirect call had no fitting target
	TrapUnreachable Trap = "unreachable" // it executed that instruction
)

// A Refusal is the error, always as a *Refusal, for a module or saved state
// that is malformed or over a limit.
type Refusal struct {
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) error {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}
