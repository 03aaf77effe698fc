package episode

import (
	"fmt"

	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/plan"
	"github.com/orrery/orrery/runtime/trace"
)

// The written view runs no guest: the host states the problem and takes one plan.

var submitTool = Tool{
	Name:        "submit_plan",
	Kind:        string(mechanisms.Decision),
	Description: "Submit the whole plan, as moves in order. This ends the episode. A plan with an illegal move is refused and changes nothing.",
	Parameters:  []byte(plan.Schema),
}

var submitSchema, _ = schema.Parse(submitTool.Parameters)

func writtenInstruction(task *mechanisms.Task, values []byte) string {
	brief := task.Brief()
	brief.Books = nil
	return fmt.Sprintf("Solve this problem, and submit your whole plan in one call of %s.\n\n%s\n"+
		"The values of this problem follow. Every one is the true value, estimates included, so there is nothing to learn from a probe.\n%s",
		submitTool.Name, brief, values)
}

// submit plays a plan whole or not at all.
func (ep *Episode) submit(step *trace.Step) {
	moves, err := plan.Decode(step.Arguments)
	if err != nil {
		step.Error = err.Error()
		return
	}
	play := ep.play.Fork()
	if err := follow(play, moves); err != nil {
		step.Error = "the plan was refused: " + err.Error()
		return
	}
	ep.play = play
	step.Result = fmt.Appendf(nil, `{"moves":%d,"finished":%t}`, len(moves), play.Done())
	if !play.Done() {
		ep.end = trace.Quit
	}
}
