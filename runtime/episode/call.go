package episode

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/runtime/trace"
)

const over = "the episode is over"

// longestName is longer than any tool's name.
const longestName = 80

// Call makes a tool call. A wrong name, wrong arguments, a refusal and a trap all
// come back in the step's Error, for the agent to read. Arguments may be JSON or,
// as models send them, JSON inside a string. A call after the end is answered but
// not recorded.
//
// An error is a failure of the host, or a cancelled context. The call did not
// happen; if it had already made its move, the episode is spoiled and has no reward.
func (ep *Episode) Call(ctx context.Context, tool string, arguments []byte) (trace.Step, error) {
	return ep.call(ctx, tool, arguments, ep.oversize(arguments), nil)
}

func (ep *Episode) oversize(arguments []byte) bool {
	return len(arguments) > ep.env.limits.Arguments || jsontext.DeeperThan(arguments, schema.Nesting)
}

func (ep *Episode) call(ctx context.Context, tool string, arguments []byte, oversize bool, a *answer) (trace.Step, error) {
	if ep.broken != nil {
		return trace.Step{}, ep.broken
	}
	if len(tool) > longestName || !utf8.ValidString(tool) {
		runes := []rune(tool[:min(len(tool), utf8.UTFMax*longestName)])
		tool = string(runes[:min(len(runes), longestName)])
	}
	if ep.Done() {
		return trace.Step{Tool: tool, Error: over}, nil
	}
	r := &recorded{step: trace.Step{Tool: tool, Oversize: oversize}}
	step := &r.step
	ends, err := ep.execute(ctx, step, arguments, a)
	if err != nil {
		return trace.Step{}, err
	}
	ep.chain = ep.chain.next(step)
	ep.append(r)
	ep.size += recordedSize(step)
	switch {
	case ep.Done():
	case ep.scorer.over(ends):
		ep.end = trace.Finished
	case ep.calls >= ep.env.limits.Calls || ep.size >= mostRecorded:
		ep.end = trace.CallLimit
	}
	return *step, nil
}

// execute settles a step's arguments and, if they fit its tool, has the executor answer it.
func (ep *Episode) execute(ctx context.Context, step *trace.Step, arguments []byte, a *answer) (ends bool, err error) {
	x := ep.opening.executor
	index, tool := x.toolbox().lookup(step.Tool)
	var wrong error
	if !step.Oversize {
		wrong = x.toolbox().settle(tool, arguments, step)
	}
	switch {
	case step.Oversize || ep.oversize(step.Arguments) || len(step.Spelling) > ep.env.limits.Arguments:
		step.Arguments, step.Spelling, step.Oversize = []byte("null"), "", true
		step.Error = fmt.Sprintf("the arguments are too large: the limits are %d bytes and %d levels of nesting", ep.env.limits.Arguments, schema.Nesting)
	case index < 0:
		step.Error = noSuchTool(step.Tool, ep.Tools())
	case wrong != nil:
		step.Error = wrong.Error()
	default:
		return x.run(ctx, ep, request{index, step, a})
	}
	return false, nil
}
