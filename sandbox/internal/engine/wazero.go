package engine

import (
	"context"
	"errors"
	goruntime "runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/orrery/orrery/internal/wasm"
)

var (
	// Wazero is wazero's compiler or, where that does not run, its interpreter.
	Wazero = &Engine{NewCompiler: wazeroConfig(wazero.NewRuntimeConfig).newCompiler, Shrinks: true, MaxDepth: 10_000, Slice: 500_000, Expansion: 6}

	// Interpreter is wazero's interpreter, which stops at 2,000 frames.
	Interpreter = &Engine{NewCompiler: wazeroConfig(wazero.NewRuntimeConfigInterpreter).newCompiler, Shrinks: true, MaxDepth: 1_900, Slice: 10_000, Expansion: 64}
)

// compilesPerRuntime bounds the function types that a runtime gathers, as it
// never forgets one. A runtime that is set aside goes with its last module.
const compilesPerRuntime = 256

type wazeroConfig func() wazero.RuntimeConfig

func (config wazeroConfig) newCompiler() Compiler {
	var (
		mu sync.Mutex
		// current has a runtime for each folder of kept code, and one for none.
		current  map[string]wazero.Runtime
		compiles int
	)
	next := func(folder string) (_ wazero.Runtime, err error) {
		mu.Lock()
		defer mu.Unlock()
		if compiles%compilesPerRuntime == 0 {
			current = map[string]wazero.Runtime{}
		}
		compiles++
		if current[folder] == nil {
			current[folder], err = config.keptIn(folder)
		}
		return current[folder], err
	}
	return func(m Module) (_ Code, err error) {
		defer recoverInto(&err) // the compiler panics on code that it cannot handle
		ctx := context.Background()
		if m.Urgent {
			ctx = experimental.WithCompilationWorkers(ctx, goruntime.GOMAXPROCS(0))
		}
		runtime, err := next(m.Folder)
		if err != nil {
			return nil, err
		}
		compiled, err := runtime.CompileModule(ctx, m.Wasm)
		if err != nil {
			return nil, err
		}
		return &wazeroCode{runtime, compiled, m.Entries, len(m.Globals)}, nil
	}
}

// keptIn returns a runtime that keeps its code in a folder, unless that is "".
func (config wazeroConfig) keptIn(folder string) (wazero.Runtime, error) {
	if folder == "" {
		return newWazeroRuntime(config())
	}
	kept, err := wazero.NewCompilationCacheWithDir(folder)
	if err != nil {
		return nil, err
	}
	return newWazeroRuntime(config().WithCompilationCache(kept))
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
	backing := new(memory)
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return backing })
	module, err := c.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), c.compiled, anonymous)
	if err != nil {
		return nil, err
	}
	in := &wazeroInstance{ctx: ctx, module: module, memory: module.Memory(), backing: backing, entries: make([]api.Function, c.entries)}
	for i := range c.globals {
		in.globals = append(in.globals, module.ExportedGlobal(GlobalPrefix+strconv.Itoa(i)).(api.MutableGlobal))
	}
	return in, nil
}

func (c *wazeroCode) Close() { c.compiled.Close(context.Background()) }

// A memory is the bytes of an instance. Those past its length are zeros.
type memory struct {
	bytes   []byte
	surplus uint64 // to take from the size that wazero asks for
}

// Reallocate doubles the capacity when it must move. wazero's own adds a
// quarter, which copies a growing heap five times over.
func (m *memory) Reallocate(size uint64) []byte {
	const large, most = 4 << 20, 1<<30 + 1<<20
	if size -= m.surplus; size > uint64(cap(m.bytes)) || m.bytes == nil {
		room := 2 * uint64(cap(m.bytes))
		if size > large { // or its first growth would copy it all
			room = max(room, size+size/4)
		}
		m.bytes = append(make([]byte, 0, max(size, min(room, most))), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }

type wazeroInstance struct {
	ctx     context.Context // carries the Host, and is never cancelled
	module  api.Module
	memory  api.Memory
	backing *memory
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

// Resize shrinks by asking wazero to grow, and then allocating less than it
// asked for: wazero takes a memory's size from the slice that it is given.
func (in *wazeroInstance) Resize(pages uint32) error {
	have := in.memory.Size() / wasm.PageSize
	more := pages - have
	if pages < have {
		more, in.backing.surplus = 1, uint64(have+1-pages)*wasm.PageSize
	}
	_, ok := in.memory.Grow(more)
	if in.backing.surplus = 0; !ok || in.memory.Size() != pages*wasm.PageSize {
		return errors.New("wazero could not resize memory")
	}
	return nil
}

func (in *wazeroInstance) Global(index int) uint64          { return in.globals[index].Get() }
func (in *wazeroInstance) SetGlobal(index int, bits uint64) { in.globals[index].Set(bits) }
func (in *wazeroInstance) Close()                           { in.module.Close(in.ctx) }
