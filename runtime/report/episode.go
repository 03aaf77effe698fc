package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/internal/stats"
	"github.com/orrery/orrery/runtime/trace"
)

// A shown episode is ready for the collection.
type shown struct {
	sample stats.Sample
	task   *task
	// id is the trace's, name the task's, and group its family, task set or plain tool bundle.
	id, name, group string
	// habit is how a model was helped, as far as its trace shows.
	habit string
	// detail is a [detail], and tools any that the trace itself lists, as JSON.
	detail, tools []byte
	terms         terms
}

// A detail is an episode as the page's scripts read it. JSON from a guest or a model is kept
// as a string, since a browser would round its large numbers.
type detail struct {
	// Number is the episode's place in its file, from 1.
	Number     int                `json:"number"`
	Bundle     string             `json:"bundle"`
	Seed       string             `json:"seed,omitempty"`
	UserModel  string             `json:"userModel,omitempty"`
	Practice   bool               `json:"practice,omitempty"`
	Tokens     trace.Tokens       `json:"tokens,omitzero"`
	Utility    *float64           `json:"utility"`
	Optimum    *float64           `json:"optimum"`
	Default    *float64           `json:"default"`
	Losses     []loss             `json:"losses,omitempty"`
	Fault      string             `json:"fault,omitempty"`
	Parts      map[string]float64 `json:"parts,omitempty"`
	Reason     string             `json:"reason,omitempty"`
	Mismatches []trace.Mismatch   `json:"mismatches,omitempty"`
	// Changes holds each operation, path and value of the patch from the base state.
	Changes [][3]string `json:"changes,omitempty"`
	State   string      `json:"state,omitempty"`
	// Prompt is a model's first message, unless that is the task's instruction followed by Advice.
	Prompt string `json:"prompt,omitempty"`
	Advice string `json:"advice,omitempty"`
	// Asked is a listed task's own part of the instruction.
	Asked    string    `json:"asked,omitempty"`
	Attempts []attempt `json:"attempts,omitempty"`
	Memory   string    `json:"memory,omitempty"`
	Steps    []step    `json:"steps"`
	// After is what a model wrote after its last step.
	After []remark `json:"after,omitempty"`
	Notes string   `json:"notes,omitempty"`
}

type step struct {
	// Before is what a model wrote since its last step.
	Before    []remark `json:"before,omitempty"`
	Tool      string   `json:"tool"`
	Arguments string   `json:"arguments"`
	// Text is the result or, if Failed is set, the error.
	Text    string `json:"text"`
	Failed  bool   `json:"failed,omitempty"`
	Refused bool   `json:"refused,omitempty"`
	// Imagined is the result that a model wrote for itself, and saw in the place of Text.
	Imagined string `json:"imagined,omitempty"`
	// User is set if the agent spoke. Arguments is then its words, and Text the answer.
	User      *trace.UserTurn `json:"user,omitempty"`
	Move      string          `json:"move,omitempty"`
	Probe     bool            `json:"probe,omitempty"`
	Fuel      int64           `json:"fuel,omitempty"`
	Fault     string          `json:"fault,omitempty"`
	Traceback string          `json:"traceback,omitempty"`
}

// stepsOf knows which moves are probes only if it is given their task.
func stepsOf(recorded []trace.Step, task *mechanisms.Task) []step {
	steps := make([]step, len(recorded))
	for i, s := range recorded {
		steps[i] = step{
			Tool: s.Tool, Arguments: string(s.Arguments), Text: cmp.Or(s.Error, s.Text()), Failed: s.Error != "", Refused: stats.Refused(s),
			User: s.User, Fuel: s.Fuel, Fault: s.Fault, Traceback: s.Traceback,
		}
		if s.Move != nil {
			steps[i].Move, steps[i].Probe = s.Move.String(), task != nil && kindOf(task, *s.Move) == mechanisms.Probe
		}
		if s.User != nil {
			steps[i].Arguments = s.Said()
		}
	}
	return steps
}

// mismatchesOf gives none for a play that its checker paid in full, since they explain no loss.
func mismatchesOf(t *trace.Trace) []trace.Mismatch {
	if t.Score != nil && *t.Score >= 1 {
		return nil
	}
	return t.Mismatches
}

func show(ctx context.Context, t *trace.Trace, number int, reward trace.Reward, tasks *tasks) (*shown, error) {
	s := &shown{id: t.ID, habit: habitOf(t), tools: offeredTools(t.Tools)}
	s.sample, _ = stats.Of(t, reward)
	s.task = tasks.of(ctx, t, s.sample.Task)
	bundle := cmp.Or(t.Name, fmt.Sprintf("%.12s", t.Bundle))
	// A drawn task is named by its hash, which is the same in every bundle and view.
	s.name, s.group = fmt.Sprintf("%s #%.3x", bundle, s.sample.Task), cmp.Or(s.sample.Family, bundle)
	d := &detail{
		Number: number, Bundle: t.Bundle, UserModel: t.UserModel, Practice: t.Practice, Tokens: t.Tokens,
		Utility: t.Utility, Optimum: t.Optimum, Default: t.Default, Losses: lossesOf(s.task.solved, t),
		Fault: t.Fault, Parts: t.Parts, Reason: t.Reason, Mismatches: mismatchesOf(t), State: string(t.State), Steps: stepsOf(t.Steps, s.task.solved), Notes: t.Notes,
	}
	if t.Seed != nil {
		d.Seed = fmt.Sprint(*t.Seed)
	}
	if t.TaskID != "" {
		s.name, d.Asked = bundle+": "+t.TaskID, gjson.GetBytes(t.Task, "instruction").Str
	}
	for _, c := range gjson.ParseBytes(t.Changes).Array() {
		d.Changes = append(d.Changes, [3]string{c.Get("op").Str, c.Get("path").Str, c.Get("value").Raw})
	}
	prompt := d.converse(t)
	if advice, ok := strings.CutPrefix(prompt, s.task.instruction); ok && s.task.lack == nil {
		d.Advice = strings.TrimSpace(advice)
	} else {
		d.Prompt = prompt
	}
	s.detail, s.terms = encode(d), termsOf(d)
	return s, ctx.Err()
}
