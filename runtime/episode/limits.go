package episode

import (
	"cmp"
	"fmt"
	"math"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

const (
	// mostRecorded ends an episode while its trace, with a model's messages, still
	// fits in a line that can be read back.
	mostRecorded = 48 << 20
	// mostState leaves a final state the rest of that line.
	mostState  = 128 << 20
	mostMemory = 1 << 30
	// mostBudget is a few minutes of fuel.
	mostBudget = 200_000_000_000
	// stepOverhead is roughly what a kept step takes beyond its text, and callOverhead a shed one, with its move.
	stepOverhead = 256
	callOverhead = 96
)

// recordedSize is the bytes that a step's own text adds to a trace.
func recordedSize(s *trace.Step) int {
	size := len(s.Arguments) + len(s.Result)
	if s.Error != "" || s.Fault != "" || s.Spelling != "" {
		size += len(jsontext.AppendString(nil, s.Error+s.Fault+s.Traceback+s.Spelling))
	}
	return size
}

// askedSize is the part of a step's text that replay cannot make again.
func askedSize(s *trace.Step) int {
	if s.User != nil {
		return len(s.Arguments) + len(s.Result)
	}
	return len(s.Arguments) + len(s.Spelling)
}

// resolve returns the limits in force: those given, else the bundle's, else the defaults.
// It bounds them too, since a stranger's bundle or trace may set them.
func resolve(given, needed, ceiling trace.Limits) (l trace.Limits, err error) {
	d := sandbox.DefaultLimits()
	choose := func(name string, of func(trace.Limits) int64, usual, most int64) int64 {
		if c := of(ceiling); c > 0 {
			most = min(most, c)
		}
		value := cmp.Or(of(given), of(needed), min(usual, most))
		switch {
		case err != nil || value >= 0 && value <= most:
		case of(given) == 0:
			err = setting.Concerns(fmt.Errorf("the bundle needs a limit on %s of %d, and the ceiling is %d", name, value, most), "ceiling")
		default:
			err = fmt.Errorf("an episode's limit on %s must be from 1 to %d, not %d", name, most, value)
		}
		return value
	}
	// A budget that is not set stays zero, unless the ceiling is below its default.
	budget := func(name string, of func(trace.Limits) int64, usual, most int64) int64 {
		if c := of(ceiling); c <= 0 || c >= usual {
			usual = 0
		}
		return choose(name, of, usual, most)
	}
	l.Fuel = choose("fuel", func(l trace.Limits) int64 { return l.Fuel }, d.Fuel, sandbox.ProgramFuel)
	l.Memory = choose("memory", func(l trace.Limits) int64 { return l.Memory }, d.Memory, mostMemory)
	l.Depth = choose("depth", func(l trace.Limits) int64 { return l.Depth }, d.Depth, math.MaxInt64)
	l.Output = choose("output", func(l trace.Limits) int64 { return l.Output }, d.Output, 16<<20)
	l.Module = choose("module", func(l trace.Limits) int64 { return l.Module }, d.Module, math.MaxInt64)
	l.Arguments = int(choose("arguments", func(l trace.Limits) int64 { return int64(l.Arguments) }, 64<<10, 1<<20))
	l.Calls = int(choose("calls", func(l trace.Limits) int64 { return int64(l.Calls) }, 10_000, 1_000_000))
	l.LoadFuel = budget("load-fuel", func(l trace.Limits) int64 { return l.LoadFuel }, sandbox.ProgramFuel, mostBudget)
	l.StartFuel = budget("start-fuel", func(l trace.Limits) int64 { return l.StartFuel }, l.Fuel, mostBudget)
	l.CheckFuel = budget("check-fuel", func(l trace.Limits) int64 { return l.CheckFuel }, sandbox.ProgramFuel, mostBudget)
	l.State = budget("state", func(l trace.Limits) int64 { return l.State }, mostState, mostState)
	return l, err
}

func (e *Environment) loadBudget() sandbox.Budget {
	return sandbox.Budget{Fuel: cmp.Or(e.limits.LoadFuel, sandbox.ProgramFuel)}
}

func (e *Environment) startBudget() sandbox.Budget { return sandbox.Budget{Fuel: e.limits.StartFuel} }

// reportBudget has memory for the text of a state beside the state itself, however full that is.
func (e *Environment) reportBudget() sandbox.Budget {
	budget := e.checkBudget()
	budget.Output = cmp.Or(e.limits.State, mostState)
	return budget
}

func (e *Environment) checkBudget() sandbox.Budget {
	return sandbox.Budget{Fuel: cmp.Or(e.limits.CheckFuel, sandbox.ProgramFuel), Memory: min(4*e.limits.Memory, mostMemory)}
}
