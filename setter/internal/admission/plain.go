package admission

import (
	"fmt"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// admitPlain checks what applies to a guest with no family and no task set. A trap in one of
// its tools is rolled back and costs no reward, so it is reported and not held against it.
func (x *examination) admitPlain() (bundle.Admission, error) {
	var traps []string
	lost := ""
	err := x.stages(func() error {
		ep, err := x.env.Start(x.ctx, episode.Setup{})
		if f, ok := blame(err); ok {
			return fail(Runs, "%s. It was built with no family, so Start was given the starting state, %s.", f.message, clip(string(x.bundle.Task), 80))
		} else if err != nil {
			return err
		}
		x.sample = &session{opening: &opening{x: x}, ep: ep}
		x.learn(x.bundle.Task)
		for _, tool := range x.guest.Tools {
			trap, err := x.tryPlainTool(tool)
			if err != nil {
				return err
			}
			if trap != "" {
				traps = append(traps, trap)
			}
		}
		ended, err := x.sample.ep.Fork().Trace(x.ctx)
		if err != nil {
			return err
		}
		lost = ended.Fault
		return x.checkRepeatable()
	}, x.checkPortable)
	if err != nil {
		return bundle.Admission{}, err
	}
	runs := passed(Runs, "it starts, and odd calls met no trap")
	if traps != nil {
		runs = passed(Runs, "it starts, but these calls trap and are rolled back: %s", list(traps))
	}
	if lost != "" {
		runs.Detail += "; after those calls, " + clip(lost, 200)
	}
	return bundle.Admission{Gates: []bundle.Gate{
		runs, passed(Usable, "its names and schemas are portable"), x.repeated("the interpreter gives the same digest"),
	}}, nil
}

// tryPlainTool makes odd calls of a tool until one traps, and describes that. The
// first call to succeed joins the sample.
func (x *examination) tryPlainTool(tool abi.Tool) (trap string, err error) {
	from := x.sample.ep
	for _, arguments := range x.oddArguments(tool) {
		try := from.Fork()
		step, err := try.Call(x.ctx, tool.Name, arguments)
		switch handling, _ := step.Handling(); {
		case err != nil:
			return "", err
		case handling == trace.BrokeRule:
			return "", fail(Runs, "%s asks for a move, and a guest with no family has no referee. Name the family that it renders.", tool.Name)
		case handling == trace.GuestFailed:
			return fmt.Sprintf("%s %s (%s)", tool.Name, clip(string(arguments), 80), clip(step.Fault, 120)), nil
		case step.Error == "" && x.sample.ep == from && !try.Done():
			x.sample.ep = try
		}
	}
	return "", nil
}
