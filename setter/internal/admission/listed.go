package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/parallel"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/trace"
)

// A verdict is what came of playing one listed task.
type verdict struct {
	id string
	// unsolved says why the solution fails, if it does.
	unsolved string
	// unpatched is the first place in its patch that the state does not show.
	unpatched string
	// solvable is set if the task has a solution, and free if it pays for doing nothing.
	solvable, free bool
	// err travels with its task, so that the first in the set is the one reported.
	err error
}

// admitListed plays every task of a set. A flaw in one task is reported, since its maker may
// know of it; a task that does not start, or a checker that fails, is a failure.
func (x *examination) admitListed() (report bundle.Admission, err error) {
	tasks, err := taskset.Parse("tasks.jsonl", x.bundle.Tasks, x.guest.Spelling)
	if err != nil {
		return report, err
	}
	interpreted, unload, err := x.interpreted()
	if err != nil {
		return report, err
	}
	defer unload()
	var reasons []string
	solutions := 0
	play := func() error {
		return parallel.Ordered(x.ctx, 0, slices.Values(tasks), func(_ context.Context, t taskset.Task) (verdict, error) {
			v, err := x.playListed(&t, interpreted)
			v.err = blameTask(&t, err)
			return v, nil
		}, func(v verdict) error {
			if v.err != nil {
				return v.err
			}
			if v.solvable {
				solutions++
			}
			if v.unsolved != "" {
				report.Unsolved, reasons = append(report.Unsolved, v.id), append(reasons, fmt.Sprintf("%s (%s)", v.id, v.unsolved))
			}
			if v.unpatched != "" {
				report.Unpatched = append(report.Unpatched, v.id+" "+clip(v.unpatched, 120))
			}
			if v.free {
				report.Free = append(report.Free, v.id)
			}
			if report.Tasks++; x.Progress != nil {
				x.Progress(report.Tasks, len(tasks))
			}
			return nil
		})
	}
	if err := x.stages(play, x.checkPortable); err != nil {
		return bundle.Admission{}, err
	}
	solved := fmt.Sprintf("%d of %d earn reward 1", solutions-len(reasons), solutions)
	if reasons != nil {
		solved += "; these fail: " + list(reasons)
	}
	report.Gates = []bundle.Gate{
		passed(Runs, "all %d tasks start", len(tasks)),
		passed(Solutions, "%s", solved),
		passed(Checker, "it never failed; doing nothing is paid in %d of %d tasks", len(report.Free), len(tasks)),
		passed(Usable, "its names and schemas are portable"),
		x.repeated("each solution gives the same digest twice, and on the interpreter"),
	}
	return report, nil
}

// blameTask ties a finding to its task, unless it lies in the base state that all share.
func blameTask(t *taskset.Task, err error) error {
	f, ok := blame(err)
	if fault, _ := errors.AsType[*abi.Fault](err); !ok || fault != nil && fault.During == abi.Loading && t.State == nil {
		return err
	}
	return Failures{{Gate: f.gate, Task: t.ID, Message: fmt.Sprintf("task %q: %s", t.ID, f.message)}}
}

func (x *examination) playListed(t *taskset.Task, interpreted *episode.Environment) (v verdict, err error) {
	v = verdict{id: t.ID, solvable: t.Solution != nil}
	idle, err := x.env.Start(x.ctx, episode.Setup{TaskID: t.ID})
	if err != nil {
		return v, err
	}
	if v.solvable {
		solved, err := x.playSolution(t, x.env, x.env, interpreted)
		if err != nil {
			return v, err
		}
		// Where the solution traps there is no state to compare with, so every play scores 0.
		if v.unsolved = stumble(t, solved.Steps()); slices.ContainsFunc(solved.Steps(), func(s trace.Step) bool { return s.Fault != "" || s.Oversize }) {
			return v, nil
		}
		outcome, err := x.check(solved, "its solution")
		if err != nil {
			return v, err
		}
		if v.unsolved == "" && *outcome.Reward < 1 {
			v.unsolved = strings.TrimSuffix(fmt.Sprintf("it earns %v: %s", *outcome.Reward, clip(outcome.Reason, 120)), ": ")
		}
	}
	outcome, err := x.check(idle, "an idle play")
	if err != nil {
		return v, err
	}
	v.free = *outcome.Reward > 0
	v.unpatched = unseen(nil, gjson.ParseBytes(t.Patch), x.bundle.Task, gjson.ParseBytes(outcome.Changes).Array())
	return v, nil
}

// playSolution plays in each environment in turn, and returns the first play if they all agree.
func (x *examination) playSolution(t *taskset.Task, envs ...*episode.Environment) (first *episode.Episode, _ error) {
	var want string
	for _, env := range envs {
		ep, err := env.Start(x.ctx, episode.Setup{TaskID: t.ID})
		if err == nil {
			err = ep.Script(x.ctx, mechanisms.Oracle, 0)
		}
		if err != nil {
			return nil, err
		}
		digest, err := digestOf(ep)
		switch {
		case err != nil:
			return nil, err
		case first == nil:
			first, want = ep, digest
		case digest != want:
			return nil, fail(Repeatable, "its solution gives the digest %.12s in one play and %.12s in another. No guest should be able to do that, so please report it as a bug in Orrery.", want, digest)
		}
	}
	return first, nil
}

// stumble describes the first step of a solution that did not go through.
func stumble(t *taskset.Task, steps []trace.Step) string {
	for i, s := range steps {
		if s.Error != "" {
			return fmt.Sprintf("step %d, %s: %s", i+1, s.Tool, clip(cmp.Or(s.Fault, s.Error), 120))
		}
	}
	if len(steps) < len(t.Solution) {
		return fmt.Sprintf("the episode ends at step %d of %d", len(steps), len(t.Solution))
	}
	return ""
}

func (x *examination) check(ep *episode.Episode, play string) (trace.Outcome, error) {
	outcome, err := ep.Finish(x.ctx)
	if err == nil && outcome.Fault != "" {
		err = fail(Checker, "%s could not be checked: %s", play, checkingFault(outcome.Fault))
	}
	return outcome, err
}

// checkingFault words an outcome's fault for the checker's author. A trace keeps its own words, which are hashed.
// A traceback keeps its lines, indented so that none can pass for one of the report's.
func checkingFault(fault string) string {
	who := ""
	if cause, ok := strings.CutPrefix(fault, (&abi.Fault{During: abi.Checking}).Error()); ok {
		who, fault = "the checker failed:", cause
	}
	lines := strings.SplitN(strings.TrimSpace(fault), "\n", mostLinesShown)
	for i, line := range lines {
		lines[i] = clip(line, mostTextShown)
	}
	const indent = "\n    "
	if who != "" && len(lines) > 1 {
		return who + indent + strings.Join(lines, indent)
	}
	return strings.TrimSpace(who + " " + strings.Join(lines, indent))
}
