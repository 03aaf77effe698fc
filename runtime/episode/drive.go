package episode

import (
	"context"
	"fmt"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

const (
	// drivenCalls bounds the calls for one move, with room to page through a long table.
	drivenCalls = 1000
	// drivenBytes bounds the results that a driver is sent again on every call.
	drivenBytes = 16 << 10
)

// Drive makes the calls that the guest's driver gives for a move, and returns
// their steps. Whether they made that move is for the caller to judge.
func (ep *Episode) Drive(ctx context.Context, move mechanisms.Move) ([]trace.Step, error) {
	driver, err := ep.opening.executor.driver()
	if err != nil {
		return nil, err
	}
	var steps []trace.Step
	var results []string
	held := 0
	for !ep.Done() {
		if len(steps) == drivenCalls {
			return steps, &abi.Fault{During: "Driver", Cause: fmt.Sprintf("it gave %d calls for %s without returning nil", drivenCalls, move)}
		}
		call, err := driver.Drive(ctx, ep.state, move.Name, move.Args, results)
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
	return ep.opening.executor.follow(ctx, ep, moves, false)
}

// Books returns the guest's gauges and the referee's. They agree if the guest is faithful.
func (ep *Episode) Books(ctx context.Context) (guest, referee map[string]int64, err error) {
	_, play := ep.scorer.refereed()
	if play == nil {
		return nil, nil, errNoReferee
	}
	driver, err := ep.opening.executor.driver()
	if err != nil {
		return nil, nil, err
	}
	guest, err = driver.Books(ctx, ep.state)
	return guest, play.Books(), err
}
