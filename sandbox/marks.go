package sandbox

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/orrery/orrery/sandbox/internal/image"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// This file is the host's half of meter.Tracking.

const cardsPerRegion = 1 << (meter.RegionShift - image.SpanShift) // under meter.Mapped

// mark notes a write of the host's, as metered code would.
func (vm *machine) mark(address, n uint64) {
	shift := vm.program.tracking.CardShift()
	for card := address >> shift; card<<shift < address+n; card++ {
		if len(vm.cards) == 0 {
			vm.marks |= 1 << (card & 63)
		} else {
			vm.cards[card] = 1
			vm.marks |= 1 << (card << shift >> meter.RegionShift)
		}
	}
}

// takeMarks returns where the call may have written, and clears the map. The
// result is valid until the next call.
func (vm *machine) takeMarks(finished bool) image.Dirty {
	// An engine need not have stored its last change to a global before a trap.
	marks := uint64(math.MaxUint64)
	if finished {
		marks = vm.instance.Global(meter.GlobalDirty) | vm.marks
	}
	tracking, aliased := vm.program.tracking, vm.program.alwaysDirty
	switch vm.dirty = vm.dirty[:0]; tracking {
	case meter.Fine:
		vm.takeCards(0, len(vm.cards))
	case meter.Mapped:
		for ; marks != 0; marks &= marks - 1 {
			first := bits.TrailingZeros64(marks) * cardsPerRegion
			vm.takeCards(first, first+cardsPerRegion)
		}
	default:
		aliased |= marks
	}
	if !finished && len(vm.cards) > 0 {
		// A store is marked once it is made, and some processors make part of one that passes the end.
		vm.dirty = vm.dirty.AddCard(max(0, len(vm.memory)-1)>>tracking.CardShift(), tracking.CardShift())
	}
	vm.dirty = vm.dirty.AddMask(aliased, tracking.CardShift(), vm.memory)
	return vm.dirty
}

// takeCards moves the marks of some cards from the map to vm.dirty.
func (vm *machine) takeCards(card, end int) {
	shift := vm.program.tracking.CardShift()
	for end = min(end, len(vm.memory)>>shift); card < end; card++ {
		skip := bytes.IndexByte(vm.cards[card:end], 1)
		if skip < 0 {
			return
		}
		card += skip
		vm.cards[card] = 0
		vm.dirty = vm.dirty.AddCard(card, shift)
	}
}
