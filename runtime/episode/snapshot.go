package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/mechanisms"
	"github.com/orrery/orrery/runtime/trace"
)

// SnapshotFormat is the newest version of the snapshot format. A snapshot has the lowest that it needs.
const SnapshotFormat = 2

// A snapshot holds the referee as its task and moves, so no stored utility is believed.
// Size cannot be derived from the steps, since writing them drops a result's white space.
type snapshot struct {
	Format int `json:"snapshot"`
	// Trace is that of the steps so far, and Moves those that the referee has accepted.
	Trace json.RawMessage   `json:"trace"`
	Moves []mechanisms.Move `json:"moves"`
	Size  int               `json:"size"`
	// Chain is the digest's latest link, and Image the guest's state, less what its base holds.
	Chain []byte `json:"chain"`
	Image []byte `json:"image"`
}

// Snapshot returns the episode as bytes that [Environment.Restore] takes in any
// process and on any engine. They hold the hidden values, so keep them from agents.
func (ep *Episode) Snapshot() ([]byte, error) {
	if ep.broken != nil {
		return nil, ep.broken
	}
	ep = ep.Fork() // so that a shed episode stays small
	if err := ep.Recall(context.Background()); err != nil {
		return nil, err
	}
	// What format 2 adds is what that of the trace adds, and an image that lies on a base.
	t := ep.record()
	s := snapshot{Format: t.Format, Moves: ep.scorer.moves(), Size: ep.size, Chain: ep.chain[:]}
	var err error
	if s.Trace, err = jsontext.Line(t); err != nil {
		return nil, err
	}
	if s.Image, err = ep.opening.executor.save(ep.opening, ep.state); err != nil {
		return nil, err
	}
	return jsontext.Line(s)
}

// Restore goes on from a snapshot of this bundle, taken under the same limits.
func (e *Environment) Restore(ctx context.Context, data []byte) (*Episode, error) {
	var s snapshot
	err := json.Unmarshal(data, &s)
	switch {
	case s.Format > SnapshotFormat:
		return nil, fmt.Errorf("the snapshot has format %d, and this program knows up to %d; use a newer Orrery", s.Format, SnapshotFormat)
	case err != nil:
		return nil, fmt.Errorf("the snapshot is cut short or damaged: %w", err)
	case s.Format < 1 || len(s.Chain) != len(link{}):
		return nil, errors.New("not a snapshot")
	}
	ep, err := e.restore(ctx, &s)
	if err != nil {
		return nil, fmt.Errorf("the snapshot: %w", err)
	}
	return ep, nil
}

func (e *Environment) restore(ctx context.Context, s *snapshot) (*Episode, error) {
	t, err := trace.Decode(s.Trace)
	if err != nil {
		return nil, err
	}
	ep, err := e.restart(ctx, t)
	if err != nil {
		return nil, err
	}
	if err := ep.scorer.follow(s.Moves); err != nil {
		return nil, err
	}
	if ep.state, err = ep.opening.executor.restore(ep.opening, s.Image); err != nil {
		return nil, err
	}
	for _, step := range t.Steps {
		if ep.append(&recorded{step: step}); step.User != nil {
			ep.turns++
		}
	}
	ep.cause = t.Cause
	ep.size, ep.faults, ep.end, ep.chain = s.Size, t.Faults, t.End, link(s.Chain)
	return ep, nil
}
