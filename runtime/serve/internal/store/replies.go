package store

import "github.com/orrery/orrery/runtime/episode"

// An attempt is a request's ID, which may be empty, and the fingerprint of what it asks.
type attempt struct {
	id    string
	asked uint64
}

// replies finds the step that answered a request, by the fingerprint of its ID. The
// reply itself is in the episode's record, so a shed episode holds none.
type replies map[uint64]remembered

type remembered struct {
	asked uint64
	// step counts from 0, and last says that it ended the episode.
	step int32
	last bool
}

// remember notes that a play's latest step answered a request.
func (m *replies) remember(r attempt, play *episode.Episode) {
	if r.id == "" {
		return
	}
	if *m == nil {
		*m = replies{}
	}
	(*m)[Fingerprint(r.id, nil)] = remembered{r.asked, int32(play.Calls() - 1), play.Done()}
}

func (m replies) find(id string) (remembered, bool) {
	first, ok := m[Fingerprint(id, nil)]
	return first, ok
}

// repeat answers a retry. The episode is awake, and has not failed.
func (e *Episode) repeat(p *past, first remembered, r attempt) (Reply, error) {
	if first.asked != r.asked {
		return Reply{}, ErrConflict
	}
	var reply Reply
	if p.trace != nil {
		reply = replyTo(&p.trace.Steps[first.step])
	} else {
		whole := e.play.Fork()
		if err := whole.Recall(e.store.guests); err != nil {
			e.fail(err)
			return Reply{}, e.failure
		}
		reply = replyTo(&whole.Steps()[first.step])
	}
	e.store.metrics.repeats.Inc()
	if reply.Repeated = true; first.last {
		reply.Outcome = e.outcome
	}
	return reply, nil
}
