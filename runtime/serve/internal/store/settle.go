package store

import (
	"github.com/orrery/orrery/runtime/trace"
)

// stepOverhead is roughly what a kept step and its remembered reply take beyond their text.
const stepOverhead = 320

// An Outcome is how an episode ended. It never changes.
type Outcome struct {
	// Trace is the ID of the episode's trace.
	Trace string `json:"trace"`
	Calls int    `json:"calls"`
	trace.Outcome
	// Expired marks an episode that was settled for being idle.
	Expired bool `json:"expired,omitempty"`
}

// Finish ends the episode, as quitting if it is open, and returns its outcome. It
// may be repeated.
func (e *Episode) Finish() (*Outcome, error) { return e.finish(false) }

func (e *Episode) finish(expired bool) (*Outcome, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.play != nil {
		e.settle(expired)
	}
	if e.failure != nil {
		return nil, e.failure
	}
	return e.outcome, nil
}

// Close finishes the episode and frees all but its outcome.
func (e *Episode) Close() {
	_, _ = e.Finish() // a failure has been logged, and stays with the episode
	e.store.mu.Lock()
	defer e.store.mu.Unlock()
	e.store.ended.free(e)
}

// Expire finishes an episode that has been idle for too long.
func (e *Episode) Expire() { _, _ = e.finish(true) }

// Trace returns the record of an episode that has ended. Do not change it.
func (e *Episode) Trace() (*trace.Trace, error) {
	_, outcome, err := e.Status()
	p := e.past.Load()
	switch {
	case err != nil:
		return nil, err
	case outcome == nil:
		return nil, Failf(NotEnded, "a trace holds the hidden values, so it is given only after the end; ask for the outcome first")
	case p == nil:
		return nil, errGone
	}
	return p.trace, nil
}

// settle ends an open episode. Its trace is written before anyone learns its
// outcome, so no reward is ever paid for an episode that was not recorded.
func (e *Episode) settle(expired bool) {
	s := e.store
	t, err := e.record()
	if err != nil {
		e.end(nil, err)
		return
	}
	o := &Outcome{Trace: t.ID, Calls: len(t.Steps), Outcome: t.Outcome, Expired: expired}
	if s.Unclipped {
		o.Reward = o.Score
	}
	p := e.past.Load()
	p.trace, p.bytes = t, len(t.Task)+len(p.instruction)
	for i := range t.Steps {
		step := &t.Steps[i]
		p.bytes += stepOverhead + len(step.Arguments) + len(step.Result) + len(step.Error) + len(step.Fault)
	}
	if s.closed.Load() && o.End == trace.Quit {
		e.failure = errClosing
	}
	e.end(o, nil)
}

func (e *Episode) record() (_ *trace.Trace, err error) {
	defer recovered(&err)
	t, err := e.play.Trace(e.store.guests)
	if err != nil {
		return nil, err
	}
	t.ID, t.Group, t.Name, t.Policy = e.TraceID, e.labels.Group, e.labels.Name, e.labels.Policy
	return t, e.store.recorder.write(t)
}

// end closes the play with an outcome, or with a failure of the host.
func (e *Episode) end(o *Outcome, cause error) {
	s := e.store
	e.idle.Stop()
	e.play, e.outcome = nil, o
	switch {
	case cause != nil:
		// The cause may name a move, and some clients show this to the model.
		e.failure = Failf(Host, "the host failed, so the episode has no reward; the server's log has the cause under trace %s", e.TraceID)
		s.Log.Error("an episode failed", "trace", e.TraceID, "bundle", e.labels.Name, "error", cause)
	case o.Expired:
		s.Log.Info("an episode expired", "trace", e.TraceID, "bundle", e.labels.Name, "calls", o.Calls)
	default:
		s.Log.Debug("an episode ended", "trace", e.TraceID, "bundle", e.labels.Name, "calls", o.Calls, "end", o.End, "reward", o.Reward)
	}
	s.metrics.settled(o)
	s.retire(e)
}
