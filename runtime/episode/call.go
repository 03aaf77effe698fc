package episode

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// What the agent is told of a fault is fixed, so that it carries nothing from the guest.
const (
	rolledBack = "the tool failed; nothing was changed"
	faulted    = "the tool failed after it had acted, and the episode is over"
	over       = "the episode is over"
)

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
	return ep.call(ctx, tool, arguments, ep.oversize(arguments))
}

func (ep *Episode) oversize(arguments []byte) bool {
	return len(arguments) > ep.env.limits.Arguments || jsontext.DeeperThan(arguments, schema.Nesting)
}

func (ep *Episode) call(ctx context.Context, tool string, arguments []byte, oversize bool) (trace.Step, error) {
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
	r := &recorded{step: trace.Step{Tool: tool}, before: ep.last}
	step := &r.step
	index, parameters := ep.lookup(tool)
	var wrong error
	if !oversize {
		step.Arguments, wrong = parameters.Coerce(arguments)
	}
	switch {
	case oversize || ep.oversize(step.Arguments):
		step.Arguments, step.Oversize = []byte("null"), true
		step.Error = fmt.Sprintf("the arguments are too large: the limits are %d bytes and %d levels of nesting", ep.env.limits.Arguments, schema.Nesting)
	case index < 0:
		step.Error = ep.noSuchTool(tool)
	case wrong != nil:
		step.Error = wrong.Error()
	case ep.opening.view == mechanisms.Written:
		ep.submit(step)
	default:
		if err := ep.run(ctx, index, step); err != nil {
			return trace.Step{}, err
		}
	}
	ep.last, ep.chain = r, ep.chain.next(step)
	ep.calls++
	ep.size += recordedSize(step)
	switch {
	case ep.Done():
	case ep.play != nil && ep.play.Done():
		ep.end = trace.Finished
	case ep.calls >= ep.env.limits.Calls || ep.size >= mostRecorded:
		ep.end = trace.CallLimit
	}
	return *step, nil
}

// anything takes the arguments of a tool that does not exist, so that they can be recorded.
var anything = new(schema.Schema)

func (ep *Episode) lookup(tool string) (index int, parameters *schema.Schema) {
	if ep.opening.view == mechanisms.Written {
		if tool == submitTool.Name {
			return 0, submitSchema
		}
	} else if i, ok := ep.env.index[tool]; ok {
		return i, ep.env.guest.Tools[i].Schema
	}
	return -1, anything
}

func (ep *Episode) noSuchTool(tool string) string {
	var names []string
	for _, t := range ep.Tools() {
		names = append(names, t.Name)
	}
	return fmt.Sprintf("there is no tool %s; the tools are %s", jsontext.AppendString(nil, tool), strings.Join(names, ", "))
}

// run calls the guest. Its state is kept unless the call faulted, or was refused with no move made.
func (ep *Episode) run(ctx context.Context, index int, step *trace.Step) error {
	gate := moveGate{ep: ep, kind: ep.env.tools[index].Kind, step: step}
	answer, err := ep.env.guest.Call(ctx, ep.state, index, step.Arguments, gate.move)
	if err != nil {
		if step.Move != nil {
			ep.broken = fmt.Errorf("the episode was spoiled by a call that stopped after its move: %w", err)
		}
		return err
	}
	step.Fuel, step.Fault = answer.Fuel, answer.Fault
	if gate.breach != "" {
		step.Fault = "move: " + gate.breach
	}
	switch {
	case step.Fault != "" && step.Move != nil:
		// Undoing the move would let a guest peek and retreat.
		step.Error, ep.end = faulted, trace.Faulted
		ep.faults++
	case step.Fault != "":
		step.Error = rolledBack
		ep.faults++
	case answer.Error != "" && step.Move == nil:
		step.Error = answer.Error
	default:
		step.Result, step.Error, ep.state = answer.Result, answer.Error, answer.State
	}
	return nil
}

// A moveGate lets one call make at most one move, of its tool's kind.
type moveGate struct {
	ep     *Episode
	kind   string
	step   *trace.Step
	breach string
}

func (g *moveGate) move(request []byte) ([]byte, error) {
	name, args, ok := abi.ParseMove(request)
	m := mechanisms.Move{Name: name, Args: args}
	if g.breach == "" {
		g.breach = g.check(m, ok)
	}
	if g.breach != "" {
		return abi.Refused(g.breach), nil
	}
	revealed, err := g.ep.play.Move(m)
	if err != nil {
		return abi.Refused(err.Error()), nil
	}
	g.step.Move, g.step.Revealed = &m, revealed
	return abi.Accepted(revealed), nil
}

// check returns the rule that asking for a move breaks, if any.
func (g *moveGate) check(m mechanisms.Move, wellFormed bool) string {
	switch {
	case g.ep.play == nil:
		return "a plain tool bundle has no referee to take a move"
	case !wellFormed:
		return "a move is a JSON array of its name and whole numbers"
	case g.step.Move != nil:
		return "one call may make only one move, and this one had made " + g.step.Move.String()
	}
	form, err := g.ep.opening.task.Brief().Form(m)
	if err != nil {
		return err.Error()
	}
	if string(form.Kind) != g.kind {
		return fmt.Sprintf("%s is a %s move, and %s is a %s tool", m.Name, form.Kind, g.step.Tool, g.kind)
	}
	return ""
}
