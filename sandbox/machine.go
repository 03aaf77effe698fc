package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/image"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// A machine is an instance of a module, on which any of its states can run.
type machine struct {
	pool *pool
	idle atomic.Uint32 // its pool's class for it while it is free, and otherwise zero
	size int64         // the bytes that the cache has counted for it

	program  *program
	instance engine.Instance
	cards    []byte      // the map, if tracking has one; all zeros between calls
	memory   []byte      // the guest's
	peak     uint32      // the most pages that memory has had
	bottom   *saved      // of the state that it last held
	holds    image.Image // what memory equals between calls, extended with zeros
	words    [5]uint64   // an entry's parameters
	buffer   []byte      // the output so far
	dirty    image.Dirty // room for takeMarks

	call
}

// streams are a program's standard output and error.
type streams [2]io.Writer

// A call is what a machine knows of the call in progress.
type call struct {
	ctx     context.Context
	limits  Limits
	input   []byte
	move    func([]byte) ([]byte, error)
	files   func(string) ([]byte, bool)
	streams *streams // nil unless a program is running

	// The guest has reserve plus its own counter left. During a service the
	// host holds all of it, in reserve.
	reserve int64

	world     world
	marks     uint64 // the host's additions to meter.GlobalDirty
	ended     bool
	written   int64  // bytes of output of every kind
	lastWords []byte // the start of standard error, or of a Go crash report in it
	crashed   bool

	// The first reason to stop, if the host had one.
	stopped bool
	trap    Trap
	detail  string
	status  uint32
	err     error

	sound bool // whether memory is known to equal holds, now that the call is over
}

func newMachine(p *pool) (vm *machine, err error) {
	vm = &machine{pool: p, program: p.program}
	if vm.instance, err = p.program.code.Instantiate(vm.serve); err != nil {
		return nil, err
	}
	if err := vm.resize(p.shape.pages.Min); err != nil {
		vm.close()
		return nil, err
	}
	return vm, nil
}

func (vm *machine) claim(class uint32) bool { return vm.idle.CompareAndSwap(class, 0) }

// close also drops what the machine refers to, as a hint may outlive it.
func (vm *machine) close() {
	vm.instance.Close()
	vm.program, vm.instance, vm.cards, vm.memory = nil, nil, nil, nil
	vm.holds, vm.bottom, vm.buffer, vm.dirty = image.Image{}, nil, nil, nil
}

func (vm *machine) pages() uint32 { return uint32(len(vm.memory) / wasm.PageSize) }

// resize sets the pages of the guest's memory. Any that it loses must be zeros.
func (vm *machine) resize(pages uint32) error {
	if !vm.program.fenced || pages > vm.peak {
		if err := vm.instance.Resize(vm.program.reserved + pages); err != nil {
			return err
		}
	}
	all, start, size := vm.instance.Memory(), int(vm.program.reserved)*wasm.PageSize, int(pages)*wasm.PageSize
	vm.cards, vm.memory, vm.peak = all[:start], all[start:][:size:size], max(vm.peak, pages)
	if vm.program.fenced {
		vm.instance.SetGlobal(meter.GlobalSize, uint64(size))
	}
	return nil
}

// hold gives memory the size and contents that it has in a state.
func (vm *machine) hold(s *saved) error {
	if s.memory.Pages > vm.pages() {
		if err := vm.resize(s.memory.Pages); err != nil {
			return err
		}
	}
	vm.holds.Replace(vm.memory, s.memory)
	vm.holds, vm.bottom = s.memory, s.bottom()
	if s.memory.Pages < vm.pages() {
		return vm.resize(s.memory.Pages)
	}
	return nil
}

// bloated reports that a call from s took so much memory that to replace the
// machine costs little beside it, and to keep it would waste most of that.
// Over a large base, where every episode may end in such a call, it is kept.
func (vm *machine) bloated(s *saved) bool {
	if vm.pool.large && vm.bottom != nil {
		return false
	}
	return vm.pages() > 8*vm.pool.shape.pagesOf(s)+4<<20/wasm.PageSize
}

func (vm *machine) run(e entry, s State, req *Request) (Result, error) {
	from := s.saved
	if from == nil {
		from = vm.program.blank
	}
	number := vm.pool.shape.entries[e]
	if number < 0 {
		vm.sound = true
		return Result{State: State{from}}, nil
	}
	before := vm.holds
	if err := vm.hold(from); err != nil {
		return Result{}, fmt.Errorf("resizing the guest's memory: %w", err)
	}
	vm.begin(from)

	words := vm.words[:0]
	if e == entryCall {
		words = append(words, uint64(req.Op), uint64(req.Tool), uint64(len(req.Input)))
	}
	words = append(words, uint64(vm.limits.Depth), 0)
	if err := vm.finish(vm.instance.Call(number, words)); err != nil {
		return Result{}, err
	}

	r := Result{Fuel: vm.limits.Fuel - vm.reserve, Trap: vm.trap, Detail: vm.detail, Status: vm.status, State: s}
	finished := r.Trap == "" && vm.err == nil
	if dirty := vm.takeMarks(!vm.stopped); finished && !req.Discard {
		r.State = vm.save(from, before, dirty)
	} else {
		vm.holds.Revert(vm.memory, dirty)
	}
	if vm.sound = true; vm.err != nil {
		return Result{}, vm.err
	}
	if !finished {
		return r, nil
	}
	if e == entryCall {
		r.Status = uint32(words[0])
	}
	r.Ended = vm.ended
	if cap(vm.buffer) > maxKeptBuffer {
		r.Output = vm.buffer // which forget lets go
	} else if len(vm.buffer) > 0 {
		r.Output = slices.Clone(vm.buffer)
	}
	return r, nil
}

// maxKeptBuffer is the most room for output that a machine keeps between calls.
const maxKeptBuffer = 512 << 10

// forget drops what belongs to the call that has ended.
func (vm *machine) forget() {
	vm.call = call{}
	if cap(vm.buffer) > maxKeptBuffer {
		vm.buffer = nil
	}
}

// begin sets all but memory for a call from s.
func (vm *machine) begin(s *saved) {
	vm.world, vm.buffer = s.world, vm.buffer[:0]
	for i, bits := range s.globals {
		vm.instance.SetGlobal(meter.GuestGlobals+i, bits)
	}
	vm.reserve = vm.limits.Fuel
	slice := uint64(vm.nextSlice())
	vm.instance.SetGlobal(meter.GlobalFuel, slice)
	vm.instance.SetGlobal(meter.GlobalDirty, 0)
}

func (vm *machine) save(from *saved, before image.Image, dirty image.Dirty) State {
	vm.holds = vm.holds.CaptureBeside(before, vm.memory, dirty)
	next := &saved{shape: from.shape, base: from.heirsBase(), memory: vm.holds, globals: from.globals, world: vm.world}
	copied := false
	for i, g := range from.shape.globals {
		if bits := vm.instance.Global(meter.GuestGlobals+i) & mask(g.Type); bits != from.globals[i] {
			if !copied {
				next.globals, copied = slices.Clone(from.globals), true
			}
			next.globals[i] = bits
		}
	}
	return State{next}
}

// mask returns the bits that a value of type t has.
func mask(t wasm.Type) uint64 {
	if t == wasm.I32 || t == wasm.F32 {
		return 1<<32 - 1
	}
	return 1<<64 - 1
}

var instructionTraps = map[error]Trap{
	engine.ErrBounds:      TrapBounds,
	engine.ErrArithmetic:  TrapArithmetic,
	engine.ErrIndirect:    TrapIndirect,
	engine.ErrUnreachable: TrapUnreachable,
}

// finish takes back the guest's fuel, and records how the engine says the call ended.
// After an error, what the instance holds is unknown.
func (vm *machine) finish(err error) error {
	switch {
	case vm.stopped && errors.Is(err, engine.ErrUnreachable): // as the host asked
	case err == nil:
		vm.reserve += int64(vm.instance.Global(meter.GlobalFuel))
		vm.charge(0)
	case instructionTraps[err] != "":
		// Between tests the counter depends on where the meter chose to pay.
		vm.reserve += int64(vm.instance.Global(meter.GlobalTested))
		if vm.crashed && errors.Is(err, engine.ErrUnreachable) { // how a Go library dies
			vm.stop(TrapPanic, vm.epitaph())
		}
		vm.stop(instructionTraps[err], err.Error())
	default:
		return fmt.Errorf("the engine failed: %w", err)
	}
	return nil
}

// stop ends the call once the present service returns.
func (vm *machine) stop(trap Trap, detail string) {
	if !vm.stopped {
		vm.stopped, vm.trap, vm.detail = true, trap, detail
	}
}

// fail ends the call with an error in place of a result.
func (vm *machine) fail(err error) {
	vm.stopped, vm.err = true, err
}

// charge takes fuel for the host's work, and reports whether to go on with it.
func (vm *machine) charge(fuel int64) bool {
	if vm.stopped {
		return false
	}
	if vm.reserve -= fuel; vm.reserve < 0 {
		vm.reserve = 0
		vm.stop(TrapFuel, fmt.Sprintf("the fuel limit of %d was reached", vm.limits.Fuel))
	}
	return !vm.stopped
}

func (vm *machine) nextSlice() int64 {
	slice := min(vm.reserve, vm.program.slice)
	vm.reserve -= slice
	return slice
}

// serve is the engine.Host. Go's scheduler and collector can reach a running
// guest only here, and so can a cancelled context.
func (vm *machine) serve(words []uint64) {
	vm.reserve += int64(words[1])
	result := uint32(0)
	if s := &services[words[0]]; vm.charge(s.fuel) {
		result = s.serve(vm, (*arguments)(words[2:]))
	}
	if !vm.stopped {
		if err := vm.ctx.Err(); err != nil {
			vm.fail(err)
		}
	}
	fuel := int64(-1)
	if !vm.stopped {
		fuel = vm.nextSlice()
	}
	words[0], words[1] = uint64(result), uint64(fuel)
}
