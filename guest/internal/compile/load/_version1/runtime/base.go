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

	// mapHeader is added to the address of a root that is a Map itself, and not a pointer to one.
	mapHeader = 1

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

// Wrote notes that count values of type t were written from a on.
//
//go:noinline
func Wrote(a Address, count uint32, t *Type) {
	if a < heapStart || a >= baseEnd || t.Flags&hasPointers == 0 {
		return
	}
	for ; count > 0; a, count = a+t.Size, count-1 {
		if mayPointToEpisode(a, t.Size) {
			remember(a, t)
		}
	}
}

// wroteKey notes that a map in the base has a new entry at e.
func wroteKey(m *Map, t *Type, e Address) {
	switch key := t.Key(); {
	case m.array >= baseEnd:
		remember(AddressOf(m)+mapHeader, t)
	case key.Flags&hasPointers != 0 && mayPointToEpisode(e+keyOffset, key.Size):
		remember(e+keyOffset, key)
		if key.Kind != kindString { // its hash may depend on an address
			remember(AddressOf(m)+mapHeader, t)
		}
	}
}

func mayPointToEpisode(a Address, size uint32) bool {
	for end := a + size; a < end; a += 4 {
		if *At[Address](a)-baseEnd <= heapTop-baseEnd {
			return true
		}
	}
	return false
}

func remember(a Address, t *Type) {
	if 4*writtenCount >= 3*len(written) {
		old := written
		written, writtenCount = make([]uint64, max(16, 2*len(old))), 0
		for _, r := range old {
			if r != 0 {
				addWritten(r)
			}
		}
	}
	addWritten(uint64(AddressOf(t))<<32 | uint64(a))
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

// endLayeredCall is endCall for a guest that has a base, or has just loaded one.
func endLayeredCall() {
	leaveCall()
	if !loading && heapTop <= collectAt {
		return
	}
	if baseEnd == 0 {
		collectOld()
	} else {
		collectEpisode()
	}
	if loading {
		// The gap keeps a pointer to the end of the last object inside the base.
		loading, written, writtenCount = false, nil, 0
		baseEnd = Alloc(4) + 4
		young = baseEnd
		if baseEnd+spareMemory > heapEnd {
			reserve(baseEnd + spareMemory)
		}
	}
	collectAt = heapTop + max((heapTop-baseEnd+rootBytes)/2, minEpisodeGarbage)
}

// collectEpisode is collect with tables that cover nothing below the episode's
// heap. To bring the roots under those tables, it works on copies of them. That
// also lets roots overlap, since copying one back twice does no harm.
func collectEpisode() {
	copies := Alloc(0)
	for r := roots; r < rootsEnd; r += rootSize {
		copyRoot(*At[root](r))
	}
	for i := range written {
		if written[i] != 0 {
			copyRoot(*At[root](AddressOf(&written[i])))
		}
	}
	copiesEnd := heapTop
	first, end := young/groupSize*8, (heapTop/groupSize+2)*8
	slots = Alloc(end-first) - first
	marks = Alloc(end-first) - first
	bases = Alloc(end-first) - first
	bottom := heapTop
	spans = bottom
	for c := copies; c < copiesEnd; c += rootSize + At[root](c).size() {
		switch r, value := At[root](c), c+rootSize; {
		case r.address&mapHeader == 0:
			scan(value, r.typ)
		case At[Map](value).array >= young:
			scanMap(value, r.typ)
		default:
			At[Map](value).stale = true
		}
	}
	scanSpans(bottom)
	top := placeMarked(first, end)
	forwardPointers(first, end)
	for c := copies; c < copiesEnd; c += rootSize + At[root](c).size() {
		Move(At[root](c).address&^mapHeader, c+rootSize, At[root](c).size())
	}
	slide(first, end)
	Clear(top, heapTop-top)
	heapTop = top
}

func (r *root) size() uint32 {
	if r.address&mapHeader != 0 {
		return mapSize
	}
	return r.typ.Size
}

// copyRoot allocates r followed by its value, unless that keeps nothing alive.
func copyRoot(r root) {
	if size := r.size(); r.address&mapHeader != 0 || mayPointToEpisode(r.address, size) {
		c := Alloc(rootSize + size)
		*At[root](c) = r
		Move(c+rootSize, r.address&^mapHeader, size)
	}
}

// The next two are steps of collect, which cannot call them without changing plain modules.

func scanSpans(bottom Address) {
	for spans > bottom {
		spans -= spanSize
		s := *At[span](spans)
		if s.end == 0 {
			scanMap(s.start, s.typ)
		}
		for a := s.start; a < s.end; a += s.typ.Size {
			scan(a, s.typ)
		}
	}
}

// placeMarked fills the table of bases, and returns where the marked words will end.
func placeMarked(first, end uint32) Address {
	top := young
	for i := first; i < end; i += 8 {
		*At[Address](bases + i) = top
		top += 4 * uint32(onesCount(*At[uint64](marks + i)))
	}
	return top
}
