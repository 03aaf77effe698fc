package episode

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/orrery/orrery/internal/jsondiff"
	"github.com/orrery/orrery/sandbox"
)

// A base is a starting state that tasks lie on. It is loaded once, and traces and
// snapshots hold only what differs from it.
type base struct {
	text   []byte
	digest func() string
	// loaded is the guest's state once it has read the text.
	loaded lazy[sandbox.State]
	// reported is the state as the guest itself writes it.
	reported lazy[[]byte]
}

func newBase(text []byte) *base {
	return &base{text: text, digest: sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256(text)) })}
}

// begin starts the guest on the base with a merge patch, which may be nil.
func (b *base) begin(ctx context.Context, e *Environment, o *opening, patch []byte) error {
	if patch == nil {
		patch = []byte("{}")
	}
	o.base = b.digest()
	if !e.guest.Layered {
		// Such a guest reads the whole state for each task, so each is a base of its own.
		whole := b.text
		if len(patch) > len("{}") {
			whole = jsondiff.Merge(whole, patch)
		}
		instruction, answer, err := e.guest.Start(ctx, whole, e.loadBudget())
		if err == nil {
			answer.State = answer.State.AsBase()
			o.under = answer.State
			o.started(instruction, answer)
		}
		return err
	}
	loaded, err := b.loaded.get(func() (sandbox.State, error) {
		s, err := e.guest.LoadBase(ctx, b.text, e.loadBudget())
		if err != nil {
			return s, err
		}
		return s.AsBase(), nil
	})
	if err != nil {
		return err
	}
	instruction, answer, err := e.guest.Begin(ctx, loaded, o.taskID, patch, e.startBudget())
	o.under = loaded
	o.started(instruction, answer)
	return err
}

// changes returns the patch from the base to a state that the guest has reported. The base
// is taken as the guest writes it, so that a field which it always adds or drops is no change.
func (b *base) changes(ctx context.Context, e *Environment, final []byte) ([]byte, error) {
	first, err := b.reported.get(func() (text []byte, err error) {
		var bare opening
		if err = b.begin(ctx, e, &bare, nil); err == nil {
			text, err = e.guest.State(ctx, bare.state, e.reportBudget())
		}
		if IsFault(err) {
			return b.text, nil // it starts only once a task has patched it
		}
		return text, err
	})
	if err != nil {
		return nil, err
	}
	return jsondiff.Patch(first, final), nil
}
