package sandbox

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/orrery/orrery/sandbox/internal/image"
	"github.com/orrery/orrery/sandbox/internal/meter"
)

// This file is the host's half of meter.Tracking.

const spansPerRegion = 1 << (meter.RegionShift - image.SpanShift)

// mark notes a write of the host's, as metered code would.
func (vm *machine) mark(address, n uint64) {
	for span := address >> image.SpanShift; span<<image.SpanShift < address+n; span++ {
		if len(vm.spanMap) == 0 {
			vm.marks |= 1 << (span & 63)
		} else {
			vm.spanMap[span] = 1
			vm.marks |= 1 << (span / spansPerRegion)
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
	dirty, aliased := vm.dirty[:0], vm.program.alwaysDirty
	if len(vm.spanMap) == 0 {
		aliased, marks = aliased|marks, 0
	}
	for ; marks != 0; marks &= marks - 1 {
		span := bits.TrailingZeros64(marks) * spansPerRegion
		for end := span + spansPerRegion; ; span++ {
			skip := bytes.IndexByte(vm.spanMap[span:end], 1)
			if skip < 0 {
				break
			}
			span += skip
			vm.spanMap[span] = 0
			dirty = dirty.AddSpan(span)
		}
	}
	if aliased != 0 {
		dirty = dirty.AddMask(aliased, vm.memory)
	}
	vm.dirty = dirty
	return dirty
}
