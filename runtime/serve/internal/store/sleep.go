package store

import (
	"errors"
	"fmt"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/idle"
)

// An episode is asleep while only the journal has its play and its past. Episodes are
// deterministic, so making its calls again wakes it. All of this needs the episode's lock.

// stayAwake has the episode fall asleep once it has gone unused for long enough.
func (e *Episode) stayAwake() {
	if e.store.keeper == nil {
		return
	}
	drowsy := new(idle.Timer)
	e.drowsy = drowsy
	drowsy.Start(e.store.Sleep, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.drowsy == drowsy {
			e.sleep()
		}
	})
}

func (e *Episode) touch() {
	if e.idle.Touch(); e.drowsy != nil {
		e.drowsy.Touch()
	}
}

func (e *Episode) stopDrowsing() {
	if e.drowsy != nil {
		e.drowsy.Stop()
		e.drowsy = nil
	}
}

func (e *Episode) sleep() {
	if e.drowsy == nil {
		return
	}
	e.stopDrowsing()
	e.play = nil
	e.past.Store(nil)
	e.charge(0, 0)
	e.store.awake.Add(-1)
}

// release unlocks an episode that may have been woken. Waking is never refused, so that an
// episode can always be ended; on a full server it goes back to sleep at once.
func (e *Episode) release() {
	if l := &e.store.ledger; l.held.Load() > l.most {
		e.sleep()
	}
	e.mu.Unlock()
}

// wake returns the past, or nil if it has been freed. If it fails, the episode is as it was.
func (e *Episode) wake() (*past, error) {
	s := e.store
	if p := e.past.Load(); p != nil || e.freed.Load() {
		return p, nil
	}
	p, play, err := e.replay()
	switch {
	case e.freed.Load():
		return nil, nil
	case err != nil && s.closed.Load():
		return nil, errClosing
	case err != nil:
		s.Log.Error("an episode cannot be woken", "trace", e.TraceID, "bundle", e.Name, "error", err)
		return nil, Failf(Host, "the episode cannot be played again from the journal; the server's log has the cause under trace %s", e.TraceID)
	}
	s.metrics.woken.Inc()
	if e.past.Store(p); e.freed.Load() {
		e.past.Store(nil)
	}
	if !e.over.Load() {
		e.play = play
		s.shedIfCrowded(play)
		e.charge(sizeOf(play), unlimited)
		s.awake.Add(1)
		e.stayAwake()
	}
	return p, nil
}

func (e *Episode) replay() (p *past, play *episode.Episode, err error) {
	defer recovered(&err)
	if e.unsettled {
		return nil, nil, errors.New("it could not be woken when the server started")
	}
	s := e.store
	entries, badEntry := s.keeper.entries(e.ID)
	env, badBundle := s.shelf.Load(s.guests, s.keeper.copies.file(e.Bundle))
	if err := errors.Join(badEntry, badBundle); err != nil {
		return nil, nil, err
	}
	p = &past{env: env}
	for _, next := range entries {
		if play, err = p.follow(s, play, next); err != nil {
			return nil, nil, err
		}
	}
	play.SetUser(s.User)
	p.instruction = play.Instruction()
	if p.noteTools(play); e.outcome != nil {
		if e.outcome.Cause != "" {
			play.CutOff(e.outcome.Cause)
		}
		p.trace, err = e.traceOf(play)
	}
	return p, play, err
}

// follow returns the play after an entry.
func (p *past) follow(s *Store, play *episode.Episode, next entry) (*episode.Episode, error) {
	switch {
	case next.Start != nil:
		return p.env.Start(s.guests, next.Start.setup())
	case next.Snapshot != nil:
		return p.env.Restore(s.guests, next.Snapshot)
	case play == nil:
		return nil, errors.New("its beginning is missing")
	case next.Practice != nil:
		return play.Practice(*next.Practice)
	case next.Header != nil:
		p.replies = nil // those so far were a parent's
	case next.Step != nil:
		got, err := play.Repeat(s.guests, next.Step.recorded())
		if err != nil {
			return nil, err
		}
		if gave(&got) != next.Step.Gave || play.Done() != next.Step.Ends {
			return nil, fmt.Errorf("call %d does not give what it first gave; start the server with the limits that it had then", play.Calls())
		}
		p.replies.remember(attempt{string(next.Step.Request), next.Step.Asked}, play)
	}
	return play, nil
}

func (s *start) setup() episode.Setup {
	return episode.Setup{Seed: s.Seed, View: s.View, State: s.State, TaskID: s.Task, Split: s.Split}
}
