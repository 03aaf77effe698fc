package episode

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/mechanisms/catalogue"
	"github.com/orrery/orrery/runtime/trace"
)

// recentTasks is how many tasks a source remembers, since a group of rollouts starts the
// same one many times over.
const recentTasks = 8

const informedNote = "\n\nThis episode differs from what is said above, and in the tools, about figures that may be wrong. " +
	"Every estimate, forecast and listed figure that the tools show is the true value, with any surprise already in it, " +
	"even where a record has no true value filled in. So there is nothing more to learn by checking one."

// drawn is the source of a family's tasks: the pinned one, or that of a seed.
type drawn struct {
	env    *Environment
	family *mechanisms.Family
	guest  executor
	pinned func() (*mechanisms.Task, error)
	// seeded and decoded remember solved tasks, by their seeds and by their stored text.
	seeded   memo[uint64, *mechanisms.Task]
	decoded  memo[string, *mechanisms.Task]
	openings memo[taskInView, *opening]
}

type taskInView struct {
	task *mechanisms.Task
	view mechanisms.View
}

func newDrawn(e *Environment, pinned []byte, families *catalogue.Catalogue) (_ source, err error) {
	s := &drawn{
		env: e, guest: newSandboxed(e.guest), seeded: newMemo[uint64, *mechanisms.Task](recentTasks),
		decoded: newMemo[string, *mechanisms.Task](recentTasks), openings: newMemo[taskInView, *opening](recentTasks),
	}
	s.pinned = sync.OnceValues(func() (*mechanisms.Task, error) { return s.decode(pinned) })
	m := &e.manifest
	if s.family, err = families.Of(m.Family, m.FamilyVersion, pinned); err != nil {
		return nil, err
	}
	m.Size, m.Rules, err = s.family.Complete(m.Size, m.Rules)
	return s, err
}

func (s *drawn) listed() []ListedTask { return nil }

func (s *drawn) executor(view mechanisms.View) executor {
	if view == mechanisms.Written {
		return written{}
	}
	return s.guest
}

func (s *drawn) solved(seed *uint64) (*mechanisms.Task, error) {
	if seed == nil {
		return s.pinned()
	}
	return s.seeded.get(*seed, func() (*mechanisms.Task, error) {
		return s.family.Task(*seed, s.env.manifest.Size, s.env.manifest.Rules)
	})
}

// decode solves a stored task.
func (s *drawn) decode(stored []byte) (*mechanisms.Task, error) {
	return s.decoded.get(string(stored), func() (*mechanisms.Task, error) {
		t, err := s.family.Decode(jsontext.Canonical(stored))
		if err != nil {
			return nil, fmt.Errorf("its task: %w", err)
		}
		return t, nil
	})
}

func (s *drawn) recall(ctx context.Context, t *trace.Trace) (*opening, error) {
	view, err := mechanisms.ParseView(string(t.View))
	if err != nil {
		return nil, err
	}
	task, err := s.decode(t.Task)
	if err != nil {
		return nil, err
	}
	return s.choose(ctx, Setup{Task: task, View: view})
}

func (s *drawn) shed(o *opening) *opening {
	return &opening{view: o.view, instruction: o.instruction, executor: o.executor, scorer: o.scorer}
}

func (s *drawn) reopen(ctx context.Context, o *opening) (*opening, error) {
	task, _ := o.scorer.refereed()
	return s.choose(ctx, Setup{Task: task, View: o.view})
}

func (s *drawn) choose(ctx context.Context, setup Setup) (_ *opening, err error) {
	key := taskInView{setup.Task, setup.View}
	switch {
	case setup.State != nil:
		return nil, refuseSetup("only a plain tool bundle starts from a state; this one plays tasks of %s", s.family.Name)
	case setup.TaskID != "" || setup.Split != "":
		return nil, refuseSetup("it lists no tasks, but draws those of %s from a seed", s.family.Name)
	case key.task == nil:
		if key.task, err = s.solved(setup.Seed); err != nil {
			return nil, err
		}
	}
	return s.openings.get(key, func() (*opening, error) { return s.open(ctx, key.task, key.view) })
}

func (s *drawn) open(ctx context.Context, t *mechanisms.Task, view mechanisms.View) (*opening, error) {
	if f, rules := t.Family(), s.env.manifest.Rules; f.Name != s.family.Name || f.Version != s.family.Version || !maps.Equal(t.Rules(), rules) {
		return nil, refuseSetup("the task is %s version %d with %s, but the bundle plays %s version %d with %s",
			f.Name, f.Version, t.Rules(), s.family.Name, s.family.Version, rules)
	}
	if t.Family().File != s.family.File {
		return nil, refuseSetup("the task is of %s as another family file states it", s.family.Name)
	}
	o := &opening{view: view, executor: s.executor(view)}
	if err := o.referee(t); err != nil {
		return nil, err
	}
	// These values are all that the guest may hold.
	values, err := t.Public(view)
	if err != nil {
		return nil, err
	}
	if view == mechanisms.Written {
		o.started(writtenInstruction(t, values), abi.Answer{})
		return o, nil
	}
	instruction, answer, err := s.env.guest.Start(ctx, values, s.env.startBudget())
	if view == mechanisms.Informed {
		instruction += informedNote
	}
	o.started(instruction, answer)
	return o, err
}
