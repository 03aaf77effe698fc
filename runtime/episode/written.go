package episode

import (
	"encoding/json"
	"fmt"

	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// The written view runs no guest: the host states the problem and takes one plan.

var submitTool = Tool{
	Name:        "submit_plan",
	Kind:        string(mechanisms.Decision),
	Description: "Submit the whole plan, as moves in order. This ends the episode. A plan with an illegal move is refused and changes nothing.",
	Parameters: json.RawMessage(`{"type":"object","properties":{"plan":{"type":"array","description":"The moves, in order.","items":` +
		`{"type":"object","properties":{"move":{"type":"string","description":"The move's name."},` +
		`"args":{"type":"array","description":"The move's arguments, in order.","items":{"type":"integer"}}},` +
		`"required":["move"],"additionalProperties":false}}},"required":["plan"],"additionalProperties":false}`),
}

var submitSchema, _ = schema.Parse(submitTool.Parameters)

type submission struct {
	Plan []submittedMove `json:"plan"`
}

type submittedMove struct {
	Move string  `json:"move"`
	Args []int64 `json:"args,omitempty"`
}

func writtenInstruction(task *mechanisms.Task, values []byte) string {
	brief := task.Brief()
	brief.Books = nil
	return fmt.Sprintf("Solve this problem, and submit your whole plan in one call of %s.\n\n%s\n"+
		"The values of this problem follow. Every one is the true value, estimates included, so there is nothing to learn from a probe.\n%s",
		submitTool.Name, brief, values)
}

// submit plays a plan whole or not at all.
func (ep *Episode) submit(step *trace.Step) {
	var s submission
	if err := json.Unmarshal(step.Arguments, &s); err != nil {
		step.Error = err.Error()
		return
	}
	moves := make([]mechanisms.Move, len(s.Plan))
	for i, m := range s.Plan {
		moves[i] = mechanisms.NewMove(m.Move, m.Args...)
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

func submissionOf(moves []mechanisms.Move) ([]byte, error) {
	s := submission{Plan: make([]submittedMove, len(moves))}
	for i, m := range moves {
		s.Plan[i] = submittedMove{m.Name, m.Args}
	}
	return json.Marshal(s)
}
