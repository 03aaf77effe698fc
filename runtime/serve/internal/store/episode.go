package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/serve/internal/curriculum"
	"github.com/orrery/orrery/runtime/serve/internal/idle"
	"github.com/orrery/orrery/runtime/trace"
)

// An Episode is safe for concurrent use: its calls run one at a time.
type Episode struct {
	// ID cannot be guessed. TraceID is the ID of the episode's trace.
	ID, TraceID string

	header
	store *Store
	meter *meter
	// idle expires the episode once it has gone unused for the store's Idle.
	idle idle.Timer
	// group takes the reward, if the task is from a mix. It is nil once the episode has ended.
	group *curriculum.Group
	// past is nil while the episode is asleep, and once it has been freed.
	past atomic.Pointer[past]
	// calls and over, which is set at the end, can be read while a call runs.
	calls       atomic.Int64
	over, freed atomic.Bool

	mu sync.Mutex
	// An open episode has a play, unless it is asleep. An ended one has a failure or, if not,
	// an outcome; those, endedAt and pastBytes then never change.
	play      *episode.Episode
	outcome   *Outcome
	failure   error
	endedAt   int64
	pastBytes int
	// drowsy is set while an open episode is awake, and could sleep.
	drowsy *idle.Timer
	// held is what the ledger counts for it, and refused how many of its calls found no room.
	held    int64
	refused int
	// unsettled leaves an ending that a kill interrupted to a server that can wake the episode.
	unsettled bool
}

// A past is the bulky part of what outlives the play. The episode's lock guards it.
type past struct {
	env         *episode.Environment
	instruction string
	replies     replies
	// trace is nil until the episode has ended.
	trace *trace.Trace
	// shown is nil unless a listed task shows only some of its bundle's tools. It needs no lock.
	shown atomic.Pointer[[]episode.Tool]
}

func (p *past) noteTools(play *episode.Episode) {
	if play.TaskID() == "" {
		return
	}
	if tools := play.Tools(); p.shown.Load() != nil || len(tools) != len(p.env.Tools(play.View())) {
		p.shown.Store(new(slices.Clone(tools))) // with no spare room
	}
}

func (p *past) tools(view mechanisms.View) []episode.Tool {
	if shown := p.shown.Load(); shown != nil {
		return *shown
	}
	return p.env.Tools(view)
}

func replyTo(step *trace.Step) Reply {
	return Reply{Result: step.Result, Error: step.Error, Spoken: step.User != nil}
}

// A Reply holds all of a step that an agent may see, and so nothing of its move or fault.
type Reply struct {
	// A reply has a Result or an Error, which is for the model to read.
	Result json.RawMessage
	Error  string
	// Spoken marks the user's answer, which is the Result.
	Spoken bool
	// Outcome is set if the episode has ended.
	Outcome *Outcome
	// Repeated marks the answer to a retry.
	Repeated bool
}

// Text returns the reply as a model reads it.
func (r Reply) Text() string { return trace.Step{Result: r.Result, Error: r.Error}.Text() }

// A Description is what a client is told of an episode before its end.
type Description struct {
	Episode     string          `json:"episode"`
	Trace       string          `json:"trace"`
	Bundle      string          `json:"bundle"`
	Name        string          `json:"name"`
	View        mechanisms.View `json:"view"`
	Task        string          `json:"task,omitempty"`
	Instruction string          `json:"instruction"`
	Tools       []episode.Tool  `json:"tools"`
	Calls       int             `json:"calls"`
	Done        bool            `json:"done"`
}

// Opening describes the episode as it began, with the tools that it shows now.
func (e *Episode) Opening() (_ Description, err error) {
	p := e.past.Load()
	if p == nil {
		e.mu.Lock()
		defer e.release()
		if p, err = e.wake(); p == nil {
			return Description{}, cmp.Or(err, errGone)
		}
	}
	return Description{e.ID, e.TraceID, e.Bundle, e.Name, e.View, e.Task, p.instruction, p.tools(e.View), e.FirstCalls, false}, nil
}

// Status returns the number of calls so far, and the outcome if the episode has ended.
func (e *Episode) Status() (calls int, outcome *Outcome, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.touch()
	switch {
	case e.failure != nil:
		return 0, nil, e.failure
	case e.outcome != nil:
		return e.outcome.Calls, e.outcome, nil
	}
	return int(e.calls.Load()), nil, nil
}

// Call makes a tool call, or answers a repeated request ID from its first reply.
// It keeps none of its arguments, which may be parts of a large request.
func (e *Episode) Call(tool string, arguments []byte, requestID string) (Reply, error) {
	return e.act(requestID, func() uint64 { return Fingerprint(tool, arguments) },
		func(play *episode.Episode) (trace.Step, error) {
			return play.Call(e.store.guests, strings.Clone(tool), arguments)
		})
}

// Say is Call for words to the user, whose answer the caller may give.
func (e *Episode) Say(words string, answer *episode.Answer, requestID string) (Reply, error) {
	return e.act(requestID, func() uint64 { return Fingerprint(fmt.Sprintf("%q %+v", words, answer), nil) },
		func(play *episode.Episode) (trace.Step, error) {
			step, err := play.Say(e.store.guests, words, answer)
			if episode.IsBadSetup(err) || errors.Is(err, episode.ErrNoUser) {
				err = Failf(Invalid, "%v", err)
			}
			return step, err
		})
}

// An action takes one step. If it gives a [*Failure], the episode is as it was.
type action func(*episode.Episode) (trace.Step, error)

func (e *Episode) act(requestID string, fingerprint func() uint64, do action) (Reply, error) {
	e.mu.Lock()
	defer e.release()
	if e.failure != nil {
		return Reply{}, e.failure
	}
	e.touch()
	p, err := e.wake()
	if err != nil {
		return Reply{}, err
	}
	r := attempt{id: requestID}
	if requestID != "" && p != nil {
		r.asked = fingerprint()
		if first, ok := p.replies.find(requestID); ok {
			return e.repeat(p, first, r)
		}
	}
	if e.over.Load() {
		return Reply{Error: "the episode is over", Outcome: e.outcome}, nil
	}
	return e.call(p, r, do)
}

// call takes the step on a fork, since only then is it known whether there is room for it.
func (e *Episode) call(p *past, r attempt, do action) (Reply, error) {
	s := e.store
	if s.closed.Load() {
		return Reply{}, errClosing
	}
	began := time.Now()
	next, step, err := e.try(do)
	_, refused := errors.AsType[*Failure](err)
	switch {
	case refused:
		return Reply{}, err
	case err != nil && s.closed.Load():
		return Reply{}, errClosing
	case err != nil:
		// Some clients show the error to the model and play on, so the episode must not reach a reward.
		e.fail(err)
		return Reply{}, e.failure
	}
	if err := e.keep(next, &step, r); err != nil {
		if s.metrics.refused.Inc(); e.refused == 0 {
			_ = s.keeper.add(e.ID, entry{Refused: true}) // the journal may be what refused
		}
		e.refused++
		return Reply{}, err
	}
	if e.play = next; step.User != nil {
		p.noteTools(next)
	}
	e.calls.Add(1)
	p.replies.remember(r, next)
	s.metrics.called(e.meter, &step, time.Since(began))
	if next.Done() {
		e.settle()
	}
	if e.failure != nil {
		return Reply{}, e.failure
	}
	reply := replyTo(&step)
	reply.Outcome = e.outcome
	return reply, nil
}

// keep finds room for a step, in memory and in the journal. One that ends its episode is held to no limit.
func (e *Episode) keep(next *episode.Episode, step *trace.Step, r attempt) error {
	s, before := e.store, e.held
	if !next.Done() {
		if err := s.keeper.room(forCalls); err != nil {
			return err
		}
		if !e.charge(sizeOf(next), s.ledger.most) {
			return s.outOfMemory()
		}
	}
	if s.keeper == nil {
		return nil
	}
	err := s.keeper.refusal(s.keeper.add(e.ID, entry{Step: stepOf(step, next.Done(), r, e.refused)}))
	if err != nil {
		e.charge(before, unlimited)
	}
	return err
}

func (e *Episode) try(do action) (next *episode.Episode, step trace.Step, err error) {
	defer recovered(&err)
	next = e.play.Fork()
	step, err = do(next)
	return next, step, err
}

// whileOpen runs use under the lock and awake, unless the episode has ended.
func (e *Episode) whileOpen(use func() error) error {
	e.mu.Lock()
	defer e.release()
	if e.over.Load() {
		return cmp.Or(e.failure, Failf(Ended, "the episode has ended"))
	}
	e.touch()
	if _, err := e.wake(); err != nil {
		return err
	}
	return use()
}
