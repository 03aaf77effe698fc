package episode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

const (
	// sharedOpenings is how many tasks over the shared base a source remembers. Each holds only its changes.
	sharedOpenings = 1024
	// keptReports is about how many bytes it keeps of the states that episodes are compared with.
	keptReports = 64 << 20
)

// listed is the source of a task set.
type listed struct {
	keepsOpenings
	env   *Environment
	guest executor
	tasks []taskset.Task
	byID  map[string]*taskset.Task
	// bySplit holds every task under "".
	bySplit map[string][]*taskset.Task
	// whole remembers the openings that hold a whole state of their own, and shared the rest.
	shared, whole memo[*taskset.Task, *opening]
	reports       memo[sandbox.State, []byte]
}

func newListed(e *Environment, b *bundle.Bundle) (_ source, err error) {
	s := &listed{
		env: e, byID: map[string]*taskset.Task{}, bySplit: map[string][]*taskset.Task{},
		shared: newMemo[*taskset.Task, *opening](sharedOpenings), whole: newMemo[*taskset.Task, *opening](recentTasks),
	}
	if s.tasks, err = taskset.Parse("tasks.jsonl", b.Tasks, e.guest.Spelling); err != nil {
		return nil, err
	}
	speaks, largest := false, len(b.Task)
	for i := range s.tasks {
		t := &s.tasks[i]
		s.byID[t.ID], s.bySplit[""], speaks = t, append(s.bySplit[""], t), speaks || t.Speaks()
		largest = max(largest, len(t.State), len(t.Patch))
		if t.Split != "" {
			s.bySplit[t.Split] = append(s.bySplit[t.Split], t)
		}
	}
	s.reports = newMemo[sandbox.State, []byte](min(keptReports/(largest+1), sharedOpenings))
	s.guest, err = newTalking(e.guest, speaks)
	return s, err
}

func (s *listed) executor(mechanisms.View) executor        { return s.guest }
func (s *listed) solved(*uint64) (*mechanisms.Task, error) { return nil, errNoReferee }

func (s *listed) listed() []ListedTask {
	list := make([]ListedTask, len(s.tasks))
	for i := range s.tasks {
		list[i] = ListedTask{s.tasks[i].ID, s.tasks[i].Split}
	}
	return list
}

func (s *listed) recall(ctx context.Context, t *trace.Trace) (*opening, error) {
	if t.TaskID == "" {
		return nil, errors.New("it names no task, and its bundle has a task set")
	}
	return s.choose(ctx, Setup{TaskID: t.TaskID, View: cmp.Or(t.View, mechanisms.Hidden)})
}

func (s *listed) choose(ctx context.Context, setup Setup) (*opening, error) {
	t, err := s.find(setup)
	if err != nil {
		return nil, err
	}
	recent := s.shared
	if t.State != nil || !s.env.guest.Layered {
		recent = s.whole
	}
	return recent.get(t, func() (*opening, error) { return s.open(ctx, t) })
}

func (s *listed) find(setup Setup) (*taskset.Task, error) {
	split, named := s.bySplit[setup.Split], s.byID[setup.TaskID]
	switch {
	case setup.Task != nil || setup.View != mechanisms.Hidden:
		return nil, errNoReferee
	case setup.State != nil:
		return nil, refuseSetup("only a plain tool bundle starts from a state; this one plays the tasks that it lists")
	case split == nil:
		return nil, refuseSetup("it has no split %.80q; its splits are %.200q", setup.Split, slices.Sorted(maps.Keys(s.bySplit))[1:])
	case named != nil && setup.Split != "" && named.Split != setup.Split:
		return nil, refuseSetup("the task %q is not in the split %q", named.ID, setup.Split)
	case named != nil:
		return named, nil
	case setup.TaskID != "":
		return nil, refuseSetup("it has no task %.80q; the first of its %d is %q", setup.TaskID, len(s.tasks), s.tasks[0].ID)
	case setup.Seed != nil:
		return split[*setup.Seed%uint64(len(split))], nil
	}
	return split[0], nil
}

// open gives the guest the task's state and patch, and nothing else of it.
func (s *listed) open(ctx context.Context, t *taskset.Task) (*opening, error) {
	b := s.env.base
	if t.State != nil {
		b = newBase(t.State)
	}
	o := &opening{view: mechanisms.Hidden, executor: s.guest, taskID: t.ID, user: t.User, offer: t.Offer}
	o.scorer = &checked{base: b, task: t, checker: s.env.checker, reports: s.reports}
	stored, err := jsontext.Line(taskset.Task{ID: t.ID, Split: t.Split, Instruction: t.Instruction})
	if err != nil {
		return nil, err
	}
	o.store(bytes.TrimSpace(stored))
	if err := b.begin(ctx, s.env, o, t.Patch); err != nil {
		return nil, fmt.Errorf("task %q: %w", t.ID, err)
	}
	o.instruction = strings.TrimSpace(o.instruction + "\n\n" + t.Instruction)
	return o, nil
}
