package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/engine"
)

// A Module is a validated guest or program. It is safe for concurrent use,
// and needs no closing: its compiled code and instances live in the bounded
// caches of its [Runtime], and are made again when needed.
type Module struct {
	runtime *Runtime
	wasm    []byte
	engine  *engine.Engine
	limits  Limits
	shape   *shape
	files   func(string) ([]byte, bool)
	pool    atomic.Pointer[pool]
	grown   atomic.Pointer[pool] // for large states, if the module starts small; compiled on first use
}

// WithFiles returns the module with read-only files for its file import, sharing its code,
// its instances and its states. The function must be safe for concurrent use, and always
// give the same answer, since results depend on it.
func (m *Module) WithFiles(files func(path string) (content []byte, found bool)) *Module {
	with := &Module{runtime: m.runtime, wasm: m.wasm, engine: m.engine, limits: m.limits, shape: m.shape, files: files}
	with.pool.Store(m.pool.Load())
	return with
}

// On returns the module, with its limits and files, for another engine.
func (m *Module) On(engine Engine) (*Module, error) {
	other, err := m.runtime.Load(m.wasm, engine, m.limits)
	if err == nil {
		other.files = m.files
	}
	return other, err
}

// A Request is one call of a guest's orrery_call.
type Request struct {
	Op, Tool uint32
	Input    []byte

	// Move answers the guest's move import. If it is nil, that import traps.
	// If it fails, the call stops and returns the error.
	Move func(request []byte) (reply []byte, err error)

	// Discard says that the next state is not wanted, which saves copying it.
	Discard bool

	Budget Budget
}

// A Result is the outcome of running a guest, whether it finished or trapped.
type Result struct {
	Status uint32 // what orrery_call returned, or the program's exit code
	Output []byte // what a call that finished wrote
	Fuel   int64
	Trap   Trap
	Detail string // more about the trap; it may be the guest's own text
	Ended  bool   // the guest called the end import, and then finished

	// State is the next state or, after a trap or with Request.Discard, the
	// one that was passed in.
	State State

	// Digest covers a program's output, exit code, fuel, trap and final
	// state. Only Run sets it.
	Digest [32]byte
}

// maxPages returns the memory limit in pages.
func (l Limits) maxPages() uint32 { return uint32(l.Memory / wasm.PageSize) }

// Init returns the module's first state, after its _initialize if it has one.
// A trap is a Result. The error is the context's, or a failure of the host.
func (m *Module) Init(ctx context.Context) (Result, error) {
	return m.run(ctx, entryInitialize, State{}, &Request{}, nil)
}

// Call runs the guest's orrery_call on a state of this module. A trap is a
// Result. The error is the context's, req.Move's, or a failure of the host.
func (m *Module) Call(ctx context.Context, s State, req Request) (Result, error) {
	if !m.owns(s) {
		return Result{}, errors.New("the state is not one of this module's")
	}
	return m.run(ctx, entryCall, s, &req, nil)
}

func (m *Module) owns(s State) bool {
	return s.saved != nil && (s.saved.shape == m.shape || s.saved.shape.hash == m.shape.hash)
}

// Run runs a program's _start from the beginning. Either writer may be nil.
// A trap is a Result. The error is the context's, a writer's, or a failure of the host.
func (m *Module) Run(ctx context.Context, stdout, stderr io.Writer) (Result, error) {
	out, errs := sha256.New(), sha256.New()
	streams := &streams{out, errs}
	for i, w := range []io.Writer{stdout, stderr} {
		if w != nil {
			streams[i] = io.MultiWriter(streams[i], w)
		}
	}
	r, err := m.run(ctx, entryStart, State{}, &Request{}, streams)
	if err != nil {
		return Result{}, err
	}
	r.Digest = sha256.Sum256(fmt.Appendf(nil, "%x %x %d %d %q %x",
		out.Sum(nil), errs.Sum(nil), r.Status, r.Fuel, r.Trap, r.State.Digest()))
	return r, nil
}

// run calls an entry on a pooled machine. The zero State stands for the
// module as it is before any of its code has run.
func (m *Module) run(ctx context.Context, e entry, s State, req *Request, out *streams) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if e != entryInitialize && m.shape.entries[e] < 0 {
		return Result{}, refuse("the module does not export %s", entryTypes[e].name)
	}
	limits, err := m.limits.with(req.Budget, m.engine)
	if err != nil {
		return Result{}, err
	}
	if err := limits.admit(m.shape.pagesOf(s.saved)); err != nil {
		return Result{}, err
	}
	if running := m.runtime.running; running != nil {
		share, err := m.runtime.wait(ctx, limits)
		if err != nil {
			return Result{}, err
		}
		defer running.Release(share)
	}
	vm, err := m.acquire(s.saved)
	if err != nil {
		return Result{}, fmt.Errorf("starting an instance: %w", err)
	}
	vm.call = call{ctx: ctx, limits: limits, input: req.Input, move: req.Move, files: m.files, streams: out}
	defer func() { // the host may panic
		keep := vm.sound && !vm.bloated(s.saved)
		vm.forget()
		vm.pool.release(vm, keep)
	}()
	return vm.run(e, s, req)
}

// acquire returns a machine for a state, compiling the module if the cache
// lacks the code for a state of that size.
func (m *Module) acquire(s *saved) (*machine, error) {
	slot, grown := &m.pool, m.shape.pages.Min <= smallPages && m.shape.pagesOf(s) > smallPages
	if grown {
		slot = &m.grown
	}
	for {
		if p := slot.Load(); p != nil {
			if vm, err := p.acquire(s); vm != nil || err != nil {
				return vm, err
			}
		}
		p, err := m.runtime.cache.load(m, grown)
		if err != nil {
			return nil, err
		}
		if p.shape.hash != m.shape.hash {
			return nil, errors.New("the module's bytes were changed after Load")
		}
		slot.Store(p)
	}
}
