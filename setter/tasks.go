package setter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/runtime/bundle"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
	"github.com/orrery/orrery/setter/internal/admission"
)

// largestWhole is the largest state that a plain tool bundle's traces hold whole.
const largestWhole = 256 << 10

// No bundle may ask for more than these.
const mostFuel, mostMemory = 200_000_000_000, 1 << 30

// What a layered bundle is given for each byte of its largest state: five to ten times what the support desk takes.
const (
	memoryPerByte    = 16
	loadFuelPerByte  = 1000
	startFuelPerByte = 300
	checkFuelPerByte = 1500
	// leastCheckFuel stops a checker that loops in about half a second.
	leastCheckFuel = 1_000_000_000
)

func (o *BuildOptions) listed() bool {
	return o.TaskSet != nil || o.Checker != nil || o.CheckerWasm != nil || o.Python.CheckerFiles != nil
}

// spelling is the guest's.
func (o *BuildOptions) spelling() jsontext.Spelling {
	if o.Python.Files != nil {
		return abi.Source{}.Spelling()
	}
	return jsontext.Sorted
}

func (o *BuildOptions) checkerName() string { return cmp.Or(o.CheckerName, "checker.go") }
func (o *BuildOptions) taskSetName() string { return cmp.Or(o.TaskSetName, "tasks.jsonl") }

// layer reads the task set, if there is one, and gives a bundle with a shared base state its limits.
func (o *BuildOptions) layer(c *bundle.Contents) (tasks []taskset.Task, err error) {
	switch {
	case len(o.State) > bundle.MostState:
		return nil, fmt.Errorf("the state has %d bytes, and the limit is %d MiB", len(o.State), bundle.MostState>>20)
	case jsontext.DeeperThan(o.State, schema.Nesting):
		return nil, fmt.Errorf("the state nests more than %d levels deep", schema.Nesting)
	case o.State != nil && !jsontext.Valid(o.State):
		return nil, errors.New("the state is not JSON in UTF-8")
	case o.TaskSet != nil:
		if tasks, err = taskset.Parse(o.taskSetName(), o.TaskSet, o.spelling()); err != nil {
			return nil, err
		}
	case o.listed():
		tasks = []taskset.Task{{ID: "default", Line: 1}}
	case len(o.State) <= largestWhole && o.Python.Files == nil:
		return nil, nil
	}
	// A whole state is given one spelling as each episode starts, and a shared one here, once.
	c.Task = o.spelling().Of(c.Task)
	size := len(c.Task)
	for _, t := range tasks {
		size = max(size, len(t.State), len(c.Task)+len(t.Patch))
	}
	c.Manifest.Layered = true
	if o.Python.Files != nil || o.Python.CheckerFiles != nil {
		pythonLimits(&c.Manifest.Limits, int64(size))
	}
	sizeLimits(&c.Manifest.Limits, int64(size))
	return tasks, nil
}

// sizeLimits fills in the limits that a state of some size needs, where the defaults would not do.
func sizeLimits(l *trace.Limits, size int64) {
	d := sandbox.DefaultLimits()
	l.CheckFuel = cmp.Or(l.CheckFuel, min(leastCheckFuel+checkFuelPerByte*size, mostFuel))
	if size > largestWhole {
		l.Memory = cmp.Or(l.Memory, min(d.Memory+memoryPerByte*size, mostMemory))
		l.LoadFuel = cmp.Or(l.LoadFuel, min(sandbox.ProgramFuel+loadFuelPerByte*size, mostFuel))
		l.StartFuel = cmp.Or(l.StartFuel, min(cmp.Or(l.Fuel, d.Fuel)+startFuelPerByte*size, mostFuel))
	}
}

// admitTasks admits a bundle with a task set, and names each faulty task by its line.
func (o *BuildOptions) admitTasks(ctx context.Context, c *bundle.Contents, tasks []taskset.Task, tools []abi.Tool, options admission.Options) (err error) {
	if err := o.checkToolNames(tasks, tools); err != nil {
		return err
	}
	if c.Tasks, err = taskset.Encode(tasks); err != nil {
		return err
	}
	c.Admission, err = options.Admit(ctx, *c, nil)
	failures, _ := errors.AsType[Failures](err)
	for i, f := range failures {
		if at := slices.IndexFunc(tasks, func(t taskset.Task) bool { return t.ID == f.Task }); at >= 0 && o.TaskSet != nil {
			failures[i].Message = fmt.Sprintf("%s:%d: %s", o.taskSetName(), tasks[at].Line, f.Message)
		}
	}
	flawed := c.Admission.Flawed()
	if err != nil || !o.DropFlawed || len(flawed) == 0 {
		return err
	}
	if tasks = slices.DeleteFunc(tasks, func(t taskset.Task) bool { return flawed[t.ID] }); len(tasks) == 0 {
		return Failures{{Gate: admission.Solutions, Message: "every task has a solution that fails, or pays for doing nothing, so none would be left."}}
	}
	c.Admission.Dropped = true
	c.Tasks, err = taskset.Encode(tasks)
	return err
}

// checkToolNames checks the tools that tasks name, unless the guest has failed to give its own.
func (o *BuildOptions) checkToolNames(tasks []taskset.Task, tools []abi.Tool) error {
	if tools == nil {
		return nil
	}
	known, names := map[string]bool{}, []string{}
	for _, t := range tools {
		known[t.Name], known[t.OwnName()], names = true, true, append(names, t.OwnName())
	}
	for _, t := range tasks {
		for i, s := range t.Solution {
			if s.Say == nil && !known[s.Tool] {
				return taskset.At(o.taskSetName(), t.Line, `solution: step %d: there is no tool %.80q; the tools are %s, and {"say": TEXT} speaks to the user`, i+1, s.Tool, strings.Join(names, ", "))
			}
		}
		for _, offer := range t.Offer {
			if !known[offer.Tool] {
				return taskset.At(o.taskSetName(), t.Line, "offer: there is no tool %.80q; the tools are %s", offer.Tool, strings.Join(names, ", "))
			}
		}
	}
	return nil
}

// OpenTaskSet reads the text of a task set from a file.
func OpenTaskSet(path string) ([]byte, error) {
	text, err := files.ReadText(path, taskset.MostBytes)
	return append([]byte{}, text...), err
}
