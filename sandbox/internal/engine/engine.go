// Package engine puts the WebAssembly engines behind one interface. They run
// only metered modules, which have a single import and numbered exports.
package engine

import (
	"errors"
	"fmt"

	"github.com/orrery/orrery/internal/wasm"
)

// The names in a metered module.
const (
	HostName     = "host" // of the import, and of its module
	MemoryName   = "memory"
	EntryPrefix  = "f"
	GlobalPrefix = "g"
)

// RequestWords is the number of i64 parameters of the import. It has two results.
const RequestWords = 8

// A Module is a metered module.
type Module struct {
	Wasm    []byte
	Entries int
	Globals []wasm.Type

	// Urgent asks for every core, since the process has nothing else to do until this is compiled.
	Urgent bool

	// Folder, if set, may keep compiled code between runs. An engine makes a folder of its own in it.
	Folder string
}

// A Host serves the import. It reads the request from words, and writes the
// reply over the first two.
type Host func(words []uint64)

// An Engine compiles modules. It is safe for concurrent use.
type Engine struct {
	NewCompiler func() Compiler

	// Shrinks says that an instance's memory can be made smaller.
	Shrinks bool

	// MaxDepth is the greatest depth limit that the engine's stack holds.
	MaxDepth int64

	// Slice is the fuel that the engine burns in up to about a millisecond.
	Slice int64

	// Expansion is about how many bytes compiled code holds for each byte of Wasm.
	Expansion int
}

// A Compiler shares no code with another. It is safe for concurrent use.
type Compiler func(Module) (Code, error)

// Code is a compiled module. Close it after its instances.
type Code interface {
	Instantiate(Host) (Instance, error)
	Close()
}

// An Instance serves one goroutine at a time.
type Instance interface {
	// Call runs an entry, whose parameters are i32s and then two i64s. Its
	// result, if any, replaces words[0]. A trap is one of the errors below.
	Call(entry int, words []uint64) error

	// Memory returns a view that is valid until Resize or Close.
	Memory() []byte

	// Resize gives memory that many pages. It may be asked for fewer than it
	// has only between calls, if the engine Shrinks, and if the rest are zeros.
	Resize(pages uint32) error

	// Global returns the bits of a global. Those above its width are undefined.
	Global(index int) uint64
	SetGlobal(index int, bits uint64)

	Close()
}

// The traps that instructions raise. Engines draw finer lines, but not the same ones.
var (
	ErrBounds      = errors.New("memory access out of bounds")
	ErrArithmetic  = errors.New("integer division by zero, or a result that does not fit")
	ErrIndirect    = errors.New("indirect call to a missing function, or to one of another type")
	ErrUnreachable = errors.New("unreachable code was reached")
)

// recoverInto, when deferred, turns a panic into an error.
func recoverInto(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}
