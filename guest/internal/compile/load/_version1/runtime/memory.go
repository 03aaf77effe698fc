//go:build orrery

// Package runtime is what compiled code calls for memory, maps, strings and panics.
//
// Only Orrery's compiler builds it. The compiler calls its functions by name, and
// leaves nil and bounds checks out of it. Programs may use only the names that
// Go's runtime also has; the other exported names serve package reflect.
package runtime

import "unsafe"

// An Address is a place in memory that the collector does not follow.
type Address = uint32

// At views the memory at a as a T.
func At[T any](a Address) *T { return (*T)(unsafe.Pointer(uintptr(a))) } //nolint:govet // Wasm memory does not move during a call

// AddressOf is the inverse of At.
func AddressOf[T any](p *T) Address { return Address(uintptr(unsafe.Pointer(p))) }

// Move copies n bytes. The ranges may overlap.
//
//orrery:intrinsic
func Move(to, from Address, n uint32)

// Clear zeroes n bytes.
//
//orrery:intrinsic
func Clear(a Address, n uint32)

//orrery:intrinsic
func growMemory(pages uint32) int32

//orrery:intrinsic
func global(index int) uint32

//orrery:intrinsic
func setGlobal(index int, value uint32)

// The Wasm globals, in the compiler's order.
const (
	stackPointer = iota
	stackMark    // the stack is zero below this
	unwindingTo  // the frame that has recovered, while control is on its way there
	offeredPanic // the panic that the next function to be entered may recover
)

//go:wasmimport orrery_v1 trap
func hostTrap(kind int32, text *byte, length int32)

const (
	trapPanic = iota
	trapDepth
	trapMemory
)

func trap(kind int32, text string) { hostTrap(kind, unsafe.StringData(text), int32(len(text))) }

// The compiler sets these. Memory is static data, then the stack, then the heap.
var (
	stackLimit Address
	heapStart  Address // and the top of the stack
	heapTop    Address // all memory from here on is zero
	heapEnd    Address // slack bytes short of the end of memory
)

const (
	pageSize = 1 << 16
	slack    = 8       // lets text be read a word at a time
	maxAlloc = 1 << 30 // keeps sums of addresses and sizes from wrapping
)

// Alloc returns size zeroed bytes, which have no header. size is at most maxAlloc.
func Alloc(size uint32) Address {
	a := (heapTop + 3) &^ 3
	heapTop = a + size
	if a+size > heapEnd {
		reserve(a + size)
	}
	return a
}

// AllocArray returns n zeroed elements.
func AllocArray(n int, size uint32) Address {
	if uint(n) >= 2*maxAlloc || uint(n)*uint(size) > maxAlloc {
		outOfMemory()
	}
	return Alloc(uint32(n) * size)
}

// reserve grows memory by no more than it takes to reach end, since the host's
// cost for each call follows the size of memory.
//
//go:noinline
func reserve(end Address) {
	pages := (end - heapEnd + pageSize - 1) / pageSize
	if end >= 2*maxAlloc || growMemory(pages) < 0 {
		outOfMemory()
	}
	heapEnd += pages * pageSize
}

func outOfMemory() { trap(trapMemory, "out of memory") }

// lowerMark is called by a function whose frame reaches below the stack's mark.
//
//go:noinline
func lowerMark() {
	sp := global(stackPointer)
	if int32(sp) < int32(stackLimit) {
		trap(trapDepth, "stack overflow")
	}
	setGlobal(stackMark, max(sp&^255, stackLimit))
}

func box32(v uint32) Address {
	a := Alloc(4)
	*At[uint32](a) = v
	return a
}

func box64(v uint64) Address {
	a := Alloc(8)
	*At[uint64](a) = v
	return a
}

func boxPair(first, second uint32) Address {
	a := Alloc(8)
	*At[uint32](a), *At[uint32](a + 4) = first, second
	return a
}

// GC does nothing: garbage is collected between calls.
func GC() {}

// KeepAlive does nothing, for the same reason.
func KeepAlive(any) {}
