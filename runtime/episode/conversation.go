package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/internal/setting"
	"github.com/orrery/orrery/internal/taskset"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// A User plays the other party of a conversation from a task's brief. Package agent has
// one that is a model. It may be asked for several episodes at once.
type User interface {
	// Name is recorded in traces.
	Name() string
	// Answer is given all that the two have said, which ends with the agent's words: the
	// agent's at even places, and the user's at odd ones.
	Answer(ctx context.Context, brief string, said []string) (Answer, error)
}

// An Answer is what a user says.
type Answer struct {
	Text string
	// Ends is set if the user ends the episode with it.
	Ends bool
}

// An answer knows who gave it.
type answer struct {
	Answer
	by string
}

const (
	byScript = "script"
	byModel  = "model"
	byCaller = "caller"
)

// ErrNoUser means that the agent spoke, and no one was there to play the task's brief.
// The episode is as it was.
var ErrNoUser = setting.Error("the task's user is a brief, so it needs a user model, or an answer from the caller", "user-model")

var (
	sayTool = Tool{
		Name:        trace.SayTool,
		Kind:        string(mechanisms.Decision),
		Description: "Send a message to the user, and get the reply. The user may end the conversation, which ends the episode.",
		Parameters:  []byte(`{"type":"object","properties":{"message":{"type":"string","description":"What to say."}},"required":["message"],"additionalProperties":false}`),
	}
	saySchema, _ = schema.Parse(sayTool.Parameters)
)

// talking is the executor of listed tasks: the guest's tools, and then the host's own, which speaks to the user.
type talking struct{ *sandboxed }

func newTalking(g *abi.Guest, offered bool) (executor, error) {
	x := newSandboxed(g)
	if _, taken := x.tools.index[sayTool.Name]; taken {
		return nil, &abi.Fault{During: "describing its tools", Cause: "the name " + sayTool.Name + " is that of the host's tool, which speaks to the user"}
	}
	x.tools.add(sayTool, saySchema, offered)
	return talking{x}, nil
}

func (x talking) run(ctx context.Context, ep *Episode, r request) (ends bool, err error) {
	if r.tool < len(x.guest.Tools) {
		return x.sandboxed.run(ctx, ep, r)
	}
	a := r.answer
	if a == nil {
		if a, err = ep.ask(ctx, r.step.Said()); err != nil {
			return false, err
		}
	}
	r.step.Result, r.step.User = jsontext.AppendString(nil, a.Text), &trace.UserTurn{By: a.by, Ends: a.Ends}
	ep.turns++
	return a.Ends, nil
}

// errUnanswered spoils an episode's play, but not its record: the words were never a step.
var errUnanswered = errors.New("the user's model failed")

// ask gets the user's answer. A user whose script has run out, or who has none, leaves.
func (ep *Episode) ask(ctx context.Context, words string) (*answer, error) {
	switch u := cmp.Or(ep.opening.user, new(taskset.User)); {
	case ep.turns < len(u.Script):
		return &answer{Answer{Text: u.Script[ep.turns]}, byScript}, nil
	case u.Brief == "":
		return &answer{Answer{Ends: true}, byScript}, nil
	case ep.user == nil:
		return nil, ErrNoUser
	}
	var said []string
	for _, s := range ep.kept() {
		if s.User != nil {
			said = append(said, s.Said(), s.Text())
		}
	}
	a, err := ep.user.Answer(ctx, ep.opening.user.Brief, append(said, words))
	if err != nil {
		// Play that went on from here would be scored for what the agent never heard.
		ep.broken = fmt.Errorf("%w: %w", errUnanswered, err)
		return nil, ep.broken
	}
	a.Text = strings.ToValidUTF8(a.Text[:min(len(a.Text), int(ep.env.limits.Output))], "")
	return &answer{a, byModel}, nil
}

// SetUser names who answers the agent where the task's user is a brief. Forks have the
// same one, and a restored episode has none.
func (ep *Episode) SetUser(u User) { ep.user = u }

// Listens reports whether the agent may speak, as it may in any listed task.
func (ep *Episode) Listens() bool {
	_, ok := ep.opening.executor.(talking)
	return ok
}

// Say is [Episode.Call] for words to the user. If the caller gives an answer, that is what
// the user says; otherwise it comes from the task's script, or from the [User].
func (ep *Episode) Say(ctx context.Context, words string, given *Answer) (trace.Step, error) {
	var a *answer
	switch {
	case !ep.Listens():
		return trace.Step{}, refuseSetup("there is no user to speak to: only the tasks of a task set have one")
	case given != nil && int64(len(given.Text)) > ep.env.limits.Output:
		return trace.Step{}, refuseSetup("the user's answer is longer than the limit of %d bytes", ep.env.limits.Output)
	case given != nil:
		a = &answer{*given, byCaller}
	}
	arguments := append(jsontext.AppendString([]byte(`{"message":`), words), '}')
	return ep.call(ctx, sayTool.Name, arguments, ep.oversize(arguments), a)
}

// recordedAnswer returns the answer in a step for its replay, unless the script must give it again.
func recordedAnswer(s *trace.Step) *answer {
	if s.User == nil || s.User.By == byScript {
		return nil
	}
	return &answer{Answer{s.Text(), s.User.Ends}, s.User.By}
}
