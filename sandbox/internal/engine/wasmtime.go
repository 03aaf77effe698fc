//go:build cgo && (linux || darwin) && (amd64 || arm64) && !android && !ios

package engine

/*
#include <pthread.h>

static size_t thread_stack_size(void) {
	pthread_attr_t attr;
	size_t size = 0;
	pthread_attr_init(&attr);
	pthread_attr_getstacksize(&attr, &size);
	pthread_attr_destroy(&attr);
	return size;
}
*/
import "C"

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/bytecodealliance/wasmtime-go/v39"

	"github.com/orrery/orrery/internal/files"
	"github.com/orrery/orrery/internal/wasm"
)

// Wasmtime is wasmtime, with its Cranelift compiler.
var Wasmtime = &Engine{NewCompiler: func() Compiler { return compileWasmtime }, MaxDepth: 1_900, Slice: 2_000_000, Expansion: 8}

var wasmtimeEngine = sync.OnceValue(func() *wasmtime.Engine {
	config := wasmtime.NewConfig()
	// Guests run on the calling thread's stack, commonly of 8 MiB. A unit of
	// depth takes at most about 2 KiB, so that is enough. On a smaller stack
	// a deep call must fail rather than crash the process.
	config.SetMaxWasmStack(min(8<<20, int(C.thread_stack_size())) / 4 * 3)
	config.SetNativeUnwindInfo(false)
	return wasmtime.NewEngineWithConfig(config)
})

type wasmtimeCode struct {
	module  *wasmtime.Module
	entries int
	globals []wasm.Type
}

func compileWasmtime(m Module) (Code, error) {
	kept := filepath.Join(m.Folder, "wasmtime-39", fmt.Sprintf("%x", sha256.Sum256(m.Wasm)))
	if m.Folder != "" {
		if module, err := wasmtime.NewModuleDeserializeFile(wasmtimeEngine(), kept); err == nil {
			return &wasmtimeCode{module, m.Entries, m.Globals}, nil
		}
	}
	module, err := wasmtime.NewModule(wasmtimeEngine(), m.Wasm)
	if err != nil {
		return nil, err
	}
	if m.Folder != "" {
		if code, err := module.Serialize(); err == nil && os.MkdirAll(filepath.Dir(kept), 0o700) == nil {
			_ = files.Write(kept, code, true) // if not, it is compiled again
		}
	}
	return &wasmtimeCode{module, m.Entries, m.Globals}, nil
}

func (c *wasmtimeCode) Close() { c.module.Close() }

func (c *wasmtimeCode) Instantiate(host Host) (Instance, error) {
	store := wasmtime.NewStore(wasmtimeEngine())
	params := slices.Repeat([]*wasmtime.ValType{wasmtime.NewValType(wasmtime.KindI64)}, RequestWords)
	words := make([]uint64, RequestWords)
	serve := wasmtime.NewFunc(store, wasmtime.NewFuncType(params, params[:2]),
		func(_ *wasmtime.Caller, request []wasmtime.Val) ([]wasmtime.Val, *wasmtime.Trap) {
			for i, v := range request {
				words[i] = uint64(v.I64())
			}
			host(words)
			return []wasmtime.Val{wasmtime.ValI64(int64(words[0])), wasmtime.ValI64(int64(words[1]))}, nil
		})
	instance, err := wasmtime.NewInstance(store, c.module, []wasmtime.AsExtern{serve})
	if err != nil {
		store.Close()
		return nil, err
	}
	in := &wasmtimeInstance{store: store, memory: instance.GetExport(store, MemoryName).Memory(), types: c.globals}
	for i := range c.entries {
		in.entries = append(in.entries, instance.GetFunc(store, EntryPrefix+strconv.Itoa(i)))
	}
	for i := range c.globals {
		in.globals = append(in.globals, instance.GetExport(store, GlobalPrefix+strconv.Itoa(i)).Global())
	}
	return in, nil
}

type wasmtimeInstance struct {
	store   *wasmtime.Store
	memory  *wasmtime.Memory
	entries []*wasmtime.Func
	globals []*wasmtime.Global
	types   []wasm.Type
}

var wasmtimeTraps = map[wasmtime.TrapCode]error{
	wasmtime.MemoryOutOfBounds:      ErrBounds,
	wasmtime.IntegerDivisionByZero:  ErrArithmetic,
	wasmtime.IntegerOverflow:        ErrArithmetic,
	wasmtime.BadConversionToInteger: ErrArithmetic,
	wasmtime.TableOutOfBounds:       ErrIndirect,
	wasmtime.IndirectCallToNull:     ErrIndirect,
	wasmtime.BadSignature:           ErrIndirect,
	wasmtime.UnreachableCodeReached: ErrUnreachable,
}

func (in *wasmtimeInstance) Call(entry int, words []uint64) (err error) {
	defer recoverInto(&err) // a panic of the Host, as wazero does
	args := make([]any, len(words))
	for i, w := range words {
		if args[i] = int64(w); i < len(words)-2 {
			args[i] = int32(w)
		}
	}
	result, err := in.entries[entry].Call(in.store, args...)
	if trap, ok := errors.AsType[*wasmtime.Trap](err); ok {
		if code := trap.Code(); code != nil && wasmtimeTraps[*code] != nil {
			trap.Close()
			return wasmtimeTraps[*code]
		}
	}
	if status, ok := result.(int32); ok {
		words[0] = uint64(uint32(status))
	}
	return err
}

func (in *wasmtimeInstance) Memory() []byte { return in.memory.UnsafeData(in.store) }

func (in *wasmtimeInstance) Resize(pages uint32) error {
	_, err := in.memory.Grow(in.store, uint64(pages)-in.memory.Size(in.store))
	return err
}

func (in *wasmtimeInstance) Global(index int) uint64 {
	v := in.globals[index].Get(in.store)
	switch in.types[index] {
	case wasm.I32:
		return uint64(v.I32())
	case wasm.I64:
		return uint64(v.I64())
	case wasm.F32:
		return uint64(math.Float32bits(v.F32()))
	}
	return math.Float64bits(v.F64())
}

func (in *wasmtimeInstance) SetGlobal(index int, bits uint64) {
	var v wasmtime.Val
	switch in.types[index] {
	case wasm.I32:
		v = wasmtime.ValI32(int32(bits))
	case wasm.I64:
		v = wasmtime.ValI64(int64(bits))
	case wasm.F32:
		v = wasmtime.ValF32(math.Float32frombits(uint32(bits)))
	default:
		v = wasmtime.ValF64(math.Float64frombits(bits))
	}
	if err := in.globals[index].Set(in.store, v); err != nil {
		panic(err) // the global is mutable and of this type
	}
}

func (in *wasmtimeInstance) Close() { in.store.Close() }
