package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orrery/orrery/internal/wasm"
	"github.com/orrery/orrery/sandbox/internal/engine"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// The fuel in this file and in wasi.go is the host's half of the fuel table.
const (
	serviceFuel = 100 // for any import
	moveFuel    = 1_000
	fileFuel    = 1_000
	floatFuel   = 400
	pageFuel    = wasm.PageSize >> meter.ByteShift
)

const (
	maxDetail    = 4 << 10
	maxPrecision = 1 << 20 // above what package fmt allows
)

// arguments are those of an import. An i32 is extended with zeros.
type arguments [engine.RequestWords - 2]uint64

// A service is something that the host does for a guest.
type service struct {
	module, name string
	signature
	fuel  int64 // charged before serve is called
	serve func(*machine, *arguments) uint32
}

// services is indexed by the number in a request.
var services = slices.Concat([]service{
	meter.ServiceRefill: {serve: (*machine).refill},
	meter.ServiceGrow:   {fuel: serviceFuel, serve: (*machine).growMemory},

	{abiModule, "read", "i:", serviceFuel, (*machine).read},
	{abiModule, "write", "ii:", serviceFuel, (*machine).write},
	{abiModule, "move", "ii:i", moveFuel, (*machine).makeMove},
	{abiModule, "trap", "iii:", serviceFuel, (*machine).raise},
	{abiModule, "format_float", "Fiiiii:i", floatFuel, (*machine).formatFloat},
	{abiModule, "parse_float", "iiii:i", floatFuel, (*machine).parseFloat},
}, wasiServices(), []service{
	{abiModule2, "end", ":", serviceFuel, (*machine).end},
	{abiModule3, "file", "ii:i", fileFuel, (*machine).file},
})

func findService(imp wasm.Import, t wasm.FuncType) (uint32, error) {
	for i := meter.FirstImport; i < len(services); i++ {
		if s := services[i]; s.module == imp.Module && s.name == imp.Name {
			if !s.matches(t) {
				return 0, refuse("import %s.%s has the wrong type", s.module, s.name)
			}
			return uint32(i), nil
		}
	}
	var offered []string
	for _, m := range importModules {
		offered = append(offered, m.name)
	}
	return 0, refuse("import %.80q is not allowed: the host offers only %s", imp.Module+"."+imp.Name, strings.Join(offered, ", "))
}

// view charges for n bytes of the guest's memory and returns them. If ok is
// false, the call has been stopped.
func (vm *machine) view(address, n uint64) (_ []byte, ok bool) {
	if !vm.charge(int64(n >> meter.ByteShift)) {
		return nil, false
	}
	if address+n > uint64(len(vm.memory)) {
		vm.stop(TrapBounds, engine.ErrBounds.Error())
		return nil, false
	}
	return vm.memory[address : address+n], true
}

// edit is view for bytes that the host will write.
func (vm *machine) edit(address, n uint64) ([]byte, bool) {
	b, ok := vm.view(address, n)
	if ok {
		vm.mark(address, n)
	}
	return b, ok
}

func (vm *machine) store(address uint64, data []byte) {
	if b, ok := vm.edit(address, uint64(len(data))); ok {
		copy(b, data)
	}
}

func (vm *machine) store32(address uint64, v uint32) {
	vm.store(address, binary.LittleEndian.AppendUint32(make([]byte, 0, 4), v))
}

func (vm *machine) store64(address, v uint64) {
	vm.store(address, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), v))
}

func (vm *machine) refill(a *arguments) uint32 {
	if depthLeft := int64(a[0]); depthLeft < 0 {
		vm.stop(TrapDepth, fmt.Sprintf("the depth limit of %d was reached", vm.limits.Depth))
	}
	return 0
}

func (vm *machine) growMemory(a *arguments) uint32 {
	before := vm.pages()
	switch after := uint64(before) + a[0]; {
	case after > uint64(vm.limits.maxPages()):
		vm.stop(TrapMemory, fmt.Sprintf("the memory limit of %d bytes was reached", vm.limits.Memory))
	case after > uint64(vm.pool.shape.pages.Max):
		return math.MaxUint32
	case vm.charge(int64(a[0]) * pageFuel):
		if err := vm.resize(uint32(after)); err != nil {
			vm.fail(fmt.Errorf("growing the guest's memory: %w", err))
		}
	}
	return before
}

func (vm *machine) read(a *arguments) uint32 {
	vm.store(a[0], vm.input)
	return 0
}

func (vm *machine) write(a *arguments) uint32 {
	data, ok := vm.view(a[0], a[1])
	switch {
	case !ok:
	case vm.streams != nil:
		vm.print(stdout, data)
	default:
		vm.buffer = append(vm.buffer, vm.allow(data)...)
	}
	return 0
}

// allow counts data against the output limit, and returns the part that fits.
func (vm *machine) allow(data []byte) []byte {
	if room := vm.limits.Output - vm.written; int64(len(data)) > room {
		data = data[:room]
		vm.stopOutput()
	}
	vm.written += int64(len(data))
	return data
}

func (vm *machine) stopOutput() {
	vm.stop(TrapOutput, fmt.Sprintf("the output limit of %d bytes was reached", vm.limits.Output))
}

func (vm *machine) makeMove(a *arguments) uint32 {
	request, ok := vm.view(a[0], a[1])
	switch {
	case !ok:
	case vm.move == nil:
		vm.stop(TrapPanic, "no move is allowed in this call")
	case int64(len(request)) > vm.limits.Output:
		vm.stopOutput()
	default:
		var err error
		if vm.input, err = vm.move(slices.Clone(request)); err != nil {
			vm.fail(err)
		}
	}
	return uint32(len(vm.input))
}

func (vm *machine) end(*arguments) uint32 {
	vm.ended = true
	return 0
}

func (vm *machine) file(a *arguments) uint32 {
	path, ok := vm.view(a[0], a[1])
	if ok = ok && vm.files != nil; ok {
		vm.input, ok = vm.files(string(path))
	}
	if !ok {
		vm.input = nil
		return math.MaxUint32
	}
	return uint32(len(vm.input))
}

func (vm *machine) raise(a *arguments) uint32 {
	kinds := [...]Trap{TrapPanic, TrapDepth, TrapMemory}
	if a[0] >= uint64(len(kinds)) {
		vm.stop(TrapPanic, fmt.Sprintf("trap: unknown kind %d", a[0]))
	} else if text, ok := vm.view(a[1], a[2]); ok {
		vm.stop(kinds[a[0]], detail(text))
	}
	return 0
}

// detail makes a guest's bytes into text of bounded length.
func detail(text []byte) string {
	return strings.ToValidUTF8(string(text[:min(len(text), maxDetail)]), "\uFFFD")
}

func (vm *machine) formatFloat(a *arguments) uint32 {
	value, verb, precision, bits := math.Float64frombits(a[0]), byte(a[1]), int64(int32(a[2])), int(a[3])
	if bits != 32 && bits != 64 || precision > maxPrecision {
		vm.stop(TrapPanic, "format_float: the size or the precision is not valid")
		return 0
	}
	if precision >= 0 {
		// A fixed precision may need long arithmetic, quadratic in the exponent.
		_, exponent := math.Frexp(value)
		if !vm.charge(16*precision + int64(exponent*exponent)/8) {
			return 0
		}
	}
	text := strconv.AppendFloat(make([]byte, 0, 64), value, verb, int(precision), bits)
	if uint64(len(text)) <= a[5] {
		vm.store(a[4], text)
	}
	return uint32(len(text))
}

func (vm *machine) parseFloat(a *arguments) uint32 {
	text, ok := vm.view(a[0], a[1])
	fuel := 64 * int64(len(text))
	if ok && (len(text) > 32 || bytes.ContainsAny(text, "eE")) { // it may need long arithmetic
		fuel += 50_000
	}
	if !vm.charge(fuel) {
		return 0
	}
	value, err := strconv.ParseFloat(string(text), int(a[2]))
	vm.store64(a[3], math.Float64bits(value))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, strconv.ErrRange):
		return 2
	}
	return 1
}
