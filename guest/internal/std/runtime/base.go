//go:build orrery

package runtime

// A layered guest loads its state once. All that is live after that call is the
// base, which is never collected. Above it lies the episode's own heap. The
// compiler reports each write of pointers into the base, and the places that were
// given a pointer to the episode's heap become roots.

// layered guards the statements that a plain build leaves out.
const layered = true

const (
	// spareMemory lets an ordinary episode run without growing memory.
	spareMemory = 1 << 20

	// minEpisodeGarbage is minGarbage above a base.
	minEpisodeGarbage = 16 << 10

	// minRoomy is the least capacity at which running out costs enough to avoid.
	minRoomy = 32
)

var (
	loading bool
	baseEnd Address // 0 until there is a base

	// written is an open-addressed set of roots in the base. It lies in the
	// episode's heap, and its elements have no pointers for the collector to see.
	written      []uint64
	writtenCount int
)

// BeginLoad makes what outlives this call the base.
func BeginLoad() { loading = true }

// NeedsRoom reports whether a list or a map that is being loaded should grow
// early, so that an episode can add to it without copying it.
func NeedsRoom(length, capacity uint32) bool {
	return loading && capacity >= minRoomy && length > capacity-capacity/16*3
}

func inBase(a Address) bool { return a >= heapStart && a < baseEnd }

// wroteInBase is Wrote's work for the roots that outlast a call.
func wroteInBase(a Address, count uint32, t *Type) {
	for ; count > 0; a, count = a+t.Size, count-1 {
		if mayPointAbove(baseEnd, a, t.Size) {
			remember(a, t)
		}
	}
}

// wroteKeyInBase is the same for wroteKey, which goes on to report the key itself.
func wroteKeyInBase(m *Map, t *Type, e Address) {
	key := t.Key()
	if m.array >= baseEnd || key.Flags&hasPointers != 0 && key.Kind != kindString && mayPointAbove(baseEnd, e+keyOffset, key.Size) {
		remember(AddressOf(m)+mapHeader, t)
	}
}

func remember(a Address, t *Type) {
	if 4*writtenCount >= 3*len(written) {
		old := written
		written, writtenCount = make([]uint64, max(16, 2*len(old))), 0
		note(AddressOf(&written), Unpack(&written).Type.Elem)
		for _, r := range old {
			if r != 0 {
				addWritten(r)
			}
		}
	}
	addWritten(packRoot(a, t))
}

func addWritten(r uint64) {
	for i := int(mix(0, r) >> 32); ; i++ {
		switch slot := &written[i&(len(written)-1)]; *slot {
		case 0:
			*slot = r
			writtenCount++
			return
		case r:
			return
		}
	}
}

// endLoad makes the base of all that is live.
func endLoad() {
	collectOld()
	// The gap keeps a pointer to the end of the last object inside the base.
	loading, written, writtenCount = false, nil, 0
	baseEnd = Alloc(4) + 4
	if baseEnd+spareMemory > heapEnd {
		reserve(baseEnd + spareMemory)
	}
	postpone()
}

// collectEpisode collects all that lies above the base.
func collectEpisode() {
	young = baseEnd
	copies := Alloc(0)
	for r := roots; r < rootsEnd; r += rootSize {
		copyIfLive(At[root](r).address, At[root](r).typ)
	}
	for _, r := range written {
		if r != 0 {
			copyIfLive(unpackRoot(r))
		}
	}
	collectFromCopies(copies)
}

// copyIfLive is copyRoot, unless the root keeps nothing alive.
func copyIfLive(a Address, t *Type) {
	if a&mapHeader != 0 || mayPointAbove(baseEnd, a, t.Size) {
		copyRoot(a, t)
	}
}
