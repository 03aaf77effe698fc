//go:build orrery && !version1

package runtime

// Most of what a call allocates is garbage when it returns. The compiler reports each
// write of pointers into older memory, and the places that were given a young pointer
// are the only roots of the young heap. If there are none, it is simply zeroed.

const (
	maxNotes = 64

	// maxChecks bounds what a call that writes much pays for the barrier.
	maxChecks = 256

	// maxNoted bounds the size of a root, which the collector copies.
	maxNoted = 4 << 10

	// mapHeader is added to the address of a root that is a Map itself, and not a pointer to one.
	mapHeader = 1
)

var (
	watched Address // writes below it are reported: young, or baseEnd once the notes are given up
	checks  uint32  // of written values, in this call

	// notes are roots, held so that the collector sees no pointers in them. They are zero between calls.
	notes     [maxNotes]uint64
	noteCount uint32
)

// Wrote notes that count values of type t were written from a on.
//
//go:noinline
func Wrote(a Address, count uint32, t *Type) {
	if a >= watched || a-stackLimit < heapStart-stackLimit || t.Flags&hasPointers == 0 {
		return
	}
	if layered && inBase(a) {
		wroteInBase(a, count, t)
	}
	if checks += min(count, maxChecks+1); checks > maxChecks || t.Size > maxNoted {
		giveUp()
		return
	}
	for ; count > 0; a, count = a+t.Size, count-1 {
		if mayPointAbove(young, a, t.Size) {
			note(a, t)
		}
	}
}

// wroteKey notes that an older map has a new key at e.
func wroteKey(m *Map, t *Type, e Address) {
	if layered && inBase(AddressOf(m)) {
		wroteKeyInBase(m, t, e)
	}
	// The hash of a key that holds a pointer may depend on an address.
	if key := t.Key(); m.array >= young || key.Flags&hasPointers != 0 && key.Kind != kindString {
		note(AddressOf(m)+mapHeader, t)
	}
	Wrote(e+keyOffset, 1, t.Key())
}

// mayPointAbove reports whether any word of the size bytes at a lies between bottom and heapTop.
func mayPointAbove(bottom, a Address, size uint32) bool {
	for end, span := a+size, heapTop-bottom; a < end; a += 4 {
		if *At[Address](a)-bottom <= span {
			return true
		}
	}
	return false
}

func packRoot(a Address, t *Type) uint64 { return uint64(AddressOf(t))<<32 | uint64(a) }

func unpackRoot(r uint64) (Address, *Type) { return Address(r), At[Type](Address(r >> 32)) }

func note(a Address, t *Type) {
	switch r := packRoot(a, t); {
	case notes[(noteCount-1)%maxNotes] == r || notes[(noteCount-2)%maxNotes] == r: // as in a loop of appends
	case noteCount == maxNotes:
		giveUp()
	default:
		notes[noteCount] = r
		noteCount++
	}
}

// giveUp leaves this call's garbage to the older heap.
func giveUp() { watched, checks = baseEnd, maxChecks+1 }

// collectYoung frees this call's garbage. The notes must be complete.
func collectYoung() {
	if noteCount == 0 {
		Clear(young, heapTop-young)
		heapTop = young
		return
	}
	copies := Alloc(0)
	for i := range noteCount {
		copyRoot(unpackRoot(notes[i]))
	}
	collectFromCopies(copies)
}

// watch begins the notes afresh, with all of the heap counted as older.
func watch() {
	for i := range noteCount {
		notes[i] = 0
	}
	young = allocate(0)
	watched, checks, noteCount = young, 0, 0
}

func rootLength(a Address, t *Type) uint32 {
	if a&mapHeader != 0 {
		return mapSize
	}
	return t.Size
}

// copyRoot allocates a root followed by its value.
func copyRoot(a Address, t *Type) {
	size := rootLength(a, t)
	c := Alloc(rootSize + size)
	*At[uint64](c) = packRoot(a, t)
	moveBytes(c+rootSize, a&^mapHeader, size)
}

// collectFromCopies is collect with tables that cover nothing below young. Its
// roots are the copies at the top of the heap, which brings them under those
// tables. That also lets roots overlap, since copying one back twice does no harm.
func collectFromCopies(copies Address) {
	copiesEnd := heapTop
	first, end := young/groupSize*8, (heapTop/groupSize+2)*8
	slots = Alloc(3*(end-first)) - first
	marks, bases = slots+(end-first), slots+2*(end-first)
	bottom := heapTop
	spans = bottom
	for c := copies; c < copiesEnd; {
		a, t := unpackRoot(*At[uint64](c))
		switch c += rootSize; {
		case a&mapHeader == 0:
			scan(c, t)
		case At[Map](c).array >= young:
			scanMap(c, t)
		default:
			At[Map](c).stale = true
		}
		c += rootLength(a, t)
	}
	scanSpans(bottom)
	top := placeMarked(first, end)
	forwardPointers(first, end)
	for c := copies; c < copiesEnd; {
		a, t := unpackRoot(*At[uint64](c))
		size := rootLength(a, t)
		moveBytes(a&^mapHeader, c+rootSize, size)
		c += rootSize + size
	}
	slide(first, end)
	Clear(top, heapTop-top)
	heapTop = top
}
