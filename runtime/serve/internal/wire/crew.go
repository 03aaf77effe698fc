package wire

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
)

// mostIdle is how many goroutines a crew keeps when it has no work.
const mostIdle = 1024

// A Crew runs jobs on goroutines that it keeps. A call needs a deep stack. If each socket had one,
// it would be out of the processor's cache, and the collector would shrink it between calls.
type Crew struct {
	log *slog.Logger

	mu sync.Mutex
	// idle has the last to finish at its end.
	idle    []chan func()
	stopped bool
}

// NewCrew returns a crew that keeps no goroutine once ctx has ended.
func NewCrew(ctx context.Context, log *slog.Logger) *Crew {
	c := &Crew{log: log}
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, jobs := range c.idle {
			close(jobs)
		}
		c.idle, c.stopped = nil, true
	})
	return c
}

// begin starts a job at once, however many are running.
func (c *Crew) begin(job func()) {
	c.mu.Lock()
	last := len(c.idle) - 1
	if last < 0 {
		c.mu.Unlock()
		go c.work(job)
		return
	}
	jobs := c.idle[last]
	c.idle = c.idle[:last]
	c.mu.Unlock()
	jobs <- job
}

func (c *Crew) work(job func()) {
	defer func() { c.panicked(recover()) }()
	for jobs := make(chan func(), 1); job != nil; job = <-jobs {
		if job(); !c.rest(jobs) {
			return
		}
	}
}

func (c *Crew) rest(jobs chan func()) (kept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept = !c.stopped && len(c.idle) < mostIdle; kept {
		c.idle = append(c.idle, jobs)
	}
	return kept
}

// panicked logs what was recovered, if anything. As in an [http.Server], a panic ends only its own request.
func (c *Crew) panicked(cause any) bool {
	if cause != nil {
		c.log.Error("a request panicked", "error", cause, "stack", string(debug.Stack()))
	}
	return cause != nil
}
