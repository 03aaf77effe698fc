package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

var (
	// Wazero is wazero's compiler or, where that does not run, its interpreter.
	Wazero = &Engine{NewCompiler: wazeroConfig(wazero.NewRuntimeConfig).newCompiler, MaxDepth: 10_000, Slice: 500_000, Expansion: 6}

	// Interpreter is wazero's interpreter, which stops at 2,000 frames.
	Interpreter = &Engine{NewCompiler: wazeroConfig(wazero.NewRuntimeConfigInterpreter).newCompiler, MaxDepth: 1_900, Slice: 10_000, Expansion: 64}
)

// compilesPerRuntime bounds the function types that a runtime gathers, as it
// never forgets one. A runtime that is set aside goes with its last module.
const compilesPerRuntime = 256

type wazeroConfig func() wazero.RuntimeConfig

func (config wazeroConfig) newCompiler() Compiler {
	var (
		mu       sync.Mutex
		current  wazero.Runtime
		compiles int
	)
	next := func() (_ wazero.Runtime, err error) {
		mu.Lock()
		defer mu.Unlock()
		if compiles%compilesPerRuntime == 0 {
			if current, err = newWazeroRuntime(config()); err != nil {
				return nil, err
			}
		}
		compiles++
		return current, nil
	}
	return func(m Module) (_ Code, err error) {
		defer recoverInto(&err) // the compiler panics on code that it cannot handle
		runtime, err := next()
		if err != nil {
			return nil, err
		}
		compiled, err := runtime.CompileModule(context.Background(), m.Wasm)
		if err != nil {
			return nil, err
		}
		return &wazeroCode{runtime, compiled, m.Entries, len(m.Globals)}, nil
	}
}

func newWazeroRuntime(config wazero.RuntimeConfig) (wazero.Runtime, error) {
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, config.WithDebugInfoEnabled(false))
	serve := api.GoFunc(func(ctx context.Context, words []uint64) { ctx.Value(hostKey{}).(Host)(words) })
	params := slices.Repeat([]api.ValueType{api.ValueTypeI64}, RequestWords)
	_, err := runtime.NewHostModuleBuilder(HostName).
		NewFunctionBuilder().WithGoFunction(serve, params, params[:2]).Export(HostName).
		Instantiate(ctx)
	return runtime, err
}

type hostKey struct{}

type wazeroCode struct {
	runtime          wazero.Runtime
	compiled         wazero.CompiledModule
	entries, globals int
}

var anonymous = wazero.NewModuleConfig().WithName("").WithStartFunctions()

func (c *wazeroCode) Instantiate(host Host) (Instance, error) {
	ctx := context.WithValue(context.Background(), hostKey{}, host)
	module, err := c.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), c.compiled, anonymous)
	if err != nil {
		return nil, err
	}
	in := &wazeroInstance{ctx: ctx, module: module, memory: module.Memory(), entries: make([]api.Function, c.entries)}
	for i := range c.globals {
		in.globals = append(in.globals, module.ExportedGlobal(GlobalPrefix+strconv.Itoa(i)).(api.MutableGlobal))
	}
	return in, nil
}

func (c *wazeroCode) Close() { c.compiled.Close(context.Background()) }

var allocator = experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return new(memory) })

// A memory doubles its capacity when it must move. wazero's own adds a
// quarter, which copies a growing heap five times over.
type memory []byte

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(cap(*m)) || *m == nil {
		*m = append(make([]byte, 0, max(size, 2*uint64(cap(*m)))), *m...)
	}
	*m = (*m)[:size]
	return *m
}

func (m *memory) Free() { *m = nil }

type wazeroInstance struct {
	ctx     context.Context // carries the Host, and is never cancelled
	module  api.Module
	memory  api.Memory
	entries []api.Function // looked up on first use, as each has a stack of its own
	globals []api.MutableGlobal
}

// wazeroTraps is keyed by text because wazero does not export its errors.
var wazeroTraps = map[string]error{
	"out of bounds memory access":   ErrBounds,
	"integer divide by zero":        ErrArithmetic,
	"integer overflow":              ErrArithmetic,
	"invalid conversion to integer": ErrArithmetic,
	"invalid table access":          ErrIndirect,
	"indirect call type mismatch":   ErrIndirect,
	"unreachable":                   ErrUnreachable,
}

func (in *wazeroInstance) Call(entry int, words []uint64) error {
	if in.entries[entry] == nil {
		in.entries[entry] = in.module.ExportedFunction(EntryPrefix + strconv.Itoa(entry))
	}
	err := in.entries[entry].CallWithStack(in.ctx, words)
	if cause := errors.Unwrap(err); cause != nil {
		in.entries[entry] = nil // a runaway recursion leaves it a stack of megabytes
		if trap, ok := wazeroTraps[cause.Error()]; ok {
			return trap
		}
	}
	return err
}

func (in *wazeroInstance) Memory() []byte {
	view, _ := in.memory.Read(0, in.memory.Size())
	return view
}

func (in *wazeroInstance) Grow(pages uint32) error {
	if _, ok := in.memory.Grow(pages); !ok {
		return errors.New("wazero could not grow memory")
	}
	return nil
}

func (in *wazeroInstance) Global(index int) uint64          { return in.globals[index].Get() }
func (in *wazeroInstance) SetGlobal(index int, bits uint64) { in.globals[index].Set(bits) }
func (in *wazeroInstance) Close()                           { in.module.Close(in.ctx) }
