package episode

import (
	"cmp"
	"fmt"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

const (
	defaultArguments = 64 << 10
	defaultCalls     = 10_000
	// mostRecorded ends an episode while its trace, with a model's messages, still
	// fits in a line that can be read back.
	mostRecorded = 48 << 20
)

// recordedSize is the bytes that a step's own text adds to a trace.
func recordedSize(s *trace.Step) int {
	size := len(s.Arguments) + len(s.Result)
	if s.Error != "" || s.Fault != "" {
		size += len(jsontext.AppendString(nil, s.Error+s.Fault))
	}
	return size
}

func withDefaults(l trace.Limits) trace.Limits {
	d := sandbox.DefaultLimits()
	l.Fuel, l.Memory, l.Depth = cmp.Or(l.Fuel, d.Fuel), cmp.Or(l.Memory, d.Memory), cmp.Or(l.Depth, d.Depth)
	l.Output, l.Module = cmp.Or(l.Output, d.Output), cmp.Or(l.Module, d.Module)
	l.Arguments, l.Calls = cmp.Or(l.Arguments, defaultArguments), cmp.Or(l.Calls, defaultCalls)
	return l
}

// checkLimits bounds the limits themselves, since a stranger's trace sets those of its replay.
func checkLimits(l trace.Limits) error {
	for _, limit := range []struct {
		name        string
		value, most int64
	}{
		{"fuel", l.Fuel, sandbox.ProgramFuel}, {"memory", l.Memory, 1 << 30}, {"output", l.Output, 16 << 20},
		{"arguments", int64(l.Arguments), 1 << 20}, {"calls", int64(l.Calls), 1_000_000},
	} {
		if limit.value < 1 || limit.value > limit.most {
			return fmt.Errorf("an episode's limit on %s must be from 1 to %d, not %d", limit.name, limit.most, limit.value)
		}
	}
	return nil
}
