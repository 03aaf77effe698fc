package episode

import (
	"cmp"
	"context"
	"errors"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

var (
	errPlain     = badSetup{errors.New("a plain tool bundle has no family and no task set, so it has no tasks, seeds, views or scripted policies")}
	errNoReferee = badSetup{errors.New("the bundle has no family, so it has no referee, drawn tasks or views")}
)

// given is the source of a plain tool bundle: its own state, or one that the caller gives.
type given struct {
	keepsOpenings
	env   *Environment
	guest executor
	own   lazy[*opening]
}

func (s *given) listed() []ListedTask                     { return nil }
func (s *given) executor(mechanisms.View) executor        { return s.guest }
func (s *given) solved(*uint64) (*mechanisms.Task, error) { return nil, errPlain }

func (s *given) recall(ctx context.Context, t *trace.Trace) (*opening, error) {
	setup := Setup{View: cmp.Or(t.View, mechanisms.Hidden)}
	if t.Base == "" {
		setup.State = t.Task
	}
	return s.choose(ctx, setup)
}

func (s *given) choose(ctx context.Context, setup Setup) (*opening, error) {
	if setup.Seed != nil || setup.Task != nil || setup.TaskID != "" || setup.Split != "" || setup.View != mechanisms.Hidden {
		return nil, errPlain
	}
	if setup.State == nil {
		return s.own.get(func() (*opening, error) { return s.openOwn(ctx) })
	}
	o, err := s.open(ctx, setup.State)
	if IsFault(err) {
		err = badSetup{err}
	}
	return o, err
}

func (s *given) openOwn(ctx context.Context) (*opening, error) {
	if !s.env.manifest.Layered {
		return s.open(ctx, s.env.base.text)
	}
	b := s.env.base
	o := &opening{view: mechanisms.Hidden, executor: s.guest, scorer: unscored{base: b}}
	o.store([]byte("{}"))
	return o, b.begin(ctx, s.env, o, nil)
}

// open starts from a state that the trace holds whole.
func (s *given) open(ctx context.Context, state []byte) (*opening, error) {
	if jsontext.DeeperThan(state, schema.Nesting) {
		return nil, refuseSetup("the starting state nests more than %d levels deep", schema.Nesting)
	}
	if !jsontext.Valid(state) {
		return nil, refuseSetup("the starting state is not JSON in UTF-8")
	}
	o := &opening{view: mechanisms.Hidden, executor: s.guest, scorer: unscored{}, under: s.env.guest.Under}
	o.store(jsontext.Canonical(state))
	instruction, answer, err := s.env.guest.Start(ctx, o.stored, s.env.startBudget())
	o.started(instruction, answer)
	return o, err
}
