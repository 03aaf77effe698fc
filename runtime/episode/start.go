package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/sandbox"
)

const informedNote = "\n\nIn this episode every estimate, forecast and listed figure that the tools show is the true value, so there is nothing more to learn by checking one."

// Setup chooses what an episode plays. The zero value is the bundle's pinned task
// in the hidden view.
type Setup struct {
	// Seed draws a fresh task of the bundle's family, rules and size.
	Seed *uint64
	// Task is played instead, if it is set. It must have the bundle's family and rules.
	Task *mechanisms.Task
	View mechanisms.View
	// State is the JSON that a plain tool bundle starts from, if not its own.
	State json.RawMessage
}

// An opening is what all episodes of one task and view begin with.
type opening struct {
	openingKey
	// stored is the task as JSON, or a plain tool bundle's starting state.
	stored      json.RawMessage
	canonical   func() []byte
	instruction string
	state       sandbox.State
	chain       link
}

func (o *opening) store(text []byte) {
	o.stored, o.canonical = text, sync.OnceValue(func() []byte { return jsontext.Canonical(text) })
}

// storeTask sets the task, and its text.
func (o *opening) storeTask(t *mechanisms.Task) error {
	text, err := t.MarshalJSON()
	o.task = t
	o.store(text)
	return err
}

type openingKey struct {
	task *mechanisms.Task
	view mechanisms.View
}

// Start begins an episode.
func (e *Environment) Start(ctx context.Context, setup Setup) (*Episode, error) {
	view, err := mechanisms.ParseView(string(setup.View))
	if err != nil {
		return nil, err
	}
	key := openingKey{setup.Task, view}
	switch {
	case e.family == nil && (setup.Seed != nil || setup.Task != nil || view != mechanisms.Hidden):
		return nil, errPlain
	case e.family != nil && setup.State != nil:
		return nil, fmt.Errorf("only a plain tool bundle starts from a state; this one plays tasks of %s", e.family.Name)
	case e.family != nil && key.task == nil:
		if key.task, err = e.Task(setup.Seed); err != nil {
			return nil, err
		}
	}
	o, known := e.openings.Get(key)
	if !known || setup.State != nil {
		if o, err = e.open(ctx, key, setup.State); err != nil {
			return nil, err
		}
		if setup.State == nil {
			e.openings.Add(key, o)
		}
	}
	ep := &Episode{env: e, opening: o, state: o.state, chain: o.chain}
	if setup.Seed != nil && setup.Task == nil {
		ep.seed = new(*setup.Seed)
	}
	if o.task != nil {
		ep.play = o.task.Play(view)
	}
	return ep, nil
}

func (e *Environment) open(ctx context.Context, key openingKey, state json.RawMessage) (*opening, error) {
	o := &opening{openingKey: key}
	values, err := e.startingValues(o, state)
	if err != nil {
		return nil, err
	}
	var fuel int64
	if o.view == mechanisms.Written {
		o.instruction = writtenInstruction(o.task, values)
	} else {
		instruction, answer, err := e.guest.Start(ctx, values)
		if err != nil {
			return nil, err
		}
		o.instruction, o.state, fuel = instruction, answer.State, answer.Fuel
	}
	if o.view == mechanisms.Informed {
		o.instruction += informedNote
	}
	o.chain = firstLink(o.view, fuel)
	return o, nil
}

// startingValues fills in o.stored, and returns all that the guest may hold.
func (e *Environment) startingValues(o *opening, state json.RawMessage) (values []byte, err error) {
	if t := o.task; t != nil {
		if t.Family().Name != e.family.Name || !maps.Equal(t.Rules(), e.manifest.Rules) {
			return nil, fmt.Errorf("the task is %s with %s, but the bundle plays %s with %s", t.Family().Name, t.Rules(), e.family.Name, e.manifest.Rules)
		}
		if err := o.storeTask(t); err != nil {
			return nil, err
		}
		return t.Public(o.view)
	}
	if state == nil {
		state = e.pinnedJSON
	}
	if jsontext.DeeperThan(state, schema.Nesting) {
		return nil, fmt.Errorf("the starting state nests more than %d levels deep", schema.Nesting)
	}
	if !jsontext.Valid(state) {
		return nil, errors.New("the starting state is not JSON in UTF-8")
	}
	o.store(jsontext.Canonical(state))
	return o.stored, nil
}
