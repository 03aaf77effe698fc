package episode

import (
	"context"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/plan"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// written is the executor of the written view. It runs no guest: the host states the
// problem and takes one plan.
type written struct{}

var (
	submitTool = Tool{
		Name:        "submit_plan",
		Kind:        string(mechanisms.Decision),
		Description: "Submit the whole plan, as moves in order. This ends the episode. A plan with an illegal move is refused and changes nothing.",
		Parameters:  []byte(plan.Schema),
	}
	submitSchema, _ = schema.Parse(submitTool.Parameters)
	writtenTools    = new(toolbox).add(submitTool, submitSchema, true)

	errNoGuest = errors.New("the written view has no guest")
)

func writtenInstruction(task *mechanisms.Task, values []byte) string {
	brief := task.Brief()
	brief.Books = nil
	return fmt.Sprintf("Solve this problem, and submit your whole plan in one call of %s. "+
		"Its rules speak of estimates and of probes that learn true values, but here you are given the true values: "+
		"each estimate is exact, with any surprise already in it. So a plan needs no probe, and no reply to a move.\n\n%s\n"+
		"The true values of this problem follow.\n%s",
		submitTool.Name, brief, values)
}

func (written) toolbox() *toolbox                               { return writtenTools }
func (written) driver() (*abi.Guest, error)                     { return nil, errNoGuest }
func (written) digest(sandbox.State) []byte                     { return nil }
func (written) save(*opening, sandbox.State) ([]byte, error)    { return nil, nil }
func (written) restore(*opening, []byte) (sandbox.State, error) { return sandbox.State{}, nil }

// run plays a plan whole or not at all.
func (written) run(_ context.Context, ep *Episode, r request) (bool, error) {
	moves, err := plan.Decode(r.step.Arguments)
	if err != nil {
		r.step.Error = err.Error()
		return false, nil
	}
	after := ep.scorer.fork()
	if err := after.follow(moves); err != nil {
		r.step.Error = "the plan was refused: " + err.Error()
		return false, nil
	}
	ep.scorer = after
	finished := after.over(false)
	r.step.Result = fmt.Appendf(nil, `{"moves":%d,"finished":%t}`, len(moves), finished)
	if !finished {
		ep.end = trace.Quit
	}
	return false, nil
}

func (written) follow(ctx context.Context, ep *Episode, moves []mechanisms.Move, _ bool) error {
	arguments, err := plan.Encode(moves)
	if err == nil {
		_, err = ep.Call(ctx, submitTool.Name, arguments)
	}
	return err
}
