package sandbox

import (
	"cmp"
	"context"

	"golang.org/x/sync/semaphore"
)

// A Runtime owns the compiled code and the instances of the modules that it
// loads, and shares none with another. States pass freely between runtimes.
// It is safe for concurrent use. A nil *Runtime is the process's default.
type Runtime struct {
	cache      cache
	running    *semaphore.Weighted // nil if there is no bound
	maxRunning int64
}

// RuntimeConfig bounds a [Runtime], in bytes. A field of zero or less means the default.
type RuntimeConfig struct {
	Code int64 // compiled code; 512 MiB

	// Idle bounds the instances that are kept between calls; 128 MiB. Those of
	// one module, the last whose large states took half of it, do not count.
	Idle int64

	// Running bounds what calls in progress may take together; by default
	// nothing does. A call counts as twice its memory limit, or as the whole
	// bound if that is less, and waits its turn. So under a bound, a
	// Request.Move must not wait for another call in the same Runtime.
	Running int64
}

var defaultRuntime = NewRuntime(RuntimeConfig{})

// NewRuntime returns a Runtime with empty caches. It needs no closing.
func NewRuntime(c RuntimeConfig) *Runtime {
	r := &Runtime{cache: cache{maxCode: cmp.Or(max(c.Code, 0), 512<<20), maxMachines: cmp.Or(max(c.Idle, 0), 128<<20)}}
	if c.Running > 0 {
		r.running, r.maxRunning = semaphore.NewWeighted(c.Running), c.Running
	}
	return r
}

// Load is [Runtime.Load] in the process's default Runtime.
func Load(wasm []byte, engine Engine, limits Limits) (*Module, error) {
	return defaultRuntime.Load(wasm, engine, limits)
}

// Load validates, meters and compiles a module. If the module is at fault,
// the error is a [*Refusal]. The caller must not change the bytes afterwards.
func (r *Runtime) Load(wasm []byte, engine Engine, limits Limits) (*Module, error) {
	e, err := engine.find()
	if err != nil {
		return nil, err
	}
	if limits, err = limits.resolve(e); err != nil {
		return nil, err
	}
	if int64(len(wasm)) > limits.Module {
		return nil, refuse("a module of %d bytes exceeds the limit of %d", len(wasm), limits.Module)
	}
	m := &Module{runtime: cmp.Or(r, defaultRuntime), wasm: wasm, engine: e, limits: limits}
	p, err := m.runtime.cache.load(m, false)
	if err != nil {
		return nil, err
	}
	m.shape = p.shape
	m.pool.Store(p)
	return m, nil
}

// wait takes a call's share of the bound on running calls, and returns it for
// the caller to release. A call holds its memory, and a copy of what it changed.
func (r *Runtime) wait(ctx context.Context, limits Limits) (share int64, err error) {
	share = min(2*limits.Memory, r.maxRunning)
	return share, r.running.Acquire(ctx, share)
}
