package episode

import (
	"cmp"
	"context"
	"errors"

	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// CutOff ends an open episode for a reason of the host's own, such as "shutdown". That says
// nothing of the agent, so the episode has no reward and no final state.
func (ep *Episode) CutOff(cause string) {
	if errors.Is(ep.broken, errUnanswered) {
		ep.broken = nil
	}
	if !ep.Done() {
		ep.end, ep.cause = trace.CutOff, cause
	}
}

// Finish ends the episode, as quitting if it has not ended, and returns the outcome. It may be
// called again. After a failure of the host it returns that error and no reward.
//
// If the guest fails to give its final state and there is no reward to stand for that, the
// outcome comes with the fault as an error, so that no scorer takes it for an empty state.
func (ep *Episode) Finish(ctx context.Context) (trace.Outcome, error) {
	e, err := ep.finish(ctx)
	if err != nil {
		return trace.Outcome{}, err
	}
	if e.Reward == nil {
		return e.Outcome, e.fault
	}
	return e.Outcome, nil
}

func (ep *Episode) finish(ctx context.Context) (*ending, error) {
	if ep.broken != nil || ep.ending != nil {
		return ep.ending, ep.broken
	}
	if err := ep.Recall(ctx); err != nil {
		return nil, err
	}
	ep.end = cmp.Or(ep.end, trace.Quit)
	e := &ending{Outcome: trace.Outcome{End: ep.end, Cause: ep.cause, Faults: ep.faults, Digest: ep.digest()}}
	if ep.end != trace.CutOff {
		if err := ep.scorer.score(ctx, ep, e); err != nil {
			return nil, err
		}
	}
	ep.ending = e
	return e, nil
}

// Trace finishes the episode and returns its record, with no policy or ID filled in. A
// fault at the end is in the record, and is no error here.
func (ep *Episode) Trace(ctx context.Context) (*trace.Trace, error) {
	e, err := ep.finish(ctx)
	if err != nil {
		return nil, err
	}
	t := ep.record()
	if t.Outcome = e.Outcome; t.Base != "" && int64(len(t.State)) > sandbox.DefaultLimits().Output {
		t.State = nil // its changes stand for it
	}
	if e.pastCall || e.fault != nil {
		t.Format = 2
	}
	return t, nil
}

// record returns the trace so far, with no figures, in the lowest format that holds it.
func (ep *Episode) record() *trace.Trace {
	e, o := ep.env, ep.opening
	t := &trace.Trace{
		Format: 1, ABI: e.versions.ABI, FuelTable: e.versions.FuelTable,
		Bundle: e.id, Family: e.manifest.Family, FamilyVersion: e.manifest.FamilyVersion,
		View: o.view, Seed: ep.seed, Practice: ep.practice, Limits: e.limits,
		TaskID: o.taskID, Base: o.base, Task: o.stored, Steps: ep.kept(),
		Outcome: trace.Outcome{End: ep.end, Cause: ep.cause, Faults: ep.faults},
	}
	if ep.user != nil && o.user != nil && o.user.Brief != "" {
		t.UserModel = ep.user.Name()
	}
	if t.Base != "" || t.End == trace.CutOff || t.Limits.Budgets != (trace.Budgets{}) {
		t.Format = 2
	}
	return t
}
