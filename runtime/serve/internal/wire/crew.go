package wire

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"time"
)

// shift is how often a crew lets its idle goroutines go.
const shift = time.Second

// A Crew runs jobs on goroutines that it keeps. A call needs a deep stack. If each socket had one,
// it would be out of the processor's cache, and the collector would shrink it between calls.
type Crew struct {
	Log *slog.Logger

	mu sync.Mutex
	// idle has the last to finish at its end.
	idle       []chan func()
	dismissing bool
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
		job()
		c.rest(jobs)
	}
}

func (c *Crew) rest(jobs chan func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle = append(c.idle, jobs); !c.dismissing {
		c.dismissing = true
		time.AfterFunc(shift, c.dismiss)
	}
}

func (c *Crew) dismiss() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, jobs := range c.idle {
		close(jobs)
	}
	c.idle, c.dismissing = nil, false
}

// panicked logs what was recovered, if anything. As in an [http.Server], a panic ends only its own request.
func (c *Crew) panicked(cause any) bool {
	if cause != nil {
		c.Log.Error("a request panicked", "error", cause, "stack", string(debug.Stack()))
	}
	return cause != nil
}
