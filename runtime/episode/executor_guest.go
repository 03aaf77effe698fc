package episode

import (
	"context"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// What the agent is told of a fault is fixed, so that it carries nothing from the guest.
const (
	rolledBack = "the tool failed; nothing was changed"
	faulted    = "the tool failed after it had acted, and the episode is over"
)

// sandboxed is the executor that calls the guest.
type sandboxed struct {
	guest *abi.Guest
	tools toolbox
}

func newSandboxed(g *abi.Guest) *sandboxed {
	x := &sandboxed{guest: g, tools: toolbox{spelling: g.Spelling}}
	for i := range g.Tools {
		x.tools.serve(&g.Tools[i], true)
	}
	return x
}

func (x *sandboxed) toolbox() *toolbox           { return &x.tools }
func (x *sandboxed) driver() (*abi.Guest, error) { return x.guest, nil }

func (x *sandboxed) digest(s sandbox.State) []byte {
	sum := s.Digest()
	return sum[:]
}

// save gives no image for a state that is still the base itself.
func (x *sandboxed) save(o *opening, s sandbox.State) ([]byte, error) {
	if s == o.under {
		return nil, nil
	}
	return s.MarshalBinary()
}

func (x *sandboxed) restore(o *opening, image []byte) (sandbox.State, error) {
	if len(image) == 0 && o.state == o.under {
		return o.state, nil
	}
	return x.guest.Module.RestoreOver(o.under, image)
}

// run keeps the guest's state unless the call faulted, or was refused with no move made.
func (x *sandboxed) run(ctx context.Context, ep *Episode, r request) (ends bool, err error) {
	step, tool, arguments, breach := r.step, &x.guest.Tools[r.tool], r.step.Arguments, ""
	if step.Spelling != "" {
		arguments = []byte(step.Spelling)
	}
	answer, err := x.guest.Call(ctx, ep.state, r.tool, tool.OwnArguments(arguments), func(asked []byte) (reply []byte, _ error) {
		if breach == "" {
			reply, breach = ep.scorer.move(asked, tool.Kind, step)
		}
		if breach != "" {
			reply = abi.Refused(breach)
		}
		return reply, nil
	})
	if err != nil {
		if step.Move != nil {
			ep.broken = fmt.Errorf("the episode was spoiled by a call that stopped after its move: %w", err)
		}
		return false, err
	}
	step.Fuel, step.Fault, step.Traceback = answer.Fuel, answer.Fault, answer.Traceback
	if breach != "" {
		step.Breaks(breach)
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
		return answer.Ended, nil
	}
	return false, nil
}

func (x *sandboxed) follow(ctx context.Context, ep *Episode, moves []mechanisms.Move, reads bool) error {
	if reads {
		if _, err := ep.ReadAll(ctx); err != nil {
			return err
		}
	}
	for _, move := range moves {
		steps, err := ep.Drive(ctx, move)
		if err != nil || ep.end == trace.CallLimit {
			return err
		}
		var made []string
		cause := ""
		for _, s := range steps {
			if s.Move != nil {
				made = append(made, s.Move.String())
			}
			if s.Error != "" {
				cause = fmt.Sprintf("; %s answered: %s", s.Tool, s.Error)
			}
		}
		if !slices.Equal(made, []string{move.String()}) {
			return &abi.Fault{During: "Driver", Cause: fmt.Sprintf("asked for %s, its %d calls made the moves %v%s", move, len(steps), made, cause)}
		}
	}
	return nil
}
