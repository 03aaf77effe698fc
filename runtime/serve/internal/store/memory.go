package store

import (
	"math"
	"sync/atomic"

	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/sandbox"
)

// The shares of a server's memory. What is left over is room for the garbage collector.
const (
	// heldShare is for open episodes, and for large requests and replies on their way.
	heldShare = 2
	// runningShare is for the instances in which calls are running.
	runningShare = 4
	codeShare    = 8
	idleShare    = 16
	// endedShare is for the traces of ended episodes, and as much again for their outcomes.
	endedShare = 32
)

const (
	// smallHold is what a request or a batch's replies may take however full the server is,
	// so that episodes can always be ended.
	smallHold = 1 << 20
	// largestHold bounds one batch's replies.
	largestHold = 192 << 20
	// textCopies is how many times over a request's or a reply's text is in memory.
	textCopies = 3
	unlimited  = math.MaxInt64
	// crowded is what a few thousand episodes hold.
	crowded = 64 << 20
)

// A ledger counts the bytes that are held, against a limit.
type ledger struct {
	most int64
	held atomic.Int64
}

// take adds bytes unless that would pass a limit. It never refuses to take none, or to give some back.
func (l *ledger) take(bytes, limit int64) bool {
	if l.held.Add(bytes) <= limit || bytes <= 0 {
		return true
	}
	l.held.Add(-bytes)
	return false
}

// forStarts keeps a quarter of the room for the episodes that are open to grow in.
func (l *ledger) forStarts() int64 { return l.most / 4 * 3 }

func (s *Store) full() error {
	s.metrics.refused.Inc()
	return s.outOfMemory()
}

func (s *Store) outOfMemory() error {
	return Failf(Capacity, "the server is at its limit of %d MiB of memory, and did nothing; try again once some episodes have ended", s.Memory>>20)
}

// charge makes the ledger count a new size for the episode, unless that would pass a limit.
func (e *Episode) charge(size, limit int64) bool {
	if !e.store.ledger.take(size-e.held, limit) {
		return false
	}
	e.held = size
	return true
}

// shedIfCrowded trades time for room once open episodes hold much: the play keeps no results, and
// its calls are made again for its trace. That pays for a family, whose state is small and whose calls are quick.
func (s *Store) shedIfCrowded(play *episode.Episode) {
	if play.Task() != nil && s.ledger.held.Load() > min(crowded, s.ledger.most/4) {
		play.Shed()
	}
}

// runtimeFor returns a sandbox whose caches and running calls keep to their shares.
func runtimeFor(memory int64) *sandbox.Runtime {
	return sandbox.NewRuntime(sandbox.RuntimeConfig{
		Code: min(memory/codeShare, 512<<20), Idle: memory / idleShare, Running: memory / runningShare,
	})
}

// A Hold counts the text of one request, or of one batch's replies. It is safe for concurrent use.
type Hold struct {
	store *Store
	bytes atomic.Int64
}

// Hold returns an empty hold, which must be released.
func (s *Store) Hold() *Hold { return &Hold{store: s} }

// Add counts text that has arrived.
func (h *Hold) Add(length int) {
	h.bytes.Add(textCopies * int64(length))
	h.store.ledger.held.Add(textCopies * int64(length))
}

// Room returns a failure if no more text should be added.
func (h *Hold) Room() error {
	if l := &h.store.ledger; h.bytes.Load() > smallHold && l.held.Load() > l.most {
		return h.store.full()
	}
	return nil
}

// BatchRoom is Room for the replies of a batch, which also have a limit of their own.
func (h *Hold) BatchRoom() error {
	if limit := max(min(largestHold, h.store.ledger.most/4), smallHold); h.bytes.Load() > limit {
		return Failf(Capacity, "the replies of one batch may take %d KiB, so this call was not made; send it again", limit/textCopies>>10)
	}
	return h.Room()
}

// Release gives back all that was counted.
func (h *Hold) Release() { h.store.ledger.held.Add(-h.bytes.Swap(0)) }
