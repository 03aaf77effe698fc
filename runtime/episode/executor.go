package episode

import (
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
	tools   []Tool
	schemas []*schema.Schema
	// offered is how many of the tools an agent is shown.
	offered int
	index   map[string]int
}

func (b *toolbox) add(t Tool, parameters *schema.Schema, offered bool) *toolbox {
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.index[t.Name] = len(b.tools)
	b.tools, b.schemas = append(b.tools, t), append(b.schemas, parameters)
	if offered {
		b.offered = len(b.tools)
	}
	return b
}

func (b *toolbox) list() []Tool { return slices.Clone(b.tools[:b.offered]) }

// anything takes the arguments of a tool that does not exist, so that they can be recorded.
var anything = new(schema.Schema)

func (b *toolbox) lookup(tool string) (index int, parameters *schema.Schema) {
	if i, ok := b.index[tool]; ok {
		return i, b.schemas[i]
	}
	return -1, anything
}

func (b *toolbox) noSuchTool(tool string) string {
	var names []string
	for _, t := range b.list() {
		names = append(names, t.Name)
	}
	return fmt.Sprintf("there is no tool %s; the tools are %s", jsontext.AppendString(nil, tool), strings.Join(names, ", "))
}
