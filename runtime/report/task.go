package report

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/runtime/internal/solved"
	"github.com/orrery/orrery/runtime/trace"
)

// A task is what the episodes of one task, in one bundle and view, have in common.
type task struct {
	once sync.Once
	// solved is nil for a listed task, a plain tool bundle, and a family that this program lacks.
	solved      *mechanisms.Task
	instruction string
	// lack says why the bundle gave less than it should have.
	lack error
	// detail is a [taskDetail] and tools a list of [tool], as JSON. The collection drops both once it has shelved them.
	detail, tools []byte
	// place and toolsPlace are where it did so.
	place, toolsPlace int
}

type taskDetail struct {
	Title       string           `json:"title,omitempty"`
	Instruction string           `json:"instruction,omitempty"`
	Sense       mechanisms.Sense `json:"sense,omitempty"`
	// Best is the optimal plan or the task's solution, as played through the tools. It is null without the bundle.
	Best       []step   `json:"best"`
	BestReward *float64 `json:"bestReward,omitempty"`
	// Plan is the optimal plan in the family's own terms.
	Plan []string `json:"plan,omitempty"`
	// Unbundled is set if the bundle was not found, and Trouble if it was of no use.
	Unbundled bool   `json:"unbundled,omitempty"`
	Trouble   string `json:"trouble,omitempty"`
}

type tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Parameters  string `json:"parameters"`
}

type taskKey struct {
	bundle, task string
	view         mechanisms.View
}

// tasks studies each task once. It is safe for concurrent use.
type tasks struct {
	bundles *bundles
	// catalogue solves a task whose bundle is missing.
	catalogue *solved.Cache
	known     sync.Map
}

func newTasks(o Options, paths []string) (*tasks, error) {
	b, err := openBundles(o, paths)
	if err != nil {
		return nil, err
	}
	catalogue, err := solved.New("", o.Sandbox)
	return &tasks{bundles: b, catalogue: catalogue}, err
}

// of returns a trace's task, given its identity. One that cannot be played or solved is still worth showing.
func (ts *tasks) of(ctx context.Context, t *trace.Trace, identity string) *task {
	known, _ := ts.known.LoadOrStore(taskKey{t.Bundle, identity, t.View}, new(task))
	k := known.(*task)
	k.once.Do(func() {
		var d taskDetail
		if t.TaskID != "" {
			d.Instruction = gjson.GetBytes(t.Task, "instruction").Str
		}
		k.lack = k.play(ctx, ts.bundles, t, &d)
		if d.Unbundled = errors.Is(k.lack, errNoBundle); k.lack != nil && !d.Unbundled {
			d.Trouble = k.lack.Error()
		}
		if k.solved == nil {
			k.solved, _ = ts.catalogue.Task(ctx, t)
		}
		if k.solved != nil {
			d.Sense = k.solved.Family().Sense
			for _, m := range k.solved.Plan() {
				d.Plan = append(d.Plan, m.String())
			}
		}
		k.instruction, k.detail = d.Instruction, encode(d)
	})
	return k
}

// play has the oracle play the task in its bundle.
func (k *task) play(ctx context.Context, b *bundles, t *trace.Trace, d *taskDetail) error {
	ep, title, err := b.begin(ctx, t)
	if err != nil {
		return err
	}
	d.Title, d.Instruction, k.solved = title, ep.Instruction(), ep.Task()
	// A listed task may offer more tools once its user has answered.
	defer func() { k.tools = encodeTools(ep.Tools()) }()
	if k.solved == nil && t.TaskID == "" {
		return nil
	}
	if err := ep.Script(ctx, mechanisms.Oracle, 0); err != nil {
		return fmt.Errorf("its best play failed: %w", err)
	}
	best, err := ep.Trace(ctx)
	if err != nil {
		return fmt.Errorf("its best play failed: %w", err)
	}
	if best.End == trace.CallLimit {
		return errors.New("its best play needs more calls than the episode was allowed")
	}
	d.Best, d.BestReward = stepsOf(best.Steps, k.solved), best.Reward
	return nil
}

func encodeTools(offered []episode.Tool) []byte {
	tools := make([]tool, len(offered))
	for i, t := range offered {
		tools[i] = tool{t.Name, t.Description, string(t.Parameters)}
	}
	return encode(tools)
}

// offeredTools returns the tools that a trace says a model was offered, or nil.
func offeredTools(recorded json.RawMessage) []byte {
	var tools []episode.Tool
	for _, t := range gjson.ParseBytes(recorded).Array() {
		if f := t.Get("function"); f.Exists() {
			t = f
		}
		tools = append(tools, episode.Tool{Name: t.Get("name").Str, Description: t.Get("description").Str, Parameters: []byte(t.Get("parameters").Raw)})
	}
	if tools == nil {
		return nil
	}
	return encodeTools(tools)
}
