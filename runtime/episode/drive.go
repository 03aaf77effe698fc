package episode

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/plan"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	// drivenCalls bounds the calls for one move, with room to page through a long table.
	drivenCalls = 1000
	// drivenBytes bounds the results that a driver is sent again on every call.
	drivenBytes = 16 << 10
)

var errNoGuest = errors.New("the written view has no guest")

// Drive makes the calls that the guest's driver gives for a move, and returns
// their steps. Whether they made that move is for the caller to judge.
func (ep *Episode) Drive(ctx context.Context, move mechanisms.Move) ([]trace.Step, error) {
	if ep.opening.view == mechanisms.Written {
		return nil, errNoGuest
	}
	var steps []trace.Step
	var results []string
	held := 0
	for !ep.Done() {
		if len(steps) == drivenCalls {
			return steps, &abi.Fault{During: "Driver", Cause: fmt.Sprintf("it gave %d calls for %s without returning nil", drivenCalls, move)}
		}
		call, err := ep.env.guest.Drive(ctx, ep.state, move.Name, move.Args, results)
		if err != nil || call == nil {
			return steps, err
		}
		step, err := ep.Call(ctx, call.Tool, call.Arguments)
		if err != nil {
			return steps, err
		}
		if latest := len(results) - 1; latest >= 0 && held > drivenBytes {
			results[latest] = ""
		}
		result := string(step.Result) + step.Error
		steps, results, held = append(steps, step), append(results, result), held+len(result)
	}
	return steps, nil
}

// ReadAll makes the calls that the guest's driver gives to read everything public.
func (ep *Episode) ReadAll(ctx context.Context) ([]trace.Step, error) {
	return ep.Drive(ctx, mechanisms.NewMove(abi.ReadAll))
}

// Follow plays moves through the guest's tools, or submits them in the written
// view. If the tools do not make exactly those moves it stops with a fault.
func (ep *Episode) Follow(ctx context.Context, moves []mechanisms.Move) error {
	if ep.opening.view == mechanisms.Written {
		arguments, err := plan.Encode(moves)
		if err != nil {
			return err
		}
		_, err = ep.Call(ctx, submitTool.Name, arguments)
		return err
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

// Books returns the guest's gauges and the referee's. They agree if the guest is faithful.
func (ep *Episode) Books(ctx context.Context) (guest, referee map[string]int64, err error) {
	switch {
	case ep.play == nil:
		return nil, nil, errPlain
	case ep.opening.view == mechanisms.Written:
		return nil, nil, errNoGuest
	}
	guest, err = ep.env.guest.Books(ctx, ep.state)
	return guest, ep.play.Books(), err
}
