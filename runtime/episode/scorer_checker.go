package episode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsondiff"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// What a trace says of two states that differ.
const (
	mostMismatches = 20
	longestValue   = 200
)

// checked scores a listed task by its final state. The task's episodes share one.
type checked struct {
	noReferee
	base *base
	task *taskset.Task
	// checker is nil for the default, which asks only that the state be the solution's.
	checker *abi.Checker
	// goal is where the task's solution leads.
	goal lazy[sandbox.State]
	// reports is shared by the task set, since each text is as large as the base.
	reports memo[sandbox.State, []byte]
}

func (c *checked) fork() scorer { return c }

// score gives 0 for any failure of the guest or the checker, which an agent could learn to cause.
func (c *checked) score(ctx context.Context, ep *Episode, e *ending) error {
	final, err := ep.State(ctx)
	if err == nil {
		e.Changes, err = c.base.changes(ctx, ep.env, final)
	}
	if ep.practice {
		return e.blame(err)
	}
	var v abi.Verdict
	if err == nil {
		v, err = c.judge(ctx, ep, final, e)
	}
	e.Score, e.Reward, e.Parts, e.Reason = new(v.Reward), new(v.Reward), v.Parts, v.Reason
	return e.blame(err)
}

func (c *checked) judge(ctx context.Context, ep *Episode, final []byte, e *ending) (abi.Verdict, error) {
	compared := c.checker == nil || c.task.Solution != nil
	var differences []jsondiff.Change
	if compared {
		var err error
		if differences, err = c.compare(ctx, ep, final); err != nil {
			return abi.Verdict{}, err
		}
	}
	for _, d := range differences[:min(len(differences), mostMismatches)] {
		e.Mismatches = append(e.Mismatches, trace.Mismatch{Path: shorten(d.Path), Want: shorten(d.From.Raw), Got: shorten(d.To.Raw)})
	}
	switch {
	case c.checker != nil:
		input, err := c.describe(ctx, ep, final, compared && len(differences) == 0)
		if err != nil {
			return abi.Verdict{}, err
		}
		return c.checker.Check(ctx, input, ep.env.checkBudget())
	case len(differences) > 0:
		return abi.Verdict{Reason: fmt.Sprintf("the final state is not the solution's; places that differ: %d", len(differences))}, nil
	}
	return abi.Verdict{Reward: 1}, nil
}

func shorten(text string) string {
	if len(text) > longestValue {
		return strings.ToValidUTF8(text[:longestValue], "") + "…"
	}
	return strings.Clone(text) // it is a part of a whole state
}

// compare lists the changes from the solution's state to the final one.
func (c *checked) compare(ctx context.Context, ep *Episode, final []byte) ([]jsondiff.Change, error) {
	goal, err := c.goal.get(func() (sandbox.State, error) { return c.solve(ctx, ep.env.begin(ep.opening)) })
	if err != nil {
		return nil, err
	}
	want, err := c.report(ctx, ep.env, goal)
	if err != nil {
		return nil, err
	}
	return jsondiff.Changes(want, final), nil
}

// report returns the text of a state that all the task's episodes are compared with.
func (c *checked) report(ctx context.Context, e *Environment, s sandbox.State) ([]byte, error) {
	return c.reports.get(s, func() ([]byte, error) { return e.guest.State(ctx, s, e.reportBudget()) })
}

// solve makes the solution's calls in an episode of its own, with no limit on their number.
// A call that the guest refuses changes nothing, but one that fails leaves the goal unknown.
func (c *checked) solve(ctx context.Context, ep *Episode) (sandbox.State, error) {
	for i, s := range c.task.Solution {
		if s.Say != nil {
			continue
		}
		step := trace.Step{Tool: s.Tool, Oversize: ep.oversize(s.Arguments)}
		ends, err := ep.execute(ctx, &step, s.Arguments, new(answer))
		if err == nil && (step.Fault != "" || step.Oversize) {
			err = &abi.Fault{During: fmt.Sprintf("step %d of the task's solution", i+1), Cause: cmp.Or(step.Fault, step.Error)}
		}
		if err != nil || ends {
			return ep.state, err
		}
	}
	return ep.state, nil
}

// describe returns the checker's input, as docs/abi.md specifies it.
func (c *checked) describe(ctx context.Context, ep *Episode, final []byte, matches bool) ([]byte, error) {
	type step struct {
		taskset.Step
		Result json.RawMessage `json:"result,omitempty"`
		Error  string          `json:"error,omitempty"`
	}
	t, steps := c.task, []step{}
	for _, s := range ep.kept() {
		if s.User != nil {
			steps = append(steps, step{Step: taskset.Step{Say: new(s.Said()), User: new(s.Text())}})
			continue
		}
		_, tool := ep.opening.executor.toolbox().lookup(s.Tool)
		// A snapshot may have respelled these, and the checker's verdict must not depend on that.
		steps = append(steps, step{taskset.Step{Tool: cmp.Or(tool.OwnName(), s.Tool), Arguments: tool.OwnArguments(spelt(&s))}, jsontext.Canonical(s.Result), s.Error})
	}
	var end trace.End
	if c.checker.HearsEnd() {
		end = ep.end
	}
	head, err := jsontext.Line(struct {
		Task    taskset.Task `json:"task"`
		Steps   []step       `json:"steps"`
		Matches bool         `json:"matches"`
		End     trace.End    `json:"end,omitempty"`
	}{taskset.Task{ID: t.ID, Split: t.Split, Instruction: t.Instruction, Expect: t.Expect, Solution: t.Solution}, steps, matches, end})
	if err != nil || c.checker.Stateless {
		return head, err
	}
	first, err := c.report(ctx, ep.env, ep.opening.state)
	return slices.Concat(bytes.TrimSuffix(head, []byte("}\n")), []byte(`,"first":`), first, []byte(`,"final":`), final, []byte("}")), err
}
