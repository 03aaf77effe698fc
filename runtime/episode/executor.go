package episode

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orrery/orrery/internal/abi"
	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/schema"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
	"github.com/orrery/orrery/sandbox"
)

// An executor answers an episode's calls: a guest in the sandbox, or the written form.
// It is shared, and keeps what is an episode's own in that episode's state.
type executor interface {
	toolbox() *toolbox
	// run answers a call whose arguments fit, and reports whether the tool asks to end the episode.
	run(context.Context, *Episode, request) (ends bool, err error)
	// follow makes a policy's moves, having read everything public if reads is set.
	follow(ctx context.Context, ep *Episode, moves []mechanisms.Move, reads bool) error
	// driver returns the guest that turns moves into calls.
	driver() (*abi.Guest, error)
	// digest, save and restore are a state's part in a digest and a snapshot.
	digest(sandbox.State) []byte
	save(*opening, sandbox.State) ([]byte, error)
	restore(o *opening, image []byte) (sandbox.State, error)
}

// A request is a call on its way through the host.
type request struct {
	// tool is its place in the toolbox.
	tool int
	step *trace.Step
	// answer, if set, is what the user says, should this be a word to the user.
	answer *answer
}

// A toolbox is the tools of an executor.
type toolbox struct {
	tools []Tool
	// served has what the host knows of each besides.
	served []*abi.Tool
	// offered is how many of the tools an agent is shown.
	offered int
	// index finds a tool by the name that is shown, or by its author's.
	index    map[string]int
	spelling jsontext.Spelling
}

func (b *toolbox) add(t Tool, parameters *schema.Schema, offered bool) *toolbox {
	return b.serve(&abi.Tool{Name: t.Name, Kind: mechanisms.Kind(t.Kind), Description: t.Description, Parameters: t.Parameters, Enforced: parameters}, offered)
}

func (b *toolbox) serve(t *abi.Tool, offered bool) *toolbox {
	if b.index == nil {
		b.index = map[string]int{}
	}
	if _, taken := b.index[t.OwnName()]; !taken && t.OwnName() != trace.SayTool {
		b.index[t.OwnName()] = len(b.tools)
	}
	b.index[t.Name] = len(b.tools)
	b.tools, b.served = append(b.tools, Tool{t.Name, t.Description, schema.WithProperties(t.Parameters), string(t.Kind)}), append(b.served, t)
	if offered {
		b.offered = len(b.tools)
	}
	return b
}

func (b *toolbox) list() []Tool { return slices.Clone(b.tools[:b.offered]) }

// anything takes the arguments of a tool that does not exist, so that they can be recorded.
var anything = &abi.Tool{Enforced: new(schema.Schema)}

func (b *toolbox) lookup(tool string) (index int, _ *abi.Tool) {
	if i, ok := b.index[tool]; ok {
		return i, b.served[i]
	}
	return -1, anything
}

// settle checks arguments against a tool, and records them in a step.
func (b *toolbox) settle(t *abi.Tool, arguments []byte, step *trace.Step) (wrong error) {
	step.Arguments, wrong = t.Enforced.CoerceAs(b.spelling, t.ShownArguments(arguments))
	if b.spelling == jsontext.Sorted {
		return wrong
	}
	if canonical := jsontext.Canonical(step.Arguments); !bytes.Equal(canonical, step.Arguments) {
		step.Arguments, step.Spelling = canonical, string(step.Arguments)
	}
	return wrong
}

// spelt returns a step's arguments as the host settled them, however its trace has been saved since.
func spelt(s *trace.Step) []byte {
	if s.Spelling != "" {
		return []byte(s.Spelling)
	}
	return jsontext.Canonical(s.Arguments)
}

func noSuchTool(tool string, shown []Tool) string {
	var names []string
	for _, t := range shown {
		names = append(names, t.Name)
	}
	return fmt.Sprintf("there is no tool %s; the tools are %s", jsontext.AppendString(nil, tool), strings.Join(names, ", "))
}
