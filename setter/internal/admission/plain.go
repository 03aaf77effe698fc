package admission

import (
	"fmt"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
)

// admitPlain checks what applies to a guest with no family. A trap in one of its
// tools is rolled back and costs no reward, so it is reported and not held against it.
func (x *examination) admitPlain() (bundle.Admission, error) {
	var traps []string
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
		return x.checkRepeatable()
	}, x.checkPortable)
	if err != nil {
		return bundle.Admission{}, err
	}
	runs := passed(Runs, "it starts, and odd calls met no trap")
	if traps != nil {
		runs = passed(Runs, "it starts, but these calls trap and are rolled back: %s", list(traps))
	}
	return bundle.Admission{Gates: []bundle.Gate{
		runs, passed(Usable, "its names and schemas are portable"), passed(Repeatable, "the interpreter gives the same digest"),
	}}, nil
}

// tryPlainTool makes odd calls of a tool until one traps, and describes that. The
// first call to succeed joins the sample.
func (x *examination) tryPlainTool(tool abi.Tool) (trap string, err error) {
	from := x.sample.ep
	for _, arguments := range x.oddArguments(tool) {
		try := from.Fork()
		switch step, err := try.Call(x.ctx, tool.Name, arguments); {
		case err != nil:
			return "", err
		case strings.HasPrefix(step.Fault, brokenRule):
			return "", fail(Runs, "%s asks for a move, and a guest with no family has no referee. Name the family that it renders.", tool.Name)
		case step.Fault != "":
			return fmt.Sprintf("%s %s (%s)", tool.Name, clip(string(arguments), 80), clip(step.Fault, 120)), nil
		case step.Error == "" && x.sample.ep == from:
			x.sample.ep = try
		}
	}
	return "", nil
}
